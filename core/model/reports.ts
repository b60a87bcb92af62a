export const groupings = ['User', 'Project', 'Service', 'Template'] as const;
export type Grouping = (typeof groupings)[number];

export type FigureUnit = 'percent' | 'count' | 'hours' | 'seconds' | 'cores' | 'gigabytes' | 'money';

export interface Figure {
  label: string;
  unit: FigureUnit;
}

interface ReportKind<Key extends string = string> {
  title: string;
  /** What the report compares, which also decides the filters that it takes. */
  subject: 'nodes' | 'jobs' | 'pools';
  /** Whether a job counts on the day on which it ends, or for as long as it holds cores. */
  counts: 'ends' | 'use';
  method: string;
  figures: Record<Key, Figure>;
  /** The figures to chart, which share a unit. Rows are sorted by the first, or by their sum if they are stacked. */
  charted: [NoInfer<Key>, ...NoInfer<Key>[]];
  stacked?: boolean;
}

function report<Key extends string>(kind: ReportKind<Key>): ReportKind<Key> {
  return kind;
}

const byTheirEnd = 'A job counts on the day on which it ends, and again each time that it ends after a requeue.';

export const reportKinds = {
  utilization: report({
    title: 'Cluster Utilization',
    subject: 'nodes',
    counts: 'use',
    method:
      'The core time that jobs held, divided by the core time that was available. A core is available while its node is Online and reachable, or a job holds it.',
    figures: {
      utilization: { label: 'Utilization', unit: 'percent' },
      usedHours: { label: 'Cores held', unit: 'hours' },
      availableHours: { label: 'Cores available', unit: 'hours' },
    },
    charted: ['utilization'],
  }),
  availability: report({
    title: 'Node Availability',
    subject: 'nodes',
    counts: 'use',
    method:
      'The core time that was available, divided by all the core time of the nodes while they were in the cluster. A core is available while its node is Online and reachable, or a job holds it. No node is reachable while the head node is off.',
    figures: {
      availability: { label: 'Availability', unit: 'percent' },
      availableHours: { label: 'Cores available', unit: 'hours' },
      totalHours: { label: 'Cores in all', unit: 'hours' },
    },
    charted: ['availability'],
  }),
  usage: report({
    title: 'Job Resource Usage',
    subject: 'jobs',
    counts: 'ends',
    method: `The core time that jobs held, their user and kernel CPU time, and the sum of their tasks' peak memory. ${byTheirEnd}`,
    figures: {
      coreHours: { label: 'Cores held', unit: 'hours' },
      cpuHours: { label: 'CPU time', unit: 'hours' },
      memoryGb: { label: 'Memory', unit: 'gigabytes' },
      jobs: { label: 'Job runs', unit: 'count' },
    },
    charted: ['coreHours', 'cpuHours'],
  }),
  throughput: report({
    title: 'Job Throughput',
    subject: 'jobs',
    counts: 'ends',
    method: `How many jobs ended in each state. ${byTheirEnd}`,
    figures: {
      finished: { label: 'Finished', unit: 'count' },
      failed: { label: 'Failed', unit: 'count' },
      canceled: { label: 'Canceled', unit: 'count' },
      jobs: { label: 'Job runs', unit: 'count' },
    },
    charted: ['finished', 'failed', 'canceled'],
    stacked: true,
  }),
  turnaround: report({
    title: 'Job Turnaround',
    subject: 'jobs',
    counts: 'ends',
    method: `A job waits from its submission to its start, and runs from then to its end; its turnaround is both. Means are exact, and percentiles (by nearest rank) are within 1%. ${byTheirEnd}`,
    figures: {
      meanWait: { label: 'Mean wait', unit: 'seconds' },
      meanRun: { label: 'Mean run', unit: 'seconds' },
      medianTurnaround: { label: 'Median turnaround', unit: 'seconds' },
      p95Turnaround: { label: '95th percentile turnaround', unit: 'seconds' },
      medianWait: { label: 'Median wait', unit: 'seconds' },
      p95Wait: { label: '95th percentile wait', unit: 'seconds' },
      jobs: { label: 'Job runs', unit: 'count' },
    },
    charted: ['meanWait', 'meanRun', 'medianTurnaround', 'p95Turnaround'],
  }),
  pools: report({
    title: 'Pool Usage',
    subject: 'pools',
    counts: 'use',
    method:
      "The cores that a pool's jobs held and the cores that it was guaranteed, each as a mean over the part of the range in which the cluster has existed. Nothing is guaranteed while pools are off.",
    figures: {
      allocatedCores: { label: 'Allocated', unit: 'cores' },
      guaranteedCores: { label: 'Guaranteed', unit: 'cores' },
      coreHours: { label: 'Cores held', unit: 'hours' },
    },
    charted: ['allocatedCores', 'guaranteedCores'],
  }),
  chargeback: report({
    title: 'Charge-Back',
    subject: 'jobs',
    counts: 'use',
    method:
      "Each core-hour that a job held is billed once, on the day on which it was held, at its node's rate for that day. Jobs that still run are included.",
    figures: {
      charge: { label: 'Charge', unit: 'money' },
      coreHours: { label: 'Cores held', unit: 'hours' },
    },
    charted: ['charge'],
  }),
  efficiency: report({
    title: 'Job Efficiency',
    subject: 'jobs',
    counts: 'ends',
    method: `The part of the core time that jobs held which they used as CPU time. Where they used more CPU time than they held, it is 100%. ${byTheirEnd}`,
    figures: {
      efficiency: { label: 'Efficiency', unit: 'percent' },
      coreHours: { label: 'Cores held', unit: 'hours' },
      cpuHours: { label: 'CPU time', unit: 'hours' },
      idleHours: { label: 'Held but idle', unit: 'hours' },
    },
    charted: ['efficiency'],
  }),
};

export type ReportName = keyof typeof reportKinds;
export const reportNames = Object.keys(reportKinds) as [ReportName, ...ReportName[]];

/** The reports that the Overview shows. */
export const overviewReports: ReportName[] = ['utilization', 'availability', 'usage', 'throughput', 'turnaround'];

export function kindOf(name: ReportName): ReportKind {
  return reportKinds[name];
}
