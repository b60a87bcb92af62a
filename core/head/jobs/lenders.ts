import type { JobRequest } from '../../scheduler/types.ts';

/** Whoever can bring in nodes for waiting jobs, as a Slurm partition does. */
export interface Lender {
  /** Whether the nodes that it could bring would give the job `least` units at once. */
  couldRun(request: JobRequest, least: number): boolean;
  /** A sentence on the most that it can give. */
  limits(): string;
  /** Sentences on what it is doing for the jobs that wait. */
  progress(): string;
}
