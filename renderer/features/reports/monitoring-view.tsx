import type { ReactNode } from 'react';
import { limits } from '../../../core/model/limits.ts';
import type { MetricName } from '../../../core/model/metrics.ts';
import { useApi } from '../../api/queries.ts';
import { usePreference } from '../../app/preferences.ts';
import { Choice } from '../../ui/controls.tsx';
import { numberText } from '../../ui/format.ts';
import { Sheet, ViewFrame } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Cards } from './charts/chart-card.tsx';
import {
  MonitorCard,
  percent,
  usageMonitors,
  useSpan,
  windowOf,
  type Monitor,
  type MonitorProps,
} from './charts/monitor.tsx';

const count = { text: numberText, whole: true };

const clusterCpu: Monitor = { title: 'Cluster CPU Usage', metrics: { cpuPercent: 'Processor time' }, ...percent };
const nodeCpu: Monitor = { ...clusterCpu, title: 'CPU Usage by Node' };
const others: Monitor[] = [
  ...usageMonitors,
  { title: 'Job Throughput (Jobs a Minute)', metrics: { jobsEndedPerMinute: '' }, ...count },
  { title: 'Jobs by State', metrics: { jobs: '' }, ...count },
  { title: 'Cores by State', metrics: { cores: '' }, ...count },
  { title: 'Nodes by State', metrics: { nodes: '', unreachableNodes: 'Unreachable' }, ...count },
  { title: 'Pool Usage (Cores)', metrics: { poolCores: '' }, ...count },
];
const clusterMetrics = [clusterCpu, ...others].flatMap(({ metrics }) => Object.keys(metrics) as MetricName[]);

function NodeCpuCard({ spanMs, window }: Pick<MonitorProps, 'window'> & { spanMs: number }): ReactNode {
  const [wanted, choose] = usePreference({ key: 'chartedGroup', initial: 'ComputeNodes' });
  const groups = (useApi('groups.list', {}).data ?? []).filter(({ nodes }) => nodes.length > 0);
  const group = groups.find(({ name }) => name === wanted) ?? groups[0];
  const nodes = group?.nodes.slice(0, limits.nodesPerHistory);
  const { data } = useApi(
    'metrics.history',
    { metrics: ['cpuPercent'], nodes, spanMs },
    { enabled: group !== undefined, keepPrevious: true },
  );
  const cut = group && group.nodes.length > limits.nodesPerHistory ? ` (First ${limits.nodesPerHistory})` : '';
  const aside = group && (
    <Choice label="Node Group" options={groups.map(({ name }) => name)} value={group.name} onChange={choose} />
  );
  return (
    <MonitorCard monitor={{ ...nodeCpu, title: nodeCpu.title + cut }} history={data} window={window} aside={aside} />
  );
}

export default function MonitoringView(): ReactNode {
  const [spanMs, controls] = useSpan();
  const query = useApi('metrics.history', { metrics: clusterMetrics, spanMs }, { keepPrevious: true });
  return (
    <ViewFrame title="Monitoring Charts" controls={controls}>
      <Loaded query={query}>
        {(history) => {
          const window = windowOf(history, spanMs, query.dataUpdatedAt);
          return (
            <Sheet>
              <Cards>
                <MonitorCard monitor={clusterCpu} {...{ history, window }} />
                <NodeCpuCard {...{ spanMs, window }} />
                {others.map((monitor) => (
                  <MonitorCard key={monitor.title} {...{ monitor, history, window }} />
                ))}
              </Cards>
            </Sheet>
          );
        }}
      </Loaded>
    </ViewFrame>
  );
}
