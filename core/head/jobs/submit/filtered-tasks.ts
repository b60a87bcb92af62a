import type { JobDefinition } from '../../../contract/api/jobs.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { Job } from '../state/job.ts';

type Tasks = JobDefinition['tasks'];

function keyOf({ name = '', commandLine = '' }: Tasks[number]): string {
  return `${name}\0${commandLine}`;
}

/** The rewritten tasks, with those that match `stored` first and in its order. Null if one of those has no match. */
function storedFirst(stored: Tasks, rewritten: Tasks): Tasks | null {
  const unmatched = Map.groupBy(rewritten.toReversed(), keyOf);
  const matches = stored.flatMap((task) => unmatched.get(keyOf(task))?.pop() ?? []);
  return matches.length === stored.length ? [...new Set([...matches, ...rewritten])] : null;
}

/**
 * A rewrite's tasks are matched to the job's by their places. So where the job's may have run, they are put back in
 * their places, or a filter that inserts a task before them would have one of them run twice. `proposed` is what the
 * filters were shown, and begins with the `storedCount` tasks that the job has.
 */
export function withStoredTasksFirst(
  job: Pick<Job, 'id' | 'state' | 'requeueCount' | 'isActive'>,
  storedCount: number,
  proposed: JobDefinition,
  rewrite: JobDefinition,
): JobDefinition {
  if (job.state === 'Configuring' && job.requeueCount === 0) return rewrite;
  const tasks = storedFirst(proposed.tasks.slice(0, storedCount), rewrite.tasks);
  if (tasks) return { ...rewrite, tasks };
  const isAddition = job.isActive && proposed.tasks.length > storedCount;
  if (!isAddition || rewrite.tasks.length === proposed.tasks.length) return rewrite;
  const message = `The submission filter changed or removed tasks that job ${job.id} has, and changed how many there are, so the new ones cannot be told apart. Tell an administrator.`;
  throw new Refusal('invalid', message);
}
