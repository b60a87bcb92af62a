import { keysOf, RunTimeHistory, type JobKeys, type RunTimeStats } from '../../../scheduler/run-time-history.ts';
import type { WaitingWork } from '../../../scheduler/types.ts';
import { readyUnits } from '../state/demand.ts';
import type { Job } from '../state/job.ts';
import type { BaseParts } from './parts.ts';

/** Records how long each job that finishes has run, and lets the scheduler look that up for similar jobs. */
export function learnRunTimes({ store, tracker, registry, scheduler, clock }: BaseParts): void {
  const { cluster } = store;
  const rows = cluster
    .statement<RunTimeStats & { key: string }>(
      'SELECT key, runs, mean, log_mean AS logMean, log_variance AS logVariance FROM run_times ORDER BY rowid',
    )
    .all();
  const history = new RunTimeHistory(rows.map(({ key, ...stats }) => [key, stats]));
  const cachedKeys = new WeakMap<Job, JobKeys>();

  scheduler.setRunTimes({
    cluster: () => history.cluster,
    waitingWork: (jobId) => waitingWorkOf(registry.get(jobId)),
    estimate(jobId) {
      const job = registry.get(jobId);
      const keys = cachedKeys.get(job) ?? keysFor(job);
      cachedKeys.set(job, keys);
      return history.estimate(keys);
    },
  });
  tracker.events.on('jobModified', ({ job }) => cachedKeys.delete(job));
  tracker.events.on('taskModified', ({ task }) => cachedKeys.delete(task.job));
  tracker.events.on('jobStateChanged', ({ job }) => {
    cachedKeys.delete(job);
    // A requeued job runs only the tasks that were left.
    if (job.state !== 'Finished' || job.type === 'Admin' || job.runningSince === null || job.requeueCount > 0) return;
    const { changed, forgotten } = history.record(keysFor(job), (clock.steady - job.runningSince) / 1000);
    for (const [key, { runs, mean, logMean, logVariance }] of changed)
      cluster.statement('REPLACE INTO run_times VALUES (?, ?, ?, ?, ?)').run(key, runs, mean, logMean, logVariance);
    for (const key of forgotten) cluster.statement('DELETE FROM run_times WHERE key = ?').run(key);
  });
}

function waitingWorkOf(job: Job): WaitingWork | null {
  const units = readyUnits(job);
  if (units === 0 || !job.isActive || job.isHeldFrom('tasks')) return null;
  const { attempts, typicalTaskMs } = job.allocation;
  const oldest = [...attempts].find(({ startTime }) => startTime !== null);
  return { units, typicalMs: typicalTaskMs, oldestStart: oldest?.startTime ?? null };
}

/** The first task's command stands for all, since a job may have 100,000. */
function keysFor({ owner, settings: { name, size }, unit, tasks }: Job): JobKeys {
  const work = tasks.filter((task) => !task.isNodeTask);
  const [first] = work;
  const subtasks = work.flatMap(({ counts }) => Object.values(counts)).reduce((sum, count) => sum + count, 0);
  return keysOf({
    owner,
    name,
    command: first?.settings.commandLine ?? '',
    size: [unit, size.min, size.max, first?.minUnits, subtasks].join(),
  });
}
