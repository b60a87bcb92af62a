import Search from '@mui/icons-material/Search';
import Box from '@mui/material/Box';
import ButtonBase from '@mui/material/ButtonBase';
import Typography from '@mui/material/Typography';
import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { useConsole } from '../app/console-context.ts';
import { useDialogs } from '../app/dialogs.ts';
import type { Offer } from '../app/offers.ts';
import { ToolButton } from '../ui/controls.tsx';
import { Row, Spacer } from '../ui/layout.tsx';
import { MenuBar } from './menu-bar.tsx';
import { useCommandOffers } from './use-offers.ts';

function shortcutOf({ ctrlKey, altKey, shiftKey, key }: KeyboardEvent): string {
  return [ctrlKey && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', key.replace('Arrow', '')]
    .filter(Boolean)
    .join('+')
    .toLowerCase();
}

function useShortcuts(offers: Offer[]): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const offer = offers.find(({ shortcut }) => shortcut?.toLowerCase() === shortcutOf(event));
    if (!offer) return;
    // Also under a dialog, where a browser's own F5 would lose what was typed.
    event.preventDefault();
    if (offer.enabled && useDialogs.getState().length === 0) offer.choose();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener('keydown', (event) => onKeyDown(event), { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}

export function TopBar(): ReactNode {
  const { name } = useConsole().summary;
  const commands = useCommandOffers();
  useShortcuts(commands((command) => command.shortcut !== undefined));
  const [search] = commands(({ id }) => id === 'go.search');
  return (
    <Row
      as="header"
      sx={{ height: 40, flexShrink: 0, px: 1.5, bgcolor: 'background.chrome', borderBottom: 1, borderColor: 'divider' }}
    >
      <title>{`${name} - Drover`}</title>
      <img src="/icon.svg" alt="" width={20} height={20} />
      <Typography variant="h3" component="span" sx={{ mr: 0.5 }}>
        Drover
      </Typography>
      {commands(({ id }) => id === 'go.back' || id === 'go.forward').map((offer) => (
        <ToolButton
          key={offer.id}
          label={offer.label}
          icon={offer.icon!}
          disabled={!offer.enabled}
          onClick={offer.choose}
        />
      ))}
      <MenuBar />
      <Spacer />
      <ButtonBase
        onClick={search?.choose}
        sx={{
          gap: 1,
          width: 300,
          height: 28,
          px: 1,
          font: 'inherit',
          color: 'text.secondary',
          bgcolor: 'background.default',
          border: 1,
          borderColor: 'divider',
          borderRadius: 1,
        }}
      >
        <Search />
        Find a job, node or action
        <Box component="span" sx={{ ml: 'auto', fontSize: 11 }}>
          {search?.shortcut}
        </Box>
      </ButtonBase>
    </Row>
  );
}
