import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import type { MetricHistory } from '../../../core/contract/api/metrics.ts';
import { limits } from '../../../core/model/limits.ts';
import type { MetricName } from '../../../core/model/metrics.ts';
import { useApi } from '../../api/queries.ts';
import { usePreference } from '../../app/preferences.ts';
import { Choice } from '../../ui/controls.tsx';
import { bytesText, megabyte, numberText } from '../../ui/format.ts';
import { Sheet, ViewFrame } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Cards, ChartCard } from './charts/chart-card.tsx';
import type { Lines } from './charts/plot.ts';

interface Monitor extends Pick<Lines, 'text' | 'top' | 'whole' | 'steps'> {
  title: string;
  /** Each with the name of its series, where it has only one. */
  metrics: Partial<Record<MetricName, string>>;
}

const steps = Array.from({ length: 40 }, (_, power) => 2 ** power);
const percent = { text: (value: number) => `${numberText(value)}%`, top: 100 };
const perSecond = { text: (value: number) => `${bytesText(value)}/s`, top: 1024, steps };
const count = { text: numberText, whole: true };

const clusterCpu: Monitor = { title: 'Cluster CPU Usage', metrics: { cpuPercent: 'Processor time' }, ...percent };
const nodeCpu: Monitor = { ...clusterCpu, title: 'CPU Usage by Node' };
const others: Monitor[] = [
  {
    title: 'Memory',
    metrics: { memoryUsedMb: 'In use', memoryFreeMb: 'Available' },
    text: (value) => bytesText(value, megabyte),
    steps,
  },
  { title: 'Disk Throughput', metrics: { diskBytesPerSecond: 'Read and written' }, ...perSecond },
  { title: 'Network Usage', metrics: { networkBytesPerSecond: 'Sent and received' }, ...perSecond },
  { title: 'Job Throughput (Jobs a Minute)', metrics: { jobsEndedPerMinute: '' }, ...count },
  { title: 'Jobs by State', metrics: { jobs: '' }, ...count },
  { title: 'Cores by State', metrics: { cores: '' }, ...count },
  { title: 'Nodes by State', metrics: { nodes: '', unreachableNodes: 'Unreachable' }, ...count },
  { title: 'Pool Usage (Cores)', metrics: { poolCores: '' }, ...count },
];
const clusterMetrics = [clusterCpu, ...others].flatMap(({ metrics }) => Object.keys(metrics) as MetricName[]);

const minute = 60_000;
const spans = new Map([
  [5 * minute, 'Last 5 minutes'],
  [60 * minute, 'Last hour'],
  [1440 * minute, 'Last day'],
  [7 * 1440 * minute, 'Last week'],
  [30 * 1440 * minute, 'Last 30 days'],
]);

interface MonitorProps {
  monitor: Monitor;
  history: MetricHistory | undefined;
  window: Pick<Lines, 'from' | 'to'>;
  aside?: ReactNode;
}

function MonitorCard({ monitor: { title, metrics, ...look }, history, window, aside }: MonitorProps): ReactNode {
  const series = (history?.series ?? [])
    .filter(({ metric }) => metric in metrics)
    .map(({ metric, instance, points }) => ({ label: instance || (metrics[metric] ?? ''), points }));
  const plot: Lines = { kind: 'lines', series, gapMs: 2.5 * (history?.stepMs ?? 0), ...window, ...look };
  const [only] = series;
  const latest = series.length === 1 ? only?.points.at(-1)?.[1] : undefined;
  const reading = latest !== undefined && (
    <Typography sx={{ color: 'text.secondary' }}>{`${only?.label}: ${look.text(latest)}`}</Typography>
  );
  return <ChartCard title={title} plot={plot} height={170} aside={aside ?? reading} />;
}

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
  const [spanMs, setSpan] = usePreference({ key: 'chartedSpan', initial: 5 * minute });
  const query = useApi('metrics.history', { metrics: clusterMetrics, spanMs }, { keepPrevious: true });
  const controls = (
    <Choice
      label="Time Span"
      options={[...spans.keys()]}
      textOf={(span) => spans.get(span)!}
      value={spanMs}
      onChange={setSpan}
    />
  );
  return (
    <ViewFrame title="Monitoring Charts" controls={controls}>
      <Loaded query={query}>
        {(history) => {
          // The head's clock may differ from this machine's.
          const to = Math.max(0, ...history.series.map(({ points }) => points.at(-1)?.[0] ?? 0)) || query.dataUpdatedAt;
          const window = { from: to - spanMs, to };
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
