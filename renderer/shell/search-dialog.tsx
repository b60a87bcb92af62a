import Search from '@mui/icons-material/Search';
import Box from '@mui/material/Box';
import Dialog from '@mui/material/Dialog';
import InputBase from '@mui/material/InputBase';
import Typography from '@mui/material/Typography';
import { useQuery } from '@tanstack/react-query';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { useConsole } from '../app/console-context.ts';
import type { SearchHit } from '../app/feature.ts';
import { goTo } from '../app/navigation.ts';
import { useCloseDialog } from '../ui/dialog.tsx';
import { useSettled } from '../ui/hooks.ts';
import { Row } from '../ui/layout.tsx';
import { useCommandOffers, useSelectionOffers } from './use-offers.ts';

/** `settled` is false until the head has answered for this text. */
function useHits(text: string): { hits: SearchHit[]; settled: boolean } {
  const { features, views } = useConsole();
  const commands = useCommandOffers()(({ id }) => id !== 'go.search');
  const groups = [...useSelectionOffers(), { title: 'Action', offers: commands }];
  const sought = useSettled(text, 100);
  const found = useQuery({
    queryKey: ['search', sought],
    queryFn: async () =>
      (await Promise.all(features.map(async ({ search }) => (sought && search ? search(sought) : [])))).flat(),
    gcTime: 0,
  });

  const known: SearchHit[] = [
    ...groups.flatMap(({ title, offers }) =>
      offers
        .filter(({ enabled }) => enabled)
        .map(({ label, icon, choose }) => ({ label, icon, note: title, open: choose })),
    ),
    ...views.map(({ id, title, area, icon }) => ({ label: title, icon, note: area, open: () => goTo({ view: id }) })),
  ];
  const words = text.toLowerCase().split(/\s+/);
  return {
    hits: [
      ...known.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))),
      ...((sought === text && found.data) || []),
    ],
    settled: sought === text && !found.isFetching,
  };
}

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
            <Typography variant="caption" sx={{ color: 'text.secondary' }}>
              {hit.note}
            </Typography>
          </Row>
        ))}
      </Box>
      {hits.length === 0 && (
        <Typography sx={{ p: 1.5, pt: 0.5, color: 'text.secondary' }}>
          {settled ? 'Nothing matches.' : 'Searching…'}
        </Typography>
      )}
    </Dialog>
  );
}
