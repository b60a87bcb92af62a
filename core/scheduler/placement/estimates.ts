/** Guesses of how long jobs run. Nothing that the scheduler guarantees depends on them. */
import type { Job } from '../state/job.ts';
import type { SchedulerState } from '../state/state.ts';

/** From similar jobs, or else the job's stated run time, or else the cluster's mean. Infinity if there is none. */
export function expectedRunMs({ runTimes }: SchedulerState, { id, request: { runTime } }: Job): number {
  const seconds = runTimes.estimate(id) ?? runTime ?? runTimes.cluster()?.mean ?? Infinity;
  return Math.min(seconds, runTime ?? Infinity) * 1000;
}

/** The estimate of a running job doubles each time that the job outlasts it. */
export function expectedEnd(state: SchedulerState, job: Job, now: number): number {
  let runMs = Math.max(expectedRunMs(state, job), 1000);
  while (job.startedAt + runMs <= now) runMs *= 2;
  return Math.min(job.startedAt + runMs, job.endsBy(now));
}
