import { z } from 'zod';
import { limits } from '../../model/limits.ts';
import { outputStreams, type OutputStream } from '../../model/output-streams.ts';
import { fixableProperties, taskProperties, type TaskSettings, type TaskType } from '../../model/task-properties.ts';
import type { TaskCounts, TaskState } from '../../model/task-state.ts';
import { flag, jobId, waitMs } from '../inputs.ts';
import { listQuery, type Page } from '../list-query.ts';
import { inspectJob, manageJob, method, operateJob, readJob, redefineJob } from '../method.ts';
import { ifUnchanged } from '../revision.ts';
import { settingsSchema } from '../settings-schema.ts';
import { stopMessage } from './jobs.ts';

/** What a run used and how it ended. Null until known. */
interface RunFacts {
  /** The nodes that it ran on, with commas between. */
  nodes: string;
  exitCode: number | null;
  errorMessage: string;
  startTime: number | null;
  endTime: number | null;
  userMs: number | null;
  kernelMs: number | null;
  peakMemoryKb: number | null;
}

/** A task, or one sub-task with its index filled in. The facts of a whole sweep are its totals. */
export interface TaskRow extends RunFacts, TaskCounts {
  jobId: number;
  task: number;
  subtask: number | null;
  /** Unique in the cluster; the sub-tasks of a task share it. */
  systemId: number;
  name: string;
  type: TaskType;
  state: TaskState;
  /** What its latest attempt ran. While it waits, and for a whole sweep, what the task says now. */
  commandLine: string;
  /** The line of a sub-task of a sweep over lines, and otherwise null. Its command line keeps the placeholders. */
  input: string | null;
  minUnits: number;
  /** Null if it takes all that its job can get. */
  maxUnits: number | null;
  changeTime: number;
}

export const taskOutlineFields = [
  'jobId',
  'task',
  'subtask',
  'name',
  'type',
  'state',
  'commandLine',
  'input',
  'nodes',
  'exitCode',
  'errorMessage',
  'startTime',
] as const;
export type TaskOutline = Pick<TaskRow, (typeof taskOutlineFields)[number]>;

export interface AttemptRow extends RunFacts {
  id: number;
  task: number;
  subtask: number | null;
  /** `Requeued` is an attempt that was cut short, or failed, and is followed by another. */
  state: 'Dispatching' | 'Running' | 'Finished' | 'Failed' | 'Requeued';
  commandLine: string;
  outputBytes: number;
  outputCut: boolean;
  /** The streams that went to files. The size is as the attempt left it, and null until then. */
  outputFiles: { stream: OutputStream; bytes: number | null }[];
}

export interface TaskDetail extends TaskRow {
  settings: TaskSettings;
  /** What another attempt would run, if the task was changed after its latest one. Otherwise empty. */
  nextCommandLine: string;
  /** Oldest first. Empty for a whole sweep. */
  attempts: AttemptRow[];
  /** Why it waits now, or empty. */
  pendingReason: string;
}

export interface OutputRange {
  /** Null before the first attempt. Pass it on to keep reading the same one. */
  attemptId: number | null;
  base64: string;
  /** What the text of a Windows node is in. Null for UTF-8. */
  codePage: number | null;
  /** Where these bytes start, and how many there are in all so far. */
  offset: number;
  size: number;
  /** No more will come. */
  complete: boolean;
  /** The task wrote more than the cluster keeps, or than its node had room for, a restore lost a part, or it was deleted. */
  cut: boolean;
  /** The file that was read, by its full path. A shared one also holds what other tasks of the job wrote. */
  file?: { node: string; path: string; inode: string; isShared: boolean };
}

export interface OutputPart extends Omit<OutputRange, 'attemptId' | 'complete' | 'file'> {
  /** The sub-task ended with this attempt. */
  ended: boolean;
}

const address = z.object({ jobId, task: z.int().positive(), subtask: z.int().positive().optional() });
const requeue = address.extend({ alike: flag });
const taskQuery = listQuery.extend({ jobId, expand: flag });
const outputRange = {
  offset: z.int().default(0),
  length: z.int().min(0).max(limits.outputReadBytes).default(limits.outputReadBytes),
};

export const taskMethods = {
  /** In the order added, unless sorted. `expand` lists sub-tasks in place of their tasks. */
  'tasks.list': method(readJob, taskQuery).returns<Page<TaskRow>>(),
  /** The same with few fields, for thousands of tasks. */
  'tasks.outlines': method(readJob, taskQuery).returns<Page<TaskOutline>>(),
  /** Variables are left out for those who may not read the task's output. */
  'tasks.get': method(readJob, address).returns<TaskDetail>(),
  /**
   * Reads the latest attempt's captured output, or `attemptId`'s. A negative offset counts from the
   * end. With nothing to give yet, it waits up to `waitMs` for more. With `file`, it reads the file that the
   * attempt wrote that stream to, from its node and with the task's rights.
   */
  'tasks.output': method(
    inspectJob,
    address.extend({
      attemptId: z.int().optional(),
      file: z.enum(outputStreams).optional(),
      ...outputRange,
      waitMs,
    }),
  ).returns<OutputRange>(),
  /**
   * That range of the latest attempt's output, for each of the parts in turn; null where there is no attempt. The answer
   * ends early once it holds as much as one read may.
   */
  'tasks.outputs': method(
    inspectJob,
    z.object({ jobId, parts: z.array(address.omit({ jobId: true })).max(limits.outputsPerRead), ...outputRange }),
  ).returns<(OutputPart | null)[]>(),
  /** Deletes the captured output of all the job's attempts that have ended. Files on nodes stay. */
  'tasks.deleteOutput': method(
    { permission: 'submit', jobScope: 'ownUnlessJobAdministrator' },
    z.object({ jobId }),
  ).returns<{ freedBytes: number }>(),
  /** Only while the job is Configuring, Failed or Canceled. */
  'tasks.modify': method(
    redefineJob,
    address.omit({ subtask: true }).extend({ settings: settingsSchema(taskProperties) }),
  ).returns(),
  /** Only while the job is Configuring. Their results go with them, and later tasks move up to close the gaps. */
  'tasks.remove': method(
    manageJob,
    z.object({ jobId, tasks: z.array(z.int().positive()).min(1).max(limits.tasksPerJob) }),
  ).returns(),
  'tasks.cancel': method(operateJob, address.extend({ message: stopMessage, force: flag })).returns(),
  'tasks.finish': method(operateJob, address.extend({ message: stopMessage })).returns(),
  /**
   * A job that has ended is queued again for this task and the skipped tasks that depend on it. With `alike`, every
   * sub-task in the same group of `failures.list` is requeued.
   */
  'tasks.requeue': method(operateJob, requeue).returns(),
  /** Does both or neither. Only once the job has ended. With `alike`, every task of the group is changed. */
  'tasks.modifyAndRequeue': method(
    redefineJob,
    requeue.extend({ settings: settingsSchema(fixableProperties), ifUnchanged }),
  ).returns(),
};
