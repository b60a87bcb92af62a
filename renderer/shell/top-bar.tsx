import Search from '@mui/icons-material/Search';
import Box from '@mui/material/Box';
import ButtonBase from '@mui/material/ButtonBase';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import { useConsole } from '../app/console-context.ts';
import { ToolButton } from '../ui/controls.tsx';
import { Row, Spacer } from '../ui/layout.tsx';
import { MenuBar } from './menu-bar.tsx';
import { useShortcuts } from './shortcuts.ts';
import { useCommandOffers } from './use-offers.ts';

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
