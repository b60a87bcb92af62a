import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { bytesText, megabyte } from '../../ui/format.ts';

export interface Reading {
  text: string;
  /** From 0 to 1, on the metric's scale. */
  share: number;
}

export interface Metric {
  label: string;
  /** What a full scale is. */
  top: string;
  /** Null while the node does not report it. */
  read: (node: NodeRow) => Reading | null;
}

function percentage(part: number | null, whole: number | null): Reading | null {
  if (part === null || !whole) return null;
  return { text: `${Math.round((100 * part) / whole)}%`, share: Math.min(1, part / whole) };
}

function throughput(label: string, topBytes: number, bytesOf: (node: NodeRow) => number | null): Metric {
  return {
    label,
    top: `${bytesText(topBytes)}/s`,
    read(node) {
      const bytes = bytesOf(node);
      return bytes === null
        ? null
        : { text: `${bytesText(Math.round(bytes))}/s`, share: Math.min(1, bytes / topBytes) };
    },
  };
}

export const metrics = {
  cpu: { label: 'CPU Usage', top: '100%', read: (node) => percentage(node.cpuPercent, 100) },
  cores: {
    label: 'Cores in Use',
    top: 'all',
    read: ({ coresInUse, cores }) =>
      cores ? { text: `${coresInUse}/${cores}`, share: Math.min(1, coresInUse / cores) } : null,
  },
  memory: { label: 'Memory in Use', top: '100%', read: (node) => percentage(node.memoryUsedMb, node.memoryMb) },
  diskSpace: {
    label: 'Disk Space Used',
    top: '100%',
    read: ({ diskFreeMb, diskTotalMb }) => percentage((diskTotalMb ?? 0) - (diskFreeMb ?? 0), diskTotalMb),
  },
  disk: throughput('Disk Throughput', 200 * megabyte, (node) => node.diskBytesPerSecond),
  network: throughput('Network Usage', 100 * megabyte, (node) => node.networkBytesPerSecond),
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof metrics;

/** The metric in each band of a heat map's tiles, if any. */
export type Bands = (MetricName | '')[];
