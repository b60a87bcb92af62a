import MenuItem from '@mui/material/MenuItem';
import MenuList from '@mui/material/MenuList';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { Muted } from '../text.tsx';

interface ItemListProps {
  label: string;
  texts: string[];
  /** The index of the first text, where they are one page of more. */
  first?: number;
  current: number;
  onPick: (index: number) => void;
}

/** Numbered things, of which the current one is edited beside the list. */
export function ItemList({ label, texts, first = 0, current, onPick }: ItemListProps): ReactNode {
  if (texts.length === 0) return null;
  return (
    <MenuList aria-label={label} sx={{ p: 0.5, overflow: 'auto' }}>
      {texts.map((text, row) => (
        <MenuItem key={first + row} selected={first + row === current} onClick={() => onPick(first + row)}>
          <Muted>{first + row + 1}</Muted>
          <Typography noWrap>{text}</Typography>
        </MenuItem>
      ))}
    </MenuList>
  );
}
