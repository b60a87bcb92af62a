/** What a job's owner must know although no task failed for it: work that was ended unfinished, or files that may be lost. */
import type { Crash, Leftovers } from '../../../contract/node-reports.ts';
import { taskIdText } from '../../../model/task-state.ts';
import { listed } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';
import type { JobRegistry } from '../storage/registry.ts';
import type { Attempt } from '../state/attempt.ts';
import type { Job } from '../state/job.ts';
import { leftoversText } from './verdict.ts';

interface EndedTask {
  jobId: number;
  taskId: number;
  task: number;
  subtask: number;
  type: string;
}

/** A sweep may leave processes behind a million times. Each task has its own message. */
const maxLeftoverWarnings = 5;
const moreLeftovers = 'More tasks left processes running. The task list has them all.';
/** Linux writes a file back within 35 seconds of its change by default, and a busy disk needs longer. */
const writeBackMs = 60_000;
const maxWorkerWarnings = 20;
const maxRangesNamed = 20;

const endedOnNode = `s.state = 'Finished' AND s.end_time BETWEEN @from AND @to AND instr(',' || s.nodes || ',', @node) > 0
  AND instr(s.message, @note) = 0`;

/** Such as `7.1.1 to 7.1.400`, for tasks that come in order. */
function rangesOf(tasks: EndedTask[]): string[] {
  const text = ({ type, subtask, ...address }: EndedTask): string =>
    taskIdText({ ...address, subtask: type === 'Basic' ? undefined : subtask });
  const precedes = (a: EndedTask, b: EndedTask): boolean =>
    a.type === 'Basic' && b.type === 'Basic' ? a.task + 1 === b.task : a.task === b.task && a.subtask + 1 === b.subtask;
  const ranges: [EndedTask, EndedTask][] = [];
  for (const task of tasks) {
    const last = ranges.at(-1);
    if (last && precedes(last[1], task)) last[1] = task;
    else ranges.push([task, task]);
  }
  return ranges.map(([first, last]) => (first === last ? text(first) : `${text(first)} to ${text(last)}`));
}

export interface JobWarnings {
  warn(job: Job, warning: string): void;
  processesLeft(attempt: Attempt, leftovers: Leftovers): void;
  outputOverLimit(job: Job): void;
  /** `fault` completes "A worker ...". */
  workerLeftBadly(job: Job, fault: string): void;
  /** The times are on the head's clock. One crash may be told more than once. */
  nodeCrashed(node: string, crash: Crash): void;
}

export function jobWarnings({ store: { cluster } }: Services, registry: JobRegistry): JobWarnings {
  const recentJobs = 'SELECT id FROM jobs WHERE end_time IS NULL OR end_time >= @from';
  const endedBefore = cluster.prepare<[object], EndedTask>(
    `SELECT t.job_id AS jobId, t.id AS taskId, t.number AS task, s.number AS subtask, t.type
    FROM tasks t CROSS JOIN subtasks s ON s.task_id = t.id
    WHERE t.job_id IN (${recentJobs}) AND (t.end_time IS NULL OR t.end_time >= @from) AND ${endedOnNode}
    ORDER BY t.job_id, t.number, s.number`,
  );
  const noteOnSubtasks = cluster.prepare(
    `UPDATE subtasks AS s SET message = rtrim(@note || ' ' || message) WHERE task_id = @taskId AND ${endedOnNode}`,
  );

  const linesOf = (job: Job): string[] =>
    (cluster.column<string>('SELECT warnings FROM jobs WHERE id = ?').get(job.id) ?? '').split('\n').filter(Boolean);
  function warn(job: Job, warning: string): void {
    const message = warning.replaceAll('\n', ' ');
    cluster.statement('UPDATE jobs SET warnings = ? WHERE id = ?').run([...linesOf(job), message].join('\n'), job.id);
    job.note(message);
  }

  function nodeCrashed(node: string, { earliest, latest }: Crash): void {
    const note = `Node ${node} went down just after this task ended, so files that the task wrote itself may be lost.`;
    const window = { from: earliest - writeBackMs, to: latest, node: `,${node},`, note };
    for (const [jobId, ended] of Map.groupBy(endedBefore.all(window), (task) => task.jobId)) {
      const job = registry.get(jobId);
      const taskIds = new Set(ended.map(({ taskId }) => taskId));
      for (const task of job.tasks.filter(({ id }) => taskIds.has(id))) {
        noteOnSubtasks.run({ ...window, taskId: task.id });
        if (task.settings.type === 'Basic') task.setMessage(`${note} ${task.summary.message}`.trimEnd());
      }
      const tasks = `${ended.length === 1 ? 'task' : 'tasks'} ${listed(rangesOf(ended), maxRangesNamed)}`;
      warn(
        job,
        `Node ${node} went down just after ${tasks} ended there. Files that they wrote themselves may be lost.`,
      );
    }
  }

  function processesLeft({ subtask: { task, number } }: Attempt, leftovers: Leftovers): void {
    const lines = linesOf(task.job);
    if (lines.length < maxLeftoverWarnings)
      warn(task.job, `In task ${task.idText(number)}, ${leftoversText(leftovers)}`);
    else if (!lines.includes(moreLeftovers)) warn(task.job, moreLeftovers);
  }

  function outputOverLimit(job: Job): void {
    const warning = `Some tasks' output was cut short, since ${job.owner} had stored twice their limit on the head node. Make room with "job deleteoutput", then requeue those tasks, or have them write to files.`;
    if (!linesOf(job).includes(warning)) warn(job, warning);
  }

  function workerLeftBadly(job: Job, fault: string): void {
    const warning = `A worker ${fault}.`;
    const lines = linesOf(job);
    if (lines.length < maxWorkerWarnings && !lines.includes(warning)) warn(job, warning);
  }

  return { warn, processesLeft, outputOverLimit, workerLeftBadly, nodeCrashed };
}
