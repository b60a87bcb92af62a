import type { Services } from '../../kernel/index.ts';
import { dayMs } from '../../../model/days.ts';
import type { Emitter } from '../../kernel/emitter.ts';
import type { JobEvents } from '../state/events.ts';
import type { Outputs } from './outputs.ts';
import type { UnlistedJobs } from './unlisted-jobs.ts';

/** These bound one transaction, so that clean-up never holds up other work for long. */
const rowsPerStep = 4000;
const jobsPerStep = 100;
/** Deleting a task costs about as much as this many sub-tasks do. */
const rowsPerTask = 4;

interface CleanUpParts extends Services {
  outputs: Outputs;
  unlisted: UnlistedJobs;
}

/**
 * Deletes the jobs that ended more than TtlCompletedJobs days ago. Their history stays. A job goes at once, so that it
 * is never seen in part. Its output, its tasks and then their sub-tasks follow bit by bit.
 */
export function cleanUpJobs(parts: CleanUpParts, events: Emitter<JobEvents>): void {
  const { store, journal, clock, settings, changes, outputs, unlisted } = parts;
  const { cluster } = store;
  const expired = cluster.prepare<[number], { id: number; owner: string }>(
    `SELECT id, owner FROM jobs WHERE end_time < ? ORDER BY end_time LIMIT ${jobsPerStep}`,
  );
  const tables = ['job_settings', 'job_nodes', 'missing_folders', 'shared_outputs'];
  const deleteJob = ['jobs WHERE id', ...tables.map((table) => `${table} WHERE job_id`)].map((rows) =>
    cluster.prepare(`DELETE FROM ${rows} = ?`),
  );
  const firstOf = (table: string, owner: string, key: string): string =>
    `${table} WHERE ${owner} = @id AND ${key} IN (SELECT ${key} FROM ${table} WHERE ${owner} = @id ORDER BY ${key} LIMIT @count)`;
  const deleteFiles = cluster.prepare(`DELETE FROM ${firstOf('output_files', 'job_id', 'attempt_id')}`);
  const firstTasks = firstOf('tasks', 'job_id', 'number');
  const orphan = cluster.prepare(`INSERT INTO deleted_tasks SELECT id FROM ${firstTasks}`);
  const deleteTasks = cluster.prepare(`DELETE FROM ${firstTasks}`);
  const nextOrphan = cluster.column<number>('SELECT id FROM deleted_tasks LIMIT 1');
  const deleteSubtasks = ['subtasks', 'past_attempts'].map((table) =>
    cluster.prepare(`DELETE FROM ${firstOf(table, 'task_id', 'number')}`),
  );
  const deleteOrphan = ['past_commands WHERE task_id', 'deleted_tasks WHERE id'].map((rows) =>
    cluster.prepare(`DELETE FROM ${rows} = ?`),
  );

  const cutoff = (): number => clock.timeAgo(settings.parameters.TtlCompletedJobs * dayMs);
  /** The rows that this step may still delete. A statement that leaves some of it has deleted all that it could. */
  let budget = 0;

  function deleteExpired(): void {
    const jobs = expired.all(cutoff());
    if (jobs.length === 0) return;
    for (const job of jobs) {
      outputs.deleteJob(job);
      for (const statement of deleteJob) statement.run(job.id);
      unlisted.add(job.id);
    }
    events.emit('jobsDeleted', { jobIds: jobs.map(({ id }) => id) });
    changes.announce('jobs', 'cluster');
  }

  function deleteUnlisted(): void {
    for (const id of outputs.purge(unlisted.garbage(jobsPerStep))) {
      if ((budget -= deleteFiles.run({ id, count: budget }).changes) <= 0) return;
      const some = { id, count: Math.ceil(budget / rowsPerTask) };
      orphan.run(some);
      if ((budget -= rowsPerTask * deleteTasks.run(some).changes) <= 0) return;
      unlisted.remove(id);
    }
  }

  function deleteOrphans(): void {
    for (let id = nextOrphan.get(); id !== undefined && budget > 0; id = nextOrphan.get()) {
      for (const statement of deleteSubtasks) if ((budget -= statement.run({ id, count: budget }).changes) <= 0) return;
      for (const statement of deleteOrphan) statement.run(id);
      budget -= rowsPerTask;
    }
  }

  let isPosted = false;
  function stepIfDue(): void {
    if (isPosted || (nextOrphan.get() ?? unlisted.garbage(1)[0] ?? expired.get(cutoff())) === undefined) return;
    isPosted = true;
    journal.post(step);
  }

  function step(): void {
    [isPosted, budget] = [false, rowsPerStep];
    // An expired job may have been requeued earlier in this transaction.
    journal.writeGathered();
    if (unlisted.garbage(1).length === 0) deleteExpired();
    deleteUnlisted();
    deleteOrphans();
    stepIfDue();
  }

  unlisted.onAbandoned = stepIfDue;
  stepIfDue();
  journal.timers.every(600_000, stepIfDue);
}
