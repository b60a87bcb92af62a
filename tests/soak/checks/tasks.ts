import type { TaskDetail } from '../../../core/contract/api/tasks.ts';
import { keyOf, Ledger } from '../ledger.ts';
import { frailName } from '../machine.ts';
import type { AcknowledgedJob, Site } from '../site.ts';
import { editedCommand, jobKinds } from '../workload/jobs.ts';
import { faultsOfNodeTasks } from './node-tasks.ts';
import { faultOfOutput } from './output.ts';
import { faultsOfEdit, faultsOfReruns } from './reruns.ts';
import { faultsOfRuns } from './runs.ts';

const jobsAtOnce = 4;

/** All that may cut an attempt short. */
const causes = {
  'attempts ended by their lease': /cut off for longer/,
  'attempts lost with a runner': new RegExp(`^Node ${frailName} lost the task`),
  'attempts lost by a restore': /^The cluster was restored from a backup/,
};

function wasCutShort({ errorMessage }: { errorMessage: string }): boolean {
  return Object.values(causes).some((cause) => cause.test(errorMessage));
}

/** A task that is not rerunnable has no lease, and fails if it is lost. */
function wasLost(task: TaskDetail): boolean {
  return (
    !task.settings.rerunnable && wasCutShort(task) && !causes['attempts ended by their lease'].test(task.errorMessage)
  );
}

function* faultsOfRecord(task: TaskDetail, realMs: number): Generator<string> {
  const ending = task.commandLine.split(' ').at(-1)!;
  const mustFinish = ['exit', 'linger', 'falter'].includes(ending) && !task.type.startsWith('Node');
  if (ending === 'fail' && task.exitCode !== 7) yield `exited with 7, and reads as ${task.exitCode}`;
  if (mustFinish && task.state !== 'Finished' && !wasLost(task)) yield `is ${task.state}: ${task.errorMessage}`;
  for (const attempt of task.attempts) {
    const { state, errorMessage, startTime, endTime } = attempt;
    if (state === 'Requeued' && !wasCutShort(attempt)) yield `was stopped: ${errorMessage}`;
    const ms = startTime === null || endTime === null ? 0 : endTime - startTime;
    if (ms < 0 || ms > realMs) yield `has an attempt of ${ms} ms (${state}: ${errorMessage})`;
  }
}

/** After a restore, a task may run again what a forgotten run of its dependent had waited for. */
function startedEarly(ledger: Ledger, task: TaskDetail, tasks: TaskDetail[]): boolean {
  const awaited = tasks.filter(({ name }) => task.settings.dependsOn.includes(name));
  return ledger.runsOf(keyOf(task)).some((run) =>
    awaited.some((other) => {
      const runs = ledger.runsOf(keyOf(other));
      const isOver = ({ startedAt, endedAt }: typeof run): boolean => (endedAt ?? startedAt) < run.startedAt;
      const hadSucceeded = runs.some((each) => isOver(each) && each.endedAt !== null && each.ending !== 'fail');
      return !hadSucceeded || !(runs.every(isOver) || ledger.mayBeForgotten(run.startedAt));
    }),
  );
}

async function subtasksOf({ api }: Site, jobId: number): Promise<TaskDetail[]> {
  const { rows } = await api('tasks.list', { jobId, expand: true });
  return Promise.all(rows.map(({ task, subtask }) => api('tasks.get', { jobId, task, subtask: subtask ?? undefined })));
}

async function* faultsOfJob(
  site: Site,
  ledger: Ledger,
  [jobId, { kind, user }]: [number, AcknowledgedJob],
  tasks: TaskDetail[],
  realMs: number,
): AsyncGenerator<string> {
  const { ends, repair, tasks: definitions } = jobKinds[kind]!;
  const job = await site.api('jobs.get', { jobId });
  const subject = `Job ${jobId} (${kind})`;
  if (job.state !== (tasks.some(wasLost) ? 'Failed' : ends))
    yield `${subject} is ${job.state}. ${job.errorMessage}${job.pendingReason}`;
  if (job.requeueCount > (repair ? 1 : 0)) yield `${subject} was requeued ${job.requeueCount} times.`;
  if (job.owner !== user) yield `${subject} belongs to ${job.owner}, and ${user} submitted it.`;
  const numberOf = (type: string): number => definitions.findIndex((task) => task.type === type) + 1;
  if (numberOf('NodePrep') > 0)
    for await (const fault of faultsOfNodeTasks(site, ledger, jobId, tasks, [
      numberOf('NodePrep'),
      numberOf('NodeRelease'),
    ]))
      yield `${subject} ${fault}.`;
  for (const task of tasks) {
    const faults: (string | null)[] = [...faultsOfRecord(task, realMs), ...faultsOfReruns(ledger, task)];
    if (repair === 'edit' && task.task === 1) faults.push(...faultsOfEdit(ledger, task, editedCommand));
    if (task.state === 'Finished') faults.push(await faultOfOutput(site, ledger, task, ledger.runsOf(keyOf(task))));
    if (startedEarly(ledger, task, tasks)) faults.push('started before a task that it depends on was over');
    for (const fault of faults) if (fault) yield `Task ${keyOf(task)} (${kind}) ${fault}.`;
  }
}

/** Holds every job that was acknowledged against the ledger. `realMs` is how long the soak has really taken. */
export async function checkTasks(site: Site, realMs: number): Promise<void> {
  const ledger = new Ledger(site.share);
  const all: TaskDetail[] = [];
  const unchecked = site.jobs.entries();
  const checkRest = async (): Promise<void> => {
    for (const job of unchecked) {
      const tasks = await subtasksOf(site, job[0]);
      all.push(...tasks);
      for await (const fault of faultsOfJob(site, ledger, job, tasks, realMs)) site.broken.push(fault);
    }
  };
  await Promise.all(Array.from({ length: jobsAtOnce }, checkRest));
  site.broken.push(...faultsOfRuns(site, ledger, new Set(all.map(keyOf))));
  site.count('jobs', site.jobs.size);
  site.count('sub-tasks', all.length);
  site.count('runs', ledger.runs.length);
  const attempts = all.flatMap((task) => task.attempts);
  for (const [event, cause] of Object.entries(causes))
    site.count(event, attempts.filter(({ errorMessage }) => cause.test(errorMessage)).length);
}
