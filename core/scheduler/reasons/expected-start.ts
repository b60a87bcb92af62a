/** A guess of when a waiting job starts. Nothing that the scheduler guarantees depends on it. */
import { PreemptionClaim } from '../pass/preemption-claim.ts';
import { CoreForecast, coresFor } from '../placement/core-forecast.ts';
import { expectedEnd, expectedRunMs } from '../placement/estimates.ts';
import type { Job } from '../state/job.ts';
import { byRank } from '../state/queue.ts';
import type { SchedulerState } from '../state/state.ts';

/** A longer queue is sampled, and each job of the sample stands for several. */
const maxSimulatedJobs = 500;

/** When a job's running tasks end, and the core time that its waiting ones take after that. */
interface WorkLeft {
  tasksEnd: number;
  coreMs: number;
}

/** Null if no task of the running job waits for units, or nothing tells how long one takes. */
function workLeftOf(state: SchedulerState, job: Job, now: number): WorkLeft | null {
  const work = state.runTimes.waitingWork?.(job.id);
  if (!work) return null;
  const rounds = 1 + work.units / job.units;
  const oldestStart = work.oldestStart ?? now;
  const typicalMs = work.typicalMs ?? (expectedEnd(state, job, now) - job.startedAt) / rounds;
  const taskMs = Math.max(typicalMs, now - oldestStart);
  if (taskMs === Infinity) return null;
  return { tasksEnd: oldestStart + taskMs, coreMs: (taskMs * work.units * job.cores) / job.units };
}

/** The jobs that wait to start or to grow, come first, and could use the same nodes. */
function jobsAhead(state: SchedulerState, job: Job, now: number): Job[] {
  const { shape, need } = state.requirementOf(job);
  const usable = state.nodes.all.filter((node) => shape.couldUse(node, need, now));
  return state.queue.buckets.flatMap((bucket) => {
    const jobs = bucket.jobs.takeWhile((other) => byRank(other, job) < 0);
    const competes =
      jobs.length > 0 &&
      state.nodes.isViable(bucket, now) &&
      usable.some((node) => bucket.shape.couldUse(node, bucket.need, now));
    return competes ? jobs : [];
  });
}

/** Plays the queue forward in its present order, with expected run times. Null if some of those are unknown. */
export function estimateStart(state: SchedulerState, job: Job, now: number): number | null {
  const requirement = state.requirementOf(job);
  const ahead = jobsAhead(state, job, now);
  const unstarted = ahead.filter(({ units }) => units === 0);
  // These take every core that comes free, until their waiting tasks have started.
  const growing = new Map<Job, WorkLeft>();
  for (const other of ahead) {
    const left = other.units > 0 && workLeftOf(state, other, now);
    if (left) growing.set(other, left);
  }

  const claim = new PreemptionClaim(state, job);
  const endOf = (running: Job): number => {
    const left = workLeftOf(state, running, now);
    if (!left) return expectedEnd(state, running, now);
    const yields = state.policy.PreemptionType !== 'None' && claim.unitsDue(running) === Infinity;
    const keptMs = yields || growing.has(running) ? 0 : left.coreMs / running.cores;
    return Math.min(left.tasksEnd + keptMs, running.endsBy(now));
  };
  const forecast = new CoreForecast(state.nodes, requirement.shape, now, endOf);

  const step = Math.ceil(unstarted.length / maxSimulatedJobs);
  for (const other of [...unstarted.filter((_, index) => index % step === 0), ...growing.keys()].sort(byRank)) {
    const cores = Math.min(coresFor(state.nodes, state.requirementOf(other), other.max, now), forecast.totalCores);
    const left = growing.get(other);
    if (left) forecast.spend(left.coreMs, cores);
    else forecast.start(cores, step * expectedRunMs(state, other));
  }
  const { at } = forecast.waitFor(coresFor(state.nodes, requirement, requirement.need, now));
  return at === Infinity ? null : Math.round(at);
}
