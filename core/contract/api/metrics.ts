import { z } from 'zod';
import { limits } from '../../model/limits.ts';
import { metricNames, type MetricName } from '../../model/metrics.ts';
import { nodeName } from '../inputs.ts';
import { method } from '../method.ts';

export interface Series {
  metric: MetricName;
  /** The node, state or pool; empty for the cluster as a whole. */
  instance: string;
  /** Each is the mean over the step that starts at its time. A step in which nothing was measured has none. */
  points: [time: number, value: number][];
}

export interface MetricHistory {
  stepMs: number;
  series: Series[];
}

export const metricMethods = {
  /** The cluster's series, or with `nodes` each node's, at the finest step that reaches back far enough. */
  'metrics.history': method(
    'view',
    z.object({
      metrics: z.array(z.enum(metricNames)).min(1).max(metricNames.length),
      nodes: z.array(nodeName).min(1).max(limits.nodesPerHistory).optional(),
      /** The span ends now, unless `to` is given, and is an hour long, unless `from` or `spanMs` is. */
      from: z.int().optional(),
      to: z.int().optional(),
      spanMs: z.int().positive().default(3_600_000),
    }),
  ).returns<MetricHistory>(),
};
