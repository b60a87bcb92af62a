import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { TaskDetail } from '../../core/contract/api/tasks.ts';
import { jobKinds } from './jobs.ts';
import { readLedger, type Run } from './ledger.ts';
import { frailName, headName, type Site } from './site.ts';

export interface TaskFigures {
  subtasks: number;
  runs: number;
  endedByLease: number;
  lostWithRunner: number;
  outputsCut: number;
}

const byLease = /cut off for longer/;
const withRunner = new RegExp(`^Node ${frailName} lost the task`);

function wasLost({ errorMessage }: { errorMessage: string }): boolean {
  return withRunner.test(errorMessage);
}

/** What the head's record of a sub-task says against the sub-task's own. */
function* faultsOfRecord(task: TaskDetail, runs: Run[], realMs: number): Generator<string> {
  const last = runs.at(-1);
  const ending = task.commandLine.split(' ').at(-1);
  if (runs.some(({ overlapped }) => overlapped)) yield 'ran twice at once';
  if (!task.settings.rerunnable && runs.length > 1) yield 'is not rerunnable, and ran again';
  if (runs.slice(0, -1).some(({ node }) => node === headName)) yield 'ran again after a run that had no lease';
  if (task.state === 'Finished' && (last?.endedAt ?? null) === null)
    yield 'reads as Finished, and never reached its end';
  if (ending === 'fail' && task.exitCode !== 7) yield `exited with 7, and reads as ${task.exitCode}`;
  if ((ending === 'exit' || ending === 'linger') && task.state !== 'Finished' && !wasLost(task))
    yield `is ${task.state}: ${task.errorMessage}`;
  for (const attempt of task.attempts) {
    const { state, errorMessage, startTime, endTime } = attempt;
    if (state === 'Requeued' && !byLease.test(errorMessage) && !wasLost(attempt)) yield `was stopped: ${errorMessage}`;
    const ms = startTime === null || endTime === null ? 0 : endTime - startTime;
    if (ms < 0 || ms > realMs) yield `has an attempt of ${ms} ms (${state}: ${errorMessage})`;
  }
}

async function outputOf({ api }: Site, { jobId, task, subtask }: TaskDetail): Promise<string> {
  let output = '';
  for (;;) {
    const range = await api('tasks.output', { jobId, task, subtask: subtask ?? undefined, offset: output.length });
    output += atob(range.base64);
    if (output.length >= range.size) return output;
  }
}

/** The output names its run, so this also shows that no run followed the one whose end was recorded. */
async function faultOfOutput(site: Site, task: TaskDetail, run: Run): Promise<string | null> {
  const lines = Array.from({ length: Number(task.commandLine.split(' ').at(-2)) }, (_, index) => index + 1);
  const written = `${[run.id, ...lines].join('\n')}\n`;
  const kept = await outputOf(site, task);
  if (!task.attempts.at(-1)?.outputCut) return kept === written ? null : 'has not the output of its last run';
  if (!site.machines.find(({ name }) => name === run.node)?.diskWasFull)
    return 'had its output cut on a disk with room';
  return written.startsWith(kept) ? null : 'has cut output that its last run did not write';
}

async function subtasksOf({ api }: Site, jobId: number): Promise<TaskDetail[]> {
  const { rows } = await api('tasks.list', { jobId, expand: true });
  return Promise.all(rows.map(({ task, subtask }) => api('tasks.get', { jobId, task, subtask: subtask ?? undefined })));
}

function keyOf({ jobId, task, subtask }: TaskDetail): string {
  return `${jobId}.${task}.${subtask ?? 0}`;
}

/** Holds every job that was acknowledged against the ledger. `realMs` is how long the soak has really taken. */
export async function checkTasks(site: Site, acknowledged: Map<number, string>, realMs: number): Promise<TaskFigures> {
  const ledger = readLedger(site.share);
  const runsOf = (task: TaskDetail): Run[] => ledger.get(keyOf(task)) ?? [];
  const all: TaskDetail[] = [];
  for (const [jobId, kind] of acknowledged) {
    const [job, tasks] = [await site.api('jobs.get', { jobId }), await subtasksOf(site, jobId)];
    all.push(...tasks);
    if (job.state !== jobKinds[kind]!.ends && !(kind === 'unrepeatable' && tasks.some(wasLost)))
      site.broken.push(`Job ${jobId} (${kind}) is ${job.state}. ${job.errorMessage}${job.pendingReason}`);
    for (const task of tasks) {
      const [runs, last] = [runsOf(task), runsOf(task).at(-1)];
      const faults: (string | null)[] = [...faultsOfRecord(task, runs, realMs)];
      if (last && task.state === 'Finished') faults.push(await faultOfOutput(site, task, last));
      const lock = path.join(site.share, 'locks', keyOf(task));
      if (last?.endedAt === null && spawnSync('flock', ['-n', lock, 'true']).status !== 0)
        faults.push('left a process');
      const awaited = tasks.filter(({ name }) => task.settings.dependsOn.includes(name)).flatMap(runsOf);
      if (awaited.some(({ startedAt, endedAt }) => (endedAt ?? startedAt) > (runs[0]?.startedAt ?? Infinity)))
        faults.push('started before a task that it depends on was over');
      for (const fault of faults) if (fault) site.broken.push(`Task ${keyOf(task)} (${kind}) ${fault}.`);
    }
  }
  const known = new Set(all.map(keyOf));
  for (const key of ledger.keys())
    if (!known.has(key)) site.broken.push(`Task ${key} ran, and the head has no record of it.`);
  const attempts = all.flatMap((task) => task.attempts);
  return {
    subtasks: all.length,
    runs: [...ledger.values()].flat().length,
    endedByLease: attempts.filter(({ errorMessage }) => byLease.test(errorMessage)).length,
    lostWithRunner: attempts.filter(wasLost).length,
    outputsCut: attempts.filter(({ outputCut }) => outputCut).length,
  };
}
