import { type ComponentType, type ReactNode } from 'react';
import type { NodeDetail } from '../../../core/contract/api/nodes.ts';
import { useApi } from '../../api/queries.ts';
import { useMay } from '../../app/console-context.ts';
import { useSelection } from '../../app/selection.ts';
import { deferred } from '../../ui/deferred.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { FileLogs } from '../node-logs/file-logs.tsx';
import { OperationList } from '../operations/operation-list.tsx';
import { operationSubject } from '../operations/subject.ts';
import { Cores } from './node-cores.tsx';
import { NodeHealth } from './node-health.tsx';
import { Properties } from './node-properties.tsx';

const NodeMetrics = deferred(() => import('./node-metrics.tsx'));

function Operations({ name }: { name: string }): ReactNode {
  return <OperationList nodes={[name]} selection={useSelection(operationSubject)} />;
}

/** All about one node, in the detail pane and in its dialog. */
export function NodeTabs({ name }: { name: string }): ReactNode {
  const query = useApi('nodes.get', { name }, { keepPrevious: true });
  const mayReadLogs = useMay('administer');
  const loaded = (Page: ComponentType<{ node: NodeDetail }>): ReactNode => (
    <Loaded query={query}>{(node) => <Page node={node} />}</Loaded>
  );
  return (
    <Tabs
      label={`Node ${name}`}
      tabs={{
        Health: loaded(NodeHealth),
        Properties: loaded(Properties),
        Metrics: loaded(NodeMetrics),
        Cores: <Cores name={name} />,
        Operations: mayReadLogs && <Operations name={name} />,
        'Provisioning Log': mayReadLogs && (
          <LogView
            label={`Provisioning Log of ${name}`}
            method="logs.read"
            input={{ log: { kind: 'provisioning', node: name } }}
          />
        ),
        'Service Logs': mayReadLogs && <FileLogs node={name} />,
        'All Logs': mayReadLogs && (
          <LogView
            label={`All Logs of ${name}`}
            method="logs.read"
            input={{ log: { kind: 'node', node: name } }}
            fromFiles
          />
        ),
      }}
    />
  );
}
