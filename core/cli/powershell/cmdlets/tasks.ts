import type { TaskRow } from '../../../contract/api/tasks.ts';
import { storeLines } from '../../../contract/input-transfer.ts';
import { matchingName } from '../../../formats/values.ts';
import type { Sweep } from '../../../model/property.ts';
import { isOverLines } from '../../../model/sweep.ts';
import { taskProperties, taskTypes, type TaskSettings } from '../../../model/task-properties.ts';
import { taskIdText, taskStates, type TaskAddress } from '../../../model/task-state.ts';
import { overridden } from '../../commands/job/create.ts';
import { typedTask } from '../../commands/job/tasks-from.ts';
import { readTaskFile } from '../../commands/job/xml-files.ts';
import { allRows, namesIn, stateFilter, statesFrom } from '../../output/lists.ts';
import { usageError } from '../../parsing/errors.ts';
import { settingsFrom } from '../../parsing/property-options.ts';
import { callOnce } from '../../retries.ts';
import { cmdlet, type Cmdlet } from '../cmdlet.ts';
import { parameter, parametersOf, propertiesGiven, type Values } from '../parameters.ts';
import { emitJob, emitTask, emitTasks, taskAddressOf } from './job-objects.ts';
import { jobIdsFrom, jobParameter, stopParameters, stopVerb } from './jobs.ts';

const byId = { sets: ['Id'], mandatory: true as const };

export const whichTasks = {
  JobId: parameter('int', byId),
  TaskId: parameter('int', byId),
  Task: parameter('psobject[]', { sets: ['Task'], mandatory: true, pipeline: 'value' }),
};

export function addressesFrom({ Task, JobId, TaskId }: Values<typeof whichTasks>, subtask?: number): TaskAddress[] {
  return Task?.map(taskAddressOf) ?? [{ jobId: JobId ?? 0, task: TaskId ?? 0, subtask }];
}

const propertyParameters = {
  ...parametersOf(taskProperties, {
    commandLine: ['CommandLine', 'Command'],
    workDirectory: ['WorkDir', 'WorkDirectory'],
    dependsOn: ['Depend', 'DependsOn'],
    environment: ['Env', 'Environment'],
    script: [],
    sweep: [],
  }),
  Type: parameter('string', { values: taskTypes }),
  Start: parameter('int'),
  End: parameter('int'),
  Increment: parameter('int'),
  FailJobOnFailure: parameter('bool'),
};

type Given = Values<typeof propertyParameters> & { Parametric?: boolean };

/** Undefined if the parameters leave the sweep as it is. */
function sweepFrom(
  { Parametric, Type, Start, End, Increment }: Given,
  before?: Sweep | null,
): Sweep | null | undefined {
  const isSweep = Type === undefined ? Parametric : Type.toLowerCase() === 'parametricsweep';
  const hasRange = (Start ?? End ?? Increment) !== undefined;
  if (isSweep === false && hasRange) throw usageError('-Start, -End and -Increment are only for a parametric sweep.');
  if (isSweep === false) return null;
  if (!hasRange && (!isSweep || before)) return undefined;
  if ((before?.more || isOverLines(before)) && (Start === undefined || End === undefined))
    throw usageError('The sweep is over a list or over lines. To replace it with a range, give both -Start and -End.');
  return { start: Start ?? before?.start ?? 1, end: End ?? before?.end ?? 1, step: Increment ?? before?.step ?? 1 };
}

function taskSettingsFrom(given: Given, before?: Partial<TaskSettings>): Partial<TaskSettings> {
  const { commandLine, customProperties, ...options } = propertiesGiven(propertyParameters, given, 'option');
  const settings = { ...settingsFrom(taskProperties, options), commandLine, customProperties } as Partial<TaskSettings>;
  settings.sweep = sweepFrom(given, before?.sweep);
  if (settings.sweep !== undefined)
    settings.type = matchingName(taskTypes, given.Type ?? (settings.sweep ? 'ParametricSweep' : 'Basic'));
  if (given.FailJobOnFailure === false) settings.failJobOnFailureCount = null;
  else if (given.FailJobOnFailure) settings.failJobOnFailureCount ??= before?.failJobOnFailureCount ?? 1;
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

const addTask = cmdlet({
  summary: 'Adds a task to jobs, and passes the jobs on.',
  parameters: {
    Job: jobParameter,
    JobId: parameter('int[]'),
    TaskFile: parameter('string'),
    Parametric: parameter('switch'),
    ...propertyParameters,
  },
  run: (given, session) =>
    session.each(jobIdsFrom(given.Job, given.JobId), async (jobId) => {
      const file = given.TaskFile ? await readTaskFile(given.TaskFile, jobId, session) : {};
      const task = await typedTask(overridden(file, taskSettingsFrom(given, file)), [], session);
      if (!task.commandLine?.trim()) throw usageError('The command to run is missing. Give -CommandLine.');
      await callOnce(session, 'jobs.addTasks', { jobId, tasks: await storeLines(session.api, [task]) });
      await emitJob(session, jobId);
    }),
});

const setTask = cmdlet({
  summary: 'Changes tasks of a job that is not yet submitted, or that failed or was canceled.',
  parameters: { ...whichTasks, Parametric: parameter('bool'), ...propertyParameters },
  run: (given, session) =>
    session.each(addressesFrom(given), async ({ jobId, task, subtask }) => {
      if (subtask) throw usageError(`The sub-tasks of a task share its properties. Name task ${jobId}.${task}.`);
      const before = await session.api('tasks.get', { jobId, task });
      const settings = await typedTask(taskSettingsFrom(given, before.settings), [], session);
      await session.api('tasks.modify', { jobId, task, settings });
      await emitTask(session, { jobId, task });
    }),
});

/** HPC Pack's tasks also pass through these, so scripts ask for them. No task is ever seen in one here. */
const passingStates = ['Submitted', 'Validating', 'Finishing'];

const getTask = cmdlet({
  summary: 'Gets the tasks of jobs, each followed by its sub-tasks, or one task or sub-task.',
  parameters: {
    Job: jobParameter,
    JobId: parameter('int[]'),
    TaskId: parameter('int'),
    SubTaskId: parameter('int'),
    State: parameter('string[]'),
    Expand: parameter('switch', { help: 'Gets sub-tasks in place of their tasks.' }),
  },
  async run({ Job, JobId, TaskId: task, SubTaskId: subtask, State, Expand }, session) {
    if (subtask !== undefined && task === undefined) throw usageError('-SubTaskId needs -TaskId.');
    const states = statesFrom(State && namesIn(State), [...taskStates, ...passingStates]);
    const filters = stateFilter(states);
    if (task !== undefined) filters.push({ column: 'task', operator: '=', value: task });
    await session.each(jobIdsFrom(Job, JobId), async (jobId) => {
      if (task !== undefined && (subtask !== undefined || !Expand)) {
        const address = { jobId, task, subtask };
        if (!states || states.includes((await session.api('tasks.get', address)).state))
          await emitTask(session, address);
        return;
      }
      const read = (expand: boolean): Promise<TaskRow[]> =>
        allRows((page) => session.api('tasks.list', { ...page, jobId, filters, expand }));
      const parts = await read(true);
      const rows = Expand ? parts : [...(await read(false)), ...parts.filter((row) => row.subtask !== null)];
      await emitTasks(
        session,
        jobId,
        rows.toSorted((a, b) => a.task - b.task),
      );
    });
  },
});

const stopTask = cmdlet({
  summary: 'Cancels tasks, or with -State Finished finishes them.',
  parameters: { ...whichTasks, SubTaskId: parameter('int', { sets: ['Id'] }), ...stopParameters },
  confirm: 'Medium',
  run: (given, session) =>
    session.each(addressesFrom(given, given.SubTaskId), async (address) => {
      const [verb, stop] = [stopVerb(given.State), { ...address, message: given.Message }];
      if (!(await session.shouldProcess(`task ${taskIdText(address)}`, verb))) return;
      if (verb === 'finish') await session.api('tasks.finish', stop);
      else await session.api('tasks.cancel', { ...stop, force: given.Force });
      if (given.PassThru) await emitTask(session, address);
    }),
});

export const taskCmdlets: Record<string, Cmdlet> = {
  'Add-HpcTask': addTask,
  'Set-HpcTask': setTask,
  'Get-HpcTask': getTask,
  'Stop-HpcTask': stopTask,
};
