import Tab from '@mui/material/Tab';
import MuiTabs from '@mui/material/Tabs';
import { useState, type ReactNode } from 'react';
import { Fill, Row } from './layout.tsx';
import { Boundary } from './states.tsx';

interface TabsProps {
  label: string;
  /** Each tab's content by its name. One that is `false` is left out; only the open one is mounted. */
  tabs: Record<string, ReactNode>;
  /** Give both to decide from outside which is open. */
  open?: string;
  onOpen?: (name: string) => void;
  /** At the end of the strip. */
  aside?: ReactNode;
}

export function Tabs({ label, tabs, open, onOpen, aside }: TabsProps): ReactNode {
  const [chosen, choose] = useState<string>();
  const names = Object.keys(tabs).filter((name) => tabs[name] !== false);
  const current = names.find((name) => name === (open ?? chosen)) ?? names[0] ?? '';
  return (
    <Fill>
      <Row sx={{ pl: 0.5, pr: 1.5, flexShrink: 0, borderBottom: 1, borderColor: 'divider' }}>
        <MuiTabs
          aria-label={label}
          variant="scrollable"
          scrollButtons="auto"
          value={current}
          onChange={(_event, name: string) => (onOpen ?? choose)(name)}
          sx={{ flex: '1 1 auto', '& .MuiTabs-scrollButtons': { width: 22 } }}
        >
          {names.map((name) => (
            <Tab key={name} value={name} label={name} />
          ))}
        </MuiTabs>
        {aside}
      </Row>
      <Fill role="tabpanel" aria-label={current}>
        <Boundary key={current}>{tabs[current]}</Boundary>
      </Fill>
    </Fill>
  );
}
