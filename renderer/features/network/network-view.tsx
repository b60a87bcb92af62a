import LanOutlined from '@mui/icons-material/LanOutlined';
import type { ReactNode } from 'react';
import type { Listening } from '../../../core/contract/api/joining.ts';
import { counted } from '../../../core/model/wording.ts';
import { useApi } from '../../api/queries.ts';
import { useConsole } from '../../app/console-context.ts';
import { CommandButton } from '../../ui/action-buttons.tsx';
import { Facts } from '../../ui/facts.tsx';
import { Section, Sheet, ViewFrame } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { Code } from '../../ui/text.tsx';
import { Invitations } from './invitations.tsx';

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
