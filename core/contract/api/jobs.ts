import { z } from 'zod';
import { jobProperties, type JobSettings } from '../../model/job-properties.ts';
import type { JobState, JobType } from '../../model/job-state.ts';
import { limits } from '../../model/limits.ts';
import type { UnitType } from '../../model/property.ts';
import { taskProperties, type TaskSettings } from '../../model/task-properties.ts';
import type { TaskCounts } from '../../model/task-state.ts';
import { anyName, flag, jobId, nodeName, nothing, requestId } from '../inputs.ts';
import { listQuery, type Page, type Tally } from '../list-query.ts';
import { inspectJob, manageJob, method, operateJob, readCluster, readJob, redefineJob } from '../method.ts';
import { ifRevision, type Revised } from '../revision.ts';
import { settingsSchema } from '../settings-schema.ts';

export interface JobRow extends TaskCounts {
  id: number;
  name: string;
  owner: string;
  type: JobType;
  state: JobState;
  priority: number;
  template: string;
  project: string;
  serviceName: string;
  pool: string;
  unit: UnitType;
  /** Null where it is worked out from the tasks. */
  minUnits: number | null;
  maxUnits: number | null;
  /** The cores that it holds now. */
  cores: number;
  /** A percentage. */
  progress: number;
  taskCount: number;
  requeueCount: number;
  errorMessage: string;
  /** Who has put a hold on it, or empty. */
  heldBy: string;
  createTime: number;
  submitTime: number | null;
  startTime: number | null;
  endTime: number | null;
  changeTime: number;
}

export const outlineFields = ['id', 'owner', 'name', 'state', 'priority', 'unit', 'minUnits', 'maxUnits'] as const;
export type JobOutline = Pick<JobRow, (typeof outlineFields)[number]>;

export interface JobUsage {
  /** The time for which it held cores, summed over those cores. */
  coreMs: number;
  peakCores: number;
  userMs: number;
  kernelMs: number;
  /** The peak of its largest task. */
  peakMemoryKb: number | null;
}

export interface JobDetail extends JobRow {
  /** Variables are left out for those who may not read the job's output. */
  settings: JobSettings;
  /** Warnings about leftover processes that were ended, and files that a node's crash may have lost. They fail no task. */
  warnings: string[];
  /** Every node that it has had since it was last queued. */
  allocatedNodes: string[];
  currentAllocation: { node: string; cores: number }[];
  /** Why the job, or the rest of its tasks, waits now. Sentences on one line; empty if nothing waits. */
  pendingReason: string;
  /** An estimate, from past and stated run times. Null if the job waits for anything but busy nodes, or none are known. */
  expectedStart: number | null;
  /** For the first in line, if stated run times settle it. It holds unless a job is put ahead or a node is lost. */
  latestStart: number | null;
  usage: JobUsage;
}

/** What was set on a job and its tasks: all that is needed to make it again. */
export interface JobDefinition {
  settings: Partial<JobSettings>;
  tasks: Partial<TaskSettings>[];
}

/** A time for which a job held one core. */
export interface TimelineSpan {
  node: string;
  core: number;
  /** Null, like the state, while the job held the core with no task on it. */
  task: number | null;
  subtask: number | null;
  state: string | null;
  startTime: number;
  endTime: number | null;
}

export interface JobTimeline {
  /** Oldest first. */
  spans: TimelineSpan[];
  /** False if there are too many to draw, so that only the newest are given. */
  complete: boolean;
}

/** A job's or a task's time on one node. */
export interface NodeUsage extends Pick<TimelineSpan, 'task' | 'subtask' | 'startTime' | 'endTime'> {
  jobId: number;
  cores: number;
}

export const stopMessage = z.string().max(limits.stopMessageLength).default('');
const job = z.object({ jobId });
const settings = settingsSchema(jobProperties);
const taskSettings = settingsSchema(taskProperties);
const tasks = z.array(taskSettings).max(limits.tasksPerJob);
const taskNumber = z.int().min(1);

/** Tasks are named by the numbers that they have before the edit. Settings are merged as by `jobs.modify`. */
const jobEdit = z.object({
  ifRevision,
  settings: settings.default({}),
  /** One with a number is changed, and one without is added. */
  tasks: z
    .array(z.object({ task: taskNumber.optional(), settings: taskSettings }))
    .max(limits.tasksPerJob)
    .default([]),
  removeTasks: z.array(taskNumber).max(limits.tasksPerJob).default([]),
  submit: flag,
});
export type JobEdit = z.output<typeof jobEdit>;

export const jobMethods = {
  /** With `submit`, the job is either made and queued, or not made at all. */
  'jobs.create': method(
    { permission: 'submit', fromTask: 'manage' },
    z.object({
      requestId,
      settings: settings.default({}),
      tasks: tasks.default([]),
      submit: flag,
    }),
  ).returns<{ jobId: number }>(),
  /** The new tasks are numbered from `firstTask`. */
  'jobs.addTasks': method(redefineJob, job.extend({ requestId, tasks: tasks.min(1) })).returns<{ firstTask: number }>(),
  'jobs.submit': method(redefineJob, job.extend({ requestId, settings: settings.default({}) })).returns(),
  /** Variables and custom properties are merged into the job's; an empty value unsets one. */
  'jobs.modify': method({ ...manageJob, fromTask: 'modifySettings' }, job.extend({ settings })).returns(),
  /**
   * Makes several changes together, or none. A failed or canceled job goes back to Configuring if it gains or loses a
   * task, and with `submit` it runs again whatever did not finish. A queued or running job takes settings and new tasks.
   * One that has not started also takes changes to its tasks, with `submit`, which gives it a new place in the queue.
   */
  'jobs.edit': method(redefineJob, job.extend({ requestId, ...jobEdit.shape })).returns(),
  /** Takes a queued, failed or canceled job back to Configuring. */
  'jobs.configure': method(manageJob, job).returns(),
  /** `force` skips the grace period and the node release task; `graceful` lets running tasks complete. */
  'jobs.cancel': method(operateJob, job.extend({ message: stopMessage, force: flag, graceful: flag })).returns(),
  'jobs.finish': method(operateJob, job.extend({ message: stopMessage, graceful: flag })).returns(),
  /** Runs again whatever did not finish. Only with `restart` are a running job's running tasks stopped and started afresh. */
  'jobs.requeue': method(operateJob, job.extend({ restart: flag })).returns(),
  'jobs.clone': method(manageJob, job.extend({ requestId })).returns<{ jobId: number }>(),

  /**
   * Saying why a job waits reads every node, and saying when it will start reads the queue too. A caller that gets many
   * jobs can have less explained: `reason` leaves the two starts null, and `nothing` also leaves `pendingReason` empty.
   */
  'jobs.get': method(
    readJob,
    job.extend({ explain: z.enum(['all', 'reason', 'nothing']).default('all') }),
  ).returns<JobDetail>(),
  'jobs.definition': method(inspectJob, job).returns<JobDefinition & Revised>(),
  'jobs.timeline': method(readJob, job).returns<JobTimeline>(),
  /** The jobs or tasks that had cores on a node, newest first. With `at`, those that had them at that time. */
  'jobs.onNode': method(
    readCluster,
    z.object({
      node: nodeName,
      byTask: flag,
      at: z.int().nullable().default(null),
      limit: z.int().min(1).max(limits.rowsPerPage).default(100),
    }),
  ).returns<NodeUsage[]>(),
  /** Batch jobs by template, and how many clusrun commands there are. */
  'jobs.counts': method(readCluster, nothing).returns<{ byTemplate: Tally; commands: number }>(),
  /** Answers as soon as the job has ended, or else after `timeoutMs`. */
  'jobs.wait': method(readJob, job.extend({ timeoutMs: z.int().min(0).max(60_000) })).returns<JobRow>(),
  /** By id, unless sorted. `nodes` keeps the jobs that hold cores on one of them now, `group` those that ask for it. */
  'jobs.list': method(
    readCluster,
    listQuery.extend({ nodes: z.array(anyName).max(limits.namesPerList).optional(), group: anyName.optional() }),
  ).returns<Page<JobRow>>(),
  /** The same with few fields, which is several times as quick for thousands of jobs. */
  'jobs.outlines': method(readCluster, listQuery).returns<Page<JobOutline>>(),
};
