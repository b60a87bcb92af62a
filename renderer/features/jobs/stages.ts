import type { ClusterSummary } from '../../../core/contract/api/cluster.ts';
import { hasEnded, jobStates, type JobState } from '../../../core/model/job-state.ts';

/** The states behind each item of the tree. */
export const stages: Record<string, JobState[]> = {
  Configuring: ['Configuring'],
  Active: jobStates.filter((state) => state !== 'Configuring' && !hasEnded(state)),
  Finished: ['Finished'],
  Failed: ['Failed'],
  Canceled: ['Canceled'],
};

export function countOf(counts: ClusterSummary['jobs'], states: readonly JobState[] = jobStates): number {
  return states.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
}
