import type { ReactNode } from 'react';
import type { TokenRow } from '../../../core/contract/api/tokens.ts';
import { tokenScopes, tokenStates } from '../../../core/model/tokens.ts';
import { useSelection } from '../../app/selection.ts';
import { timeText } from '../../ui/format.ts';
import type { Column } from '../../ui/grid/column.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { ViewFrame } from '../../ui/layout.tsx';
import { Status } from '../../ui/status.tsx';
import { tokenSubject } from './subject.ts';

const columns: Column<TokenRow>[] = [
  { field: 'name', label: 'Name', grow: true },
  { field: 'user', label: 'User', grow: true },
  { field: 'scope', label: 'Scope', type: tokenScopes },
  {
    field: 'state',
    label: 'State',
    type: tokenStates,
    cell: ({ state }) => <Status state={state} />,
  },
  { field: 'creator', label: 'Made By', hidden: true },
  { field: 'createTime', label: 'Created', type: 'time' },
  { field: 'expiryTime', label: 'Expires', type: 'time', cell: ({ expiryTime }) => timeText(expiryTime) || 'Never' },
  {
    field: 'lastUseTime',
    label: 'Last Used',
    type: 'time',
    cell: ({ lastUseTime }) => timeText(lastUseTime) || 'Never',
  },
];

export default function TokensView(): ReactNode {
  return (
    <ViewFrame title="Tokens">
      <ListGrid
        label="Tokens"
        method="tokens.list"
        input={{}}
        columns={columns}
        selection={useSelection(tokenSubject)}
        searchIn="name"
      />
    </ViewFrame>
  );
}
