/** Jobs and tasks as PowerShell objects, under HPC Pack's property names. */
import type { JobDetail, JobRow } from '../../../contract/api/jobs.ts';
import type { TaskDetail, TaskRow } from '../../../contract/api/tasks.ts';
import { formatValue } from '../../../formats/values.ts';
import { jobDefaults, jobProperties, priorityBand, priorityNames } from '../../../model/job-properties.ts';
import { unitTypes, type Bounds, type Kind, type Properties, type UnitType } from '../../../model/property.ts';
import { taskDefaults, taskProperties, type TaskSettings } from '../../../model/task-properties.ts';
import { readTaskId, taskIdText, totalOf, type TaskAddress } from '../../../model/task-state.ts';
import { output } from '../../commands/task/output.ts';
import { usageError } from '../../parsing/errors.ts';
import { callOnce } from '../../retries.ts';
import { lazyMap } from '../answers.ts';
import {
  capitalized,
  dateOf,
  fieldsOf,
  type Fields,
  type Identity,
  type Method,
  type ObjectType,
  type Session,
} from '../cmdlet.ts';
import { detailsOf } from './details.ts';
import { jobEnums, taskEnums } from './job-enums.ts';

function shownValue(kind: Kind, value: unknown): unknown {
  if (kind.type === 'moment') return dateOf(value as number | null);
  if (kind.type === 'variables') return Object.entries(value ?? {}).map(([Name, Value]) => ({ Name, Value }));
  return ['flag', 'integer', 'ids'].includes(kind.type) ? value : formatValue(kind, value);
}

function settingFields(declared: Properties, settings: Fields, renamed: Record<string, string>): Fields {
  const fields = Object.entries(declared).flatMap(([field, { kind }]): [string, unknown][] => {
    const [name, value] = [renamed[field] ?? capitalized(field), settings[field]];
    if (kind.type !== 'bounds') return [[name, shownValue(kind, value)]];
    return [
      [`Min${name}`, (value as Bounds).min],
      [`Max${name}`, (value as Bounds).max],
    ];
  });
  return Object.fromEntries(fields);
}

function sizeFields(unit: UnitType, min: number | null, max: number | null): Fields {
  const bounds = unitTypes.flatMap((each): [string, number | null][] => [
    [`Min${each}s`, each === unit ? min : null],
    [`Max${each}s`, each === unit ? max : null],
  ]);
  return { UnitType: unit, ...Object.fromEntries(bounds) };
}

function jobFields(job: JobRow): Fields {
  return {
    ...fieldsOf(job, { priority: 'ExpandedPriority', taskCount: 'NumberOfTasks' }),
    ...sizeFields(job.unit, job.minUnits, job.maxUnits),
    Priority: priorityNames[Math.ceil(job.priority / priorityBand - 0.5)],
    UserName: job.owner,
    QueuedTasksCount: job.queued,
    RunningTasksCount: job.running,
    FinishedTasksCount: job.finished,
    FailedTasksCount: job.failed,
    CanceledTasksCount: job.canceled,
    // Only SOA jobs make calls, but scripts add these up over all jobs.
    NumberOfCalls: 0,
    OutstandingCalls: 0,
    CallDuration: 0,
  };
}

const jobNames = { environment: 'EnvironmentVariables', taskRetryLimit: 'TaskExecutionFailureRetryLimit' };

function jobDetailFields({ settings, usage, allocatedNodes, currentAllocation, ...job }: JobDetail): Fields {
  return {
    ...settingFields(jobProperties, settings, jobNames),
    ...jobFields(job),
    AllocatedNodes: allocatedNodes.join(','),
    CurrentAllocation: job.unit === 'Node' ? currentAllocation.length : job.cores,
    TotalCpuTime: usage.userMs + usage.kernelMs,
  };
}

export async function emitJobs(session: Session, jobs: JobRow[]): Promise<void> {
  const details = await detailsOf(
    jobs.map(({ id }) => id),
    async (jobId) => jobDetailFields(await session.api('jobs.get', { jobId })),
  );
  // A job keeps the values by which it was listed, though its details are a moment newer.
  session.emit(
    jobType,
    lazyMap(jobs, (job) => ({ ...details.get(job.id), ...jobFields(job) })),
  );
}

export async function emitJob(session: Session, jobId: number): Promise<void> {
  session.emit(jobType, [jobDetailFields(await session.api('jobs.get', { jobId }))]);
}

/** Of a task, this gives its job's id. */
export function jobIdOf({ Id, JobId, Name }: Identity): number {
  const text = String(JobId ?? Id ?? Name ?? '');
  if (!/^\d+$/.test(text)) throw usageError(`"${text}" is not a job or a job's id.`);
  return Number(text);
}

const jobSettingNames = Object.keys(settingFields(jobProperties, jobDefaults, jobNames));

export const jobType: ObjectType = {
  name: 'HpcJob',
  table: { Id: 8, Name: 22, State: 11, Owner: 14, Priority: 11, NumberOfTasks: 0 },
  enums: jobEnums,
  methods: {
    Refresh: (self, session) => emitJob(session, jobIdOf(self)),
    async Cancel(self, session, [message]) {
      await session.api('jobs.cancel', { jobId: jobIdOf(self), message: message as string | undefined });
      await emitJob(session, jobIdOf(self));
    },
  },
  deferred: {
    Refresh: [
      ...jobSettingNames,
      'AllocatedNodes',
      'CurrentAllocation',
      'TotalCpuTime',
      'PendingReason',
      'ExpectedStart',
      'LatestStart',
      'Warnings',
    ],
  },
  readOnly: [...jobSettingNames, ...Object.keys(sizeFields('Core', 1, 1)), 'ExpandedPriority'],
};

function addressOf({ jobId, task, subtask }: TaskRow): TaskAddress {
  return { jobId, task, subtask: subtask ?? undefined };
}

function taskFields(row: TaskRow): Fields {
  return {
    // Scripts pass this to -TaskId, where PowerShell would round 5.2 to task 5.
    Id: row.task,
    FullId: taskIdText(addressOf(row)),
    ...fieldsOf(row, { task: 'TaskId', subtask: 'SubTaskId', nodes: 'AllocatedNodes' }),
    ParentJobId: row.jobId,
    TotalSubTaskCount: row.type === 'Basic' || row.subtask !== null ? 0 : totalOf(row),
  };
}

function taskSettingFields(settings: TaskSettings): Fields {
  return {
    ...settingFields(taskProperties, settings, { environment: 'EnvironmentVariables' }),
    IsParametric: settings.sweep !== null,
    StartValue: settings.sweep?.start,
    EndValue: settings.sweep?.end,
    IncrementValue: settings.sweep?.step,
    FailJobOnFailure: settings.failJobOnFailureCount !== null,
  };
}

/** A task that states no size counts in its job's unit. */
function sharedTaskFields({ settings, minUnits, maxUnits }: TaskDetail, jobUnit: UnitType): Fields {
  return { ...taskSettingFields(settings), ...sizeFields(settings.size?.unit ?? jobUnit, minUnits, maxUnits) };
}

function taskDetailFields(task: TaskDetail, jobUnit: UnitType): Fields {
  const { settings: _settings, attempts: _attempts, ...row } = task;
  return { ...sharedTaskFields(task, jobUnit), ...taskFields(row) };
}

export async function emitTasks(session: Session, jobId: number, tasks: TaskRow[]): Promise<void> {
  const { unit } = await session.api('jobs.get', { jobId });
  const details = await detailsOf(
    tasks.map(({ task }) => task),
    async (task) => {
      const detail = await session.api('tasks.get', { jobId, task });
      // Sub-tasks share their task's settings, but each has its own reason to wait.
      return detail.type === 'Basic' ? taskDetailFields(detail, unit) : sharedTaskFields(detail, unit);
    },
  );
  session.emit(
    taskType,
    lazyMap(tasks, (row) => ({ ...details.get(row.task), ...taskFields(row) })),
  );
}

export async function emitTask({ api, emit }: Session, address: TaskAddress): Promise<void> {
  const [task, { unit }] = await Promise.all([api('tasks.get', address), api('jobs.get', { jobId: address.jobId })]);
  emit(taskType, [taskDetailFields(task, unit)]);
}

export function taskAddressOf({ Id, Name, JobId, TaskId, SubTaskId }: Identity): TaskAddress {
  if (JobId && TaskId) return { jobId: JobId, task: TaskId, subtask: SubTaskId ?? undefined };
  const text = String(Id ?? Name ?? '');
  const address = readTaskId(text);
  if (!address) throw usageError(`"${text}" is not a task. Get one with Get-HpcTask.`);
  return address;
}

/** A method that acts on the task, and then brings the object up to date. */
function taskMethod(act: (address: TaskAddress, session: Session, values: unknown[]) => Promise<unknown>): Method {
  return async (self, session, values) => {
    await act(taskAddressOf(self), session, values);
    await emitTask(session, taskAddressOf(self));
  };
}

const taskSettingNames = Object.keys({ ...taskSettingFields(taskDefaults), ...sizeFields('Core', 1, 1) });

export const taskType: ObjectType = {
  name: 'HpcTask',
  table: { FullId: 12, Name: 20, State: 11, ExitCode: 8, CommandLine: 0 },
  enums: taskEnums,
  methods: {
    Refresh: (self, session) => emitTask(session, taskAddressOf(self)),
    Requeue: taskMethod((address, { api }) => api('tasks.requeue', address)),
    Cancel: taskMethod((address, { api }, [message]) =>
      api('tasks.cancel', { ...address, message: message as string | undefined }),
    ),
    // A task that is added to a queued or running job is queued at once, so only a job can need submitting.
    Submit: taskMethod(async ({ jobId }, session) => {
      const { state } = await session.api('jobs.get', { jobId });
      if (state !== 'Queued' && state !== 'Running') await callOnce(session, 'jobs.submit', { jobId });
    }),
    async ReadOutput(self, session) {
      const { text } = await session.command<{ text: string }>(output, { operands: [taskIdText(taskAddressOf(self))] });
      session.emit(taskType, [{ Output: text }]);
    },
  },
  deferred: {
    Refresh: [...taskSettingNames, 'PendingReason'],
    ReadOutput: ['Output'],
  },
  readOnly: taskSettingNames,
};
