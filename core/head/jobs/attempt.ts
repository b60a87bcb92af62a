import type { Launch, Seat } from '../../contract/node-protocol.ts';
import type { Unit } from '../../scheduler/types.ts';
import type { Task } from './task.ts';

/**
 * How a sub-task ends without running. Skipped reads as Canceled, but was nobody's choice for this
 * task (its job stopped, or a task before it failed), so a requeue runs it.
 */
export type Closure = 'Finished' | 'Canceled' | 'Skipped';

/** Ahead is sent to a node to wait for a seat there. It reads as Queued. */
export type SubtaskState = 'Queued' | 'Ahead' | 'Dispatching' | 'Running' | 'Failed' | Closure;

/** How the earlier attempts of a sub-task went. */
export interface TrackRecord {
  attempts: number;
  /** Ended with an exit code that is not valid. */
  failures: number;
  /** Ended by a fault of their node. */
  faults: number;
  lastExitCode: number | null;
}

/** One run of a task's command that is owed. In memory only from its first attempt until it ends. */
export interface Subtask {
  readonly task: Task;
  readonly number: number;
  state: SubtaskState;
  /** The live attempt, or the one that ended it. */
  attempt: Attempt | null;
  result: AttemptResult | null;
  record: TrackRecord | null;
  /** Why it was closed without running. */
  message: string;
}

/** What an attempt that the head has ordered to stop will count as. */
export interface StopIntent {
  as: 'Failed' | 'Finished' | 'Requeued';
  message: string;
  graceMs: number;
  /** It is requeued only while it has a retry left, as after a fault of its node. */
  costsRetry?: boolean;
}

export interface Attempt {
  readonly id: number;
  readonly subtask: Subtask;
  /** Where its command runs. */
  readonly node: string;
  /** Empty while it is Ahead, and for an Admin job. */
  units: Unit[];
  /** A steady time. */
  readonly sentAt: number;
  /** As it was sent, since the cluster's parameters may change. */
  readonly lease: (NonNullable<Launch['lease']> & Pick<Launch, 'graceMs'>) | null;
  /** It may hand its seat to an attempt that was sent ahead. */
  readonly inLane: boolean;
  /** As it was sent. */
  readonly outputLimitBytes: number;
  startTime: number | null;
  stop: StopIntent | null;
}

export interface AttemptResult {
  state: 'Finished' | 'Failed' | 'Requeued';
  exitCode: number | null;
  message: string;
  endTime: number;
  userMs: number | null;
  kernelMs: number | null;
  peakMemoryKb: number | null;
  outputCut: boolean;
}

export function leaseOf({ lease, graceMs }: Launch): Attempt['lease'] {
  return lease && { ...lease, graceMs };
}

export function seatOf({ node, units, subtask: { task } }: Attempt): Seat {
  if (units.length === 0) {
    const names = task.job.type === 'Admin' ? task.settings.requiredNodes : [node];
    return names.map((name) => ({ node: name, cores: [], gpus: [] }));
  }
  return [...Map.groupBy(units, (unit) => unit.node)].map(([name, own]) => ({
    node: name,
    cores: own.flatMap((unit) => unit.cores).sort((a, b) => a - b),
    gpus: own.flatMap((unit) => unit.gpu ?? []),
  }));
}

/** With commas between. */
export function nodesOf(attempt: Attempt): string {
  return attempt.units.length > 1 ? [...new Set(attempt.units.map((unit) => unit.node))].join(',') : attempt.node;
}
