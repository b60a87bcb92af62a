import LanOutlined from '@mui/icons-material/LanOutlined';
import Button from '@mui/material/Button';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import type { InvitationRow, Listening } from '../../../core/contract/api/joining.ts';
import { counted } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { useConsole } from '../../app/console-context.ts';
import { CommandButton } from '../../ui/action-buttons.tsx';
import { confirm } from '../../ui/confirm.tsx';
import { Code, Facts, PlainTable } from '../../ui/facts.tsx';
import { timeText } from '../../ui/format.ts';
import { Section, Sheet, ViewFrame } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';

function revoke({ id }: InvitationRow): void {
  confirm({
    title: `Revoke invitation ${id}?`,
    consequence: 'No more nodes can join with it. Those that have joined stay.',
    confirmLabel: 'Revoke',
    run: () => api('invitations.revoke', { id }),
  });
}

function Invitations({ rows }: { rows: InvitationRow[] }): ReactNode {
  if (rows.length === 0) return <Typography sx={{ color: 'text.secondary' }}>None. Add Node makes one.</Typography>;
  return (
    <PlainTable sx={{ maxWidth: 740 }}>
      <thead>
        <tr>
          {['ID', 'Node Template', 'Uses Left', 'Made By', 'Expires', 'Action'].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id}>
            <td>{row.id}</td>
            <td>{row.template ?? 'Default'}</td>
            <td>{row.usesLeft}</td>
            <td>{row.creator}</td>
            <td>{timeText(row.expiryTime)}</td>
            <td>
              <Button onClick={() => revoke(row)}>Revoke…</Button>
            </td>
          </tr>
        ))}
      </tbody>
    </PlainTable>
  );
}

function OpenPort({ address, fingerprint }: Listening): ReactNode {
  const { nodes } = useConsole().summary;
  const facts = {
    State: <Status state="OK">Listening, with TLS</Status>,
    Address: <Code>{address}</Code>,
    'Certificate (SHA-256)': <Code>{fingerprint}</Code>,
    Nodes: `${nodes.total - nodes.unreachable} of ${counted(nodes.total, 'node')} reachable`,
  };
  return (
    <Sheet>
      <Section title="The port for nodes, users and web services">
        <Facts of={facts} />
      </Section>
      <Section title="Open invitations">
        <Loaded query={useApi('invitations.list', {})}>{(rows) => <Invitations rows={rows} />}</Loaded>
      </Section>
    </Sheet>
  );
}

export default function NetworkView(): ReactNode {
  const closed = (
    <Empty
      icon={LanOutlined}
      title="The head node listens on no network"
      text="Other nodes, remote users and the web services all reach it on one TLS port, and each needs a credential."
    >
      <CommandButton id="network.listen" variant="contained" />
    </Empty>
  );
  return (
    <ViewFrame title="Network">
      <Loaded query={useApi('network.status', {})}>{(port) => (port ? <OpenPort {...port} /> : closed)}</Loaded>
    </ViewFrame>
  );
}
