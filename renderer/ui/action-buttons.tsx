import MoreHoriz from '@mui/icons-material/MoreHoriz';
import Button, { type ButtonProps } from '@mui/material/Button';
import { useState, type ReactNode } from 'react';
import type { Subject } from '../app/actions.ts';
import { useConsole } from '../app/console-context.ts';
import { commandOffers, rowOffers, type Offer } from '../app/offers.ts';
import { ToolButton } from './controls.tsx';
import { Row } from './layout.tsx';
import { OfferMenu } from './offer-menu.tsx';

function OfferButton({ offer, ...look }: { offer: Offer } & ButtonProps): ReactNode {
  return (
    <Button startIcon={offer.icon && <offer.icon />} disabled={!offer.enabled} onClick={offer.choose} {...look}>
      {offer.label}
    </Button>
  );
}

/** A button for the command with this id, if the user may use it. */
export function CommandButton({ id, ...look }: { id: string } & ButtonProps): ReactNode {
  const state = useConsole();
  const [offer] = commandOffers(state.actions, state, (command) => command.id === id);
  return offer && <OfferButton offer={offer} variant="outlined" {...look} />;
}

/** For a dialog about one row: buttons for the `control` section of its actions, and a menu of the rest. */
export function ActionButtons<Row>({ subject, row }: { subject: Subject<Row>; row: Row }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const offers = rowOffers(useConsole(), subject, [row]).filter((offer) => offer.enabled && !offer.opens);
  const rest = offers.filter((offer) => offer.section !== 'control');
  return (
    <Row sx={{ gap: 0.5, flexShrink: 0 }}>
      {offers.map((offer) => offer.section === 'control' && <OfferButton key={offer.id} offer={offer} />)}
      {rest.length > 0 && (
        <ToolButton label="More Actions" icon={MoreHoriz} onClick={(event) => setAnchor(event.currentTarget)} />
      )}
      {anchor && <OfferMenu offers={rest} anchorEl={anchor} onClose={() => setAnchor(null)} />}
    </Row>
  );
}

/** Buttons for those of the actions with these ids that can be done to a row now. */
export function SuggestedActions<Row>({
  subject,
  row,
  ids,
}: {
  subject: Subject<Row>;
  row: Row;
  ids: string[];
}): ReactNode {
  const offers = rowOffers(useConsole(), subject, [row]).filter(({ id, enabled }) => enabled && ids.includes(id));
  return (
    <Row sx={{ mt: 0.75, ':empty': { display: 'none' } }}>
      {offers.map((offer) => (
        <OfferButton key={offer.id} offer={offer} variant="outlined" color="inherit" />
      ))}
    </Row>
  );
}
