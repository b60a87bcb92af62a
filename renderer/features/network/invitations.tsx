import type { ReactNode } from 'react';
import type { InvitationRow } from '../../../core/contract/api/joining.ts';
import { api } from '../../api/call.ts';
import { confirm } from '../../ui/confirm.tsx';
import { timeText } from '../../ui/format.ts';
import { Table } from '../../ui/table.tsx';
import { LinkButton, Muted } from '../../ui/text.tsx';

function revoke({ id }: InvitationRow): void {
  confirm({
    title: `Revoke invitation ${id}?`,
    consequence: 'No more nodes can join with it. Those that have joined stay.',
    confirmLabel: 'Revoke',
    run: () => api('invitations.revoke', { id }),
  });
}

export function Invitations({ rows }: { rows: InvitationRow[] }): ReactNode {
  if (rows.length === 0) return <Muted>None. Add Node makes one.</Muted>;
  return (
    <Table
      wrapping={['Node Template']}
      rows={rows.map((row) => ({
        ID: row.id,
        'Node Template': row.template ?? 'Default',
        'Uses Left': row.usesLeft,
        'Made By': row.creator,
        Expires: timeText(row.expiryTime),
        Action: <LinkButton onClick={() => revoke(row)}>Revoke…</LinkButton>,
      }))}
    />
  );
}
