import Check from '@mui/icons-material/Check';
import Box from '@mui/material/Box';
import Divider from '@mui/material/Divider';
import Menu, { type MenuProps } from '@mui/material/Menu';
import MenuItem from '@mui/material/MenuItem';
import type { MouseEvent, ReactNode } from 'react';
import { create } from 'zustand';
import type { Icon } from '../app/actions.ts';
import { startsSection, type Offer } from '../app/offers.ts';

export function OfferIcon({ offer, unchecked }: { offer: Offer; unchecked?: Icon }): ReactNode {
  const Glyph = offer.checked ? Check : (offer.icon ?? (offer.checked === false && unchecked));
  return <Box sx={{ display: 'flex', width: 18, flexShrink: 0, color: 'text.secondary' }}>{Glyph && <Glyph />}</Box>;
}

type OfferMenuProps = Omit<MenuProps, 'open' | 'onClose'> & { offers: Offer[]; onClose: () => void };

export function OfferMenu({ offers, onClose, ...placing }: OfferMenuProps): ReactNode {
  const hasIcons = offers.some(({ icon, checked }) => icon || checked !== undefined);
  return (
    <Menu open onClose={onClose} {...placing}>
      {offers.flatMap((offer, index) => [
        startsSection(offers, index) && <Divider key={`before ${offer.id}`} sx={{ '&&': { my: 0.5 } }} />,
        <MenuItem
          key={offer.id}
          role={offer.checked === undefined ? 'menuitem' : 'menuitemcheckbox'}
          aria-checked={offer.checked}
          disabled={!offer.enabled}
          onClick={() => {
            onClose();
            offer.choose();
          }}
        >
          {hasIcons && <OfferIcon offer={offer} />}
          {offer.label}
          <Box aria-hidden sx={{ ml: 'auto', pl: 3, color: 'text.secondary', fontSize: 12 }}>
            {offer.shortcut}
          </Box>
        </MenuItem>,
      ])}
    </Menu>
  );
}

const useContextMenu = create<{ offers: Offer[]; left: number; top: number }>(() => ({ offers: [], left: 0, top: 0 }));

export function openContextMenu(event: MouseEvent, offers: Offer[]): void {
  event.preventDefault();
  event.stopPropagation();
  useContextMenu.setState({ offers, left: event.clientX, top: event.clientY });
}

export function ContextMenu(): ReactNode {
  const { offers, ...position } = useContextMenu();
  if (offers.length === 0) return null;
  return (
    <OfferMenu
      offers={offers}
      anchorReference="anchorPosition"
      anchorPosition={position}
      onClose={() => useContextMenu.setState({ offers: [] })}
      onContextMenu={(event) => event.preventDefault()}
    />
  );
}
