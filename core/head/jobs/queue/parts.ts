import type { Scheduler } from '../../../scheduler/scheduler.ts';
import type { Access } from '../../access/index.ts';
import type { Services } from '../../kernel/index.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import type { JobPolicy } from '../policy/index.ts';
import type { JobTracker } from '../state/tracker.ts';
import type { OutputFiles } from '../storage/output-files.ts';
import type { Outputs } from '../storage/outputs.ts';
import type { JobRegistry } from '../storage/registry.ts';
import type { CapacityProvider } from './capacity-provider.ts';

/** What the queue and every later part is given. `QueueParts`, `RunningParts`, `EndingParts` and `JobParts` each add to the last. */
export interface BaseParts extends Services, Access, Omit<JobPolicy, 'events'> {
  scheduler: Scheduler;
  nodes: Nodes;
  tracker: JobTracker;
  registry: JobRegistry;
  outputs: Outputs;
  outputFiles: OutputFiles;
  capacityProviders: () => CapacityProvider[];
}
