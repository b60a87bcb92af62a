import Search from '@mui/icons-material/Search';
import Box from '@mui/material/Box';
import Dialog from '@mui/material/Dialog';
import InputBase from '@mui/material/InputBase';
import Typography from '@mui/material/Typography';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import type { SearchHit } from '../app/feature.ts';
import { useCloseDialog } from '../ui/dialog.tsx';
import { Row } from '../ui/layout.tsx';
import { Muted } from '../ui/text.tsx';
import { useHits } from './search-hits.ts';

function reveal(element: Element | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export function SearchDialog(): ReactNode {
  const close = useCloseDialog();
  const [text, setText] = useState('');
  const [position, setPosition] = useState(0);
  const { hits, settled } = useHits(text.trim());

  function open(hit: SearchHit | undefined): void {
    if (!hit) return;
    close();
    hit.open();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    if (step === 0) open(hits[position]);
    else if (hits.length > 0) setPosition((position + step + hits.length) % hits.length);
  }

  return (
    <Dialog
      open
      onClose={close}
      slotProps={{ paper: { 'aria-label': 'Search', sx: { width: 560, mt: 9, alignSelf: 'start' } } }}
    >
      <InputBase
        autoFocus
        placeholder="Find a job, node or action"
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setPosition(0);
        }}
        onKeyDown={onKeyDown}
        startAdornment={<Search sx={{ mr: 1, color: 'text.secondary' }} />}
        inputProps={{
          role: 'combobox',
          maxLength: 256,
          'aria-label': 'Search',
          'aria-expanded': true,
          'aria-controls': 'hits',
          'aria-activedescendant': hits[position] && `hit-${position}`,
        }}
        sx={{ p: 1.5, fontSize: 14, borderBottom: 1, borderColor: 'divider' }}
      />
      <Box id="hits" role="listbox" aria-label="Results" sx={{ p: 0.5, maxHeight: 380, overflow: 'auto' }}>
        {hits.map((hit, index) => (
          <Row
            key={index}
            id={`hit-${index}`}
            role="option"
            aria-selected={index === position}
            ref={index === position ? reveal : undefined}
            onMouseMove={() => setPosition(index)}
            onClick={() => open(hit)}
            sx={{
              height: 32,
              px: 1,
              borderRadius: 1,
              cursor: 'pointer',
              '&[aria-selected=true]': { bgcolor: 'action.selected' },
            }}
          >
            <Row sx={{ width: 18, flexShrink: 0, color: 'text.secondary' }}>{hit.icon && <hit.icon />}</Row>
            <Typography noWrap sx={{ flex: 1 }}>
              {hit.label}
            </Typography>
            <Muted variant="caption">{hit.note}</Muted>
          </Row>
        ))}
      </Box>
      {hits.length === 0 && <Muted sx={{ p: 1.5, pt: 0.5 }}>{settled ? 'Nothing matches.' : 'Searching…'}</Muted>}
    </Dialog>
  );
}
