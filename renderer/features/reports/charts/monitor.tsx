import type { ReactNode } from 'react';
import type { MetricHistory } from '../../../../core/contract/api/metrics.ts';
import type { MetricName } from '../../../../core/model/metrics.ts';
import { usePreference } from '../../../app/preferences.ts';
import { Choice } from '../../../ui/controls.tsx';
import { bytesText, megabyte, numberText } from '../../../ui/format.ts';
import { Muted } from '../../../ui/text.tsx';
import { ChartCard } from './chart-card.tsx';
import type { Lines } from './plot.ts';

export interface Monitor extends Pick<Lines, 'text' | 'top' | 'whole' | 'steps'> {
  title: string;
  /** Each with the name of its series, where it has only one. */
  metrics: Partial<Record<MetricName, string>>;
}

const steps = Array.from({ length: 40 }, (_, power) => 2 ** power);
export const percent = { text: (value: number) => `${numberText(value)}%`, top: 100 };
const perSecond = { text: (value: number) => `${bytesText(value)}/s`, top: 1024, steps };
export const megabytes = { text: (value: number) => bytesText(value, megabyte), steps };

/** For the cluster, and for one node. */
export const usageMonitors: Monitor[] = [
  {
    title: 'Memory',
    metrics: { memoryUsedMb: 'In use', memoryFreeMb: 'Available' },
    ...megabytes,
  },
  { title: 'Disk Throughput', metrics: { diskBytesPerSecond: 'Read and written' }, ...perSecond },
  { title: 'Network Usage', metrics: { networkBytesPerSecond: 'Sent and received' }, ...perSecond },
];

const minute = 60_000;
const spans = new Map([
  [5 * minute, 'Last 5 minutes'],
  [60 * minute, 'Last hour'],
  [1440 * minute, 'Last day'],
  [7 * 1440 * minute, 'Last week'],
  [30 * 1440 * minute, 'Last 30 days'],
]);

export interface MonitorProps {
  monitor: Monitor;
  history: MetricHistory | undefined;
  window: Pick<Lines, 'from' | 'to'>;
  aside?: ReactNode;
}

export function MonitorCard({ monitor: { title, metrics, ...look }, history, window, aside }: MonitorProps): ReactNode {
  const series = (history?.series ?? [])
    .filter(({ metric }) => metric in metrics)
    .map(({ metric, instance, points }) => ({ label: instance || (metrics[metric] ?? ''), points }));
  const plot: Lines = { kind: 'lines', series, gapMs: 2.5 * (history?.stepMs ?? 0), ...window, ...look };
  const [only] = series;
  const latest = series.length === 1 ? only?.points.at(-1)?.[1] : undefined;
  const reading = latest !== undefined && <Muted>{`${only?.label}: ${look.text(latest)}`}</Muted>;
  return <ChartCard title={title} plot={plot} height={170} aside={aside ?? reading} />;
}

/** How far back the charts reach, and the control that chooses it. */
export function useSpan(): [spanMs: number, control: ReactNode] {
  const [spanMs, setSpan] = usePreference({ key: 'chartedSpan', initial: 5 * minute });
  const control = (
    <Choice
      label="Time Span"
      options={[...spans.keys()]}
      textOf={(span) => spans.get(span)!}
      value={spanMs}
      onChange={setSpan}
    />
  );
  return [spanMs, control];
}

/** It ends at the newest point, if there is one: the head's clock may differ from this machine's. */
export function windowOf({ series }: MetricHistory, spanMs: number, now: number): MonitorProps['window'] {
  const to = Math.max(0, ...series.map(({ points }) => points.at(-1)?.[0] ?? 0)) || now;
  return { from: to - spanMs, to };
}
