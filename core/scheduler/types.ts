import type { ClusterParameters } from '../model/cluster-parameters.ts';
import type { JobSettings } from '../model/job-properties.ts';
import type { UnitType } from '../model/property.ts';

export type Policy = Pick<
  ClusterParameters,
  | 'SchedulingMode'
  | 'PreemptionType'
  | 'PriorityBias'
  | 'FairShare'
  | 'FairShareHalfLife'
  | 'FairSharePatience'
  | 'AutomaticGrowthEnabled'
  | 'BackfillLookAhead'
  | 'BackfillPatience'
  | 'EnablePools'
  | 'LicenseTotals'
> & {
  poolWeights: Record<string, number>;
  /** Without it, every owner has a weight of 1 and no limit. Set the policy again when its answers change. */
  termsOf?: (owner: string) => OwnerTerms;
};

export interface OwnerTerms {
  weight: number;
  maxCores: number | null;
}

/** An owner's decayed core time as of `at`, and the cores that they have held since. */
export interface Usage {
  coreMs: number;
  cores: number;
  at: number;
}

export interface NodeOffer {
  name: string;
  cores: number;
  sockets: number;
  memoryMb: number;
  gpus: number;
  groups: readonly string[];
  /** Why the node takes no work, in a word or two that follow "is" (`Offline`, `unreachable`); else null. */
  unavailable: string | null;
  /** Whether it can run tasks as an account other than its own. */
  switchesAccounts: boolean;
  /** When the node leaves the cluster, if that is known. Work that would run past it does not start there. */
  endsAt: number | null;
}

/** One core, socket, node or GPU, as granted to a job. The same object is handed back to release it. */
export interface Unit {
  readonly node: string;
  /** Numbered from 0 on the node. A GPU comes with at least one core. */
  readonly cores: readonly number[];
  readonly gpu: number | null;
}

/** What a job asks of its nodes. Node and group names are spelled as in the offers. */
export interface JobRequest extends Pick<
  JobSettings,
  | 'priority'
  | 'preemptable'
  | 'exclusive'
  | 'singleNode'
  | 'estimatedProcessMemory'
  | 'requestedNodes'
  | 'excludedNodes'
  | 'nodeGroups'
  | 'nodeGroupOp'
  | 'coresPerNode'
  | 'memoryPerNode'
  | 'orderBy'
  | 'runTime'
  | 'licenses'
> {
  id: number;
  owner: string;
  /** Among jobs that priority and fair share do not tell apart, the lower goes first. */
  order: number;
  unit: UnitType;
  /** How many cores a unit has, if it is a GPU. */
  coresPerGpu: number;
  pool: string;
  /** The job holds at least one unit on each of these. */
  requiredNodes: readonly string[];
  needsAccountSwitch: boolean;
  /** The longest run time that any of its tasks states, in seconds; null if none states one. */
  taskRunTime: number | null;
}

/** The units that a job can use now, counting those that it holds. It gets `min` all at once, or nothing. */
export interface Demand {
  min: number;
  max: number;
  /** Whether more tasks are ready than the job has units. Only such a job gives up its minimum for fair share. */
  hasBacklog?: boolean;
}

/** The tasks of a running job that are ready, and wait for its units. */
export interface WaitingWork {
  /** The units that they take together. */
  units: number;
  /** How long the job's latest tasks took; null if that is not known. */
  typicalMs: number | null;
  /** When the oldest of its running tasks started. */
  oldestStart: number | null;
}

/** What is known of run times from the jobs that have finished, in seconds. */
export interface RunTimes {
  /** How long jobs like this one have run; null if there were none, or they differ too much. */
  estimate(jobId: number): number | null;
  cluster(): { runs: number; mean: number } | undefined;
  /** Null if no task waits. */
  waitingWork?(jobId: number): WaitingWork | null;
}

export type Decision =
  /** An exclusive job gets every unit of each node, which may pass its maximum. */
  | { type: 'grant'; jobId: number; units: Unit[]; backfill: boolean }
  /** The head must stop the tasks on these units, then release them. No unit is named in two such decisions. */
  | { type: 'preempt'; jobId: number; units: Unit[]; forJobId: number };
