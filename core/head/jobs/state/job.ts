/** This folder has the objects in memory: a job, its tasks and sub-tasks, their attempts, and what the job holds. */
import { isDeepStrictEqual } from 'node:util';
import type { JobUsage } from '../../../contract/api/jobs.ts';
import { jobDefaults, type JobSettings } from '../../../model/job-properties.ts';
import { hasEnded, nextJobState } from '../../../model/job-state.ts';
import type { EndState, JobState, JobStep, JobType } from '../../../model/job-state.ts';
import type { UnitType } from '../../../model/property.ts';
import { noTasks, totalOf, type TaskCounts } from '../../../model/task-state.ts';
import { listed } from '../../../model/wording.ts';
import { shortListLength } from '../../kernel/steps.ts';
import { JobAllocation } from './allocation.ts';
import { appended } from './appended.ts';
import type { AttemptResult } from './attempt.ts';
import { Backlog } from './backlog.ts';
import type { ImposedLimits, UserHold } from './controls.ts';
import { listHolds, noHolds, type Hold, type HoldKey, type Holds } from './holds.ts';
import { reviewDependents, skipBlocked } from './task-review.ts';
import { higherPeak } from './task-summary.ts';
import { Task, type TaskRecord } from './task.ts';
import type { JobTracker } from './tracker.ts';

/** How a job will end, once its last attempt is over. */
export interface Ending {
  state: EndState;
  by: string | null;
  runsReleaseTask: boolean;
  /** The parent that the job was canceled for. Requeuing that parent requeues the job. */
  parentId?: number;
}

export type JobIdentity = Pick<Job, 'id' | 'owner' | 'type' | 'keepsOffHead'>;
export type JobConfiguration = Pick<Job, 'given' | 'inherited' | 'pool'>;
export type JobRecord = JobIdentity & JobConfiguration & Pick<Job, 'createTime'> & Partial<Job>;

/** The settings that are in force: the template's override the user's, and those the defaults. */
export function settingsOf({ given, inherited }: Pick<Job, 'given' | 'inherited'>): JobSettings {
  return { ...jobDefaults, ...given, ...inherited };
}

/** `summedMemoryKb` adds up the peaks of a job's attempts. The core time is in the allocation history. */
type Usage = Omit<JobUsage, 'coreMs'> & { summedMemoryKb: number };

/** These stand in for the allocation and the usage of every job that has never run, of which there may be 100,000. */
const emptyAllocation = new JobAllocation();
const noUsage: Readonly<Usage> = { peakCores: 0, userMs: 0, kernelMs: 0, peakMemoryKb: null, summedMemoryKb: 0 };

/**
 * A job in memory. It changes only through its methods and allocation-changes.ts, which mark it in the tracker for the
 * dispatcher and the store.
 */
export class Job {
  readonly tracker: JobTracker;
  readonly id!: number;
  readonly owner!: string;
  readonly type!: JobType;
  readonly createTime!: number;
  readonly state: JobState = 'Configuring';
  /** The settings that the user gave. */
  readonly given!: Partial<JobSettings>;
  /** The settings that its template decided. */
  readonly inherited!: Partial<JobSettings>;
  readonly pool!: string;
  /** Its place among the jobs of its priority. */
  readonly order: number = 0;
  readonly requeueCount: number = 0;
  /** Whether it was given reserved units on the strength of its run time. */
  readonly backfilled: boolean = false;
  /** Keeps the job off the head node. A task on another node has defined its work, and must not gain the head's rights. */
  readonly keepsOffHead!: boolean;
  readonly errorMessage: string = '';
  readonly submitTime: number | null = null;
  readonly startTime: number | null = null;
  /** When its run time began, on the steady clock. That begins afresh after the job has lost all its units. */
  readonly runningSince: number | null = null;
  readonly endTime: number | null = null;
  readonly ending: Ending | null = null;
  readonly hold: UserHold | null = null;
  readonly imposed: ImposedLimits | null = null;
  readonly tasks: readonly Task[] = [];
  readonly counts: Readonly<TaskCounts> = noTasks();
  readonly holds: Holds = noHolds;
  readonly usage: Readonly<Usage> = noUsage;
  /** Filled while the job is Queued or Running. */
  readonly backlog: Backlog = new Backlog();
  readonly allocation: JobAllocation = emptyAllocation;
  #settings: JobSettings | null = null;

  /** It marks nothing, so a job that is not from the store must be published. */
  constructor(tracker: JobTracker, record: JobRecord) {
    this.tracker = tracker;
    Object.assign(this, record);
  }

  /** Makes a new job known, with the configuration that it was admitted with. It may already have tasks. */
  publish({ given, inherited, pool }: JobConfiguration): void {
    this.#settings = null;
    this.#set({ given, inherited, pool, createTime: this.tracker.now });
    this.tracker.live.set(this.id, this);
    this.tracker.unsaved.jobSettings.add(this);
    this.tracker.events.emit('jobCreated', { job: this });
  }

  get settings(): JobSettings {
    return (this.#settings ??= settingsOf(this));
  }

  get isActive(): boolean {
    return this.state === 'Queued' || this.state === 'Running';
  }

  /** A job that states no size takes the unit of its tasks. */
  get unit(): UnitType {
    return (this.inherited.size ?? this.given.size)?.unit ?? this.backlog.unit ?? 'Core';
  }

  get progress(): number {
    const total = totalOf(this.counts);
    if (this.settings.progress !== null) return this.settings.progress;
    if (this.state === 'Finished') return 100;
    // Tasks that a stopped job never ran are no progress. 100 is kept for the end, which scripts poll for.
    const done = this.counts.finished + this.counts.failed + (this.ending?.by ? 0 : this.counts.canceled);
    return total === 0 ? 0 : Math.min(Math.floor((100 * done) / total), this.endTime === null ? 99 : 100);
  }

  /** The hold that keeps the job from the scheduler, if there is one. */
  get startHold(): Hold | undefined {
    if (this.state !== 'Queued' || this.startTime !== null) return undefined;
    return listHolds(this.holds).find(({ blocks }) => blocks === 'start');
  }

  isHeldFrom(what: 'growth' | 'tasks'): boolean {
    return listHolds(this.holds).some(({ blocks }) => blocks === what || blocks === 'tasks');
  }

  /** Frees the merged settings, which are a quarter of the memory of a one-task job that waits in a long queue. */
  compact(): void {
    this.#settings = null;
    if (this.tasks.length === 1) this.tasks[0]?.compact();
  }

  /** Has the dispatcher look at the job before this transaction ends, in `Dispatcher.#settle`. */
  markDirty(): void {
    this.tracker.dirty.add(this);
  }

  /** Call when something outside the job has changed what it may ask of the scheduler, such as its owner's account. */
  markRequestStale(): void {
    this.tracker.staleRequests.add(this);
    this.markDirty();
  }

  /** Adds a line to the job's activity log. */
  note(message: string): void {
    this.tracker.unsaved.jobs.add(this);
    this.tracker.events.emit('jobNoted', { job: this, message });
  }

  configure({ given, inherited, pool }: JobConfiguration, by: string): void {
    if (isDeepStrictEqual([given, inherited, pool], [this.given, this.inherited, this.pool])) return;
    const before = this.settings;
    this.#settings = null;
    this.update({ given, inherited, pool });
    this.tracker.unsaved.jobSettings.add(this);
    this.tracker.events.emit('jobModified', { job: this, before, by });
  }

  /** For the stored fields that bear on the job's request. */
  update(changes: Partial<JobConfiguration & Pick<Job, 'keepsOffHead' | 'hold' | 'imposed'>>): void {
    this.#set(changes);
    this.allocation.reviewAllAhead();
    this.markRequestStale();
  }

  /** Null lifts the hold. Holds are not stored, since the part that sets one works it out again when the head starts. */
  setHold(key: HoldKey, hold: Hold | null): void {
    if (isDeepStrictEqual(this.holds[key] ?? null, hold)) return;
    const { [key]: former, ...others } = this.holds;
    const holds = hold ? { ...others, [key]: hold } : others;
    Object.assign(this, { holds: Object.keys(holds).length > 0 ? holds : noHolds });
    if ([former, hold].some((each) => each?.blocks === 'start' || each?.avoidedNodes)) this.markRequestStale();
    else this.markDirty();
  }

  enqueue(step: 'submit' | 'requeue' | 'requeueTask', order: number, by: string): void {
    this.#set({ submitTime: this.tracker.now, order });
    this.rebuildBacklog();
    this.#move(step, by);
  }

  /** `runningSince` is the time on the steady clock. */
  start(runningSince: number): void {
    this.#set({ startTime: this.startTime ?? Math.max(this.tracker.now, this.submitTime ?? 0), runningSince });
    if (this.holds.password) this.markRequestStale();
    this.#move('start', null);
  }

  /** For a running job that has lost all its units. */
  returnToQueue(): void {
    this.markRequestStale();
    this.#move('preempt', null);
  }

  returnToConfiguring(by: string): void {
    this.markRequestStale();
    this.#move('configure', by);
  }

  /** Makes the job Canceling or Finishing, and skips the tasks that wait. A Canceling job takes the new ending. */
  beginEnding(ending: Ending, errorMessage: string): void {
    this.#set({ ending, errorMessage });
    if (this.state === 'Canceling') this.note(`Canceled again by ${ending.by}`);
    else this.#move(ending.state === 'Canceled' ? 'cancel' : 'finish', ending.by);
    if (!this.skipsTasksInSteps) for (const task of this.tasks) this.skip(task);
    this.markDirty();
  }

  /** Whether the job has too many waiting tasks to skip in one transaction. `TaskPasses` then skips them. */
  get skipsTasksInSteps(): boolean {
    if (this.counts.queued <= shortListLength) return false;
    return this.tasks.length > shortListLength || this.tasks.some(({ requeued }) => requeued.length > shortListLength);
  }

  /** For a task of a job that is ending. */
  skip(task: Task): void {
    if (!task.isNodeTask && !task.hasEnded) task.closePending('Skipped', this.errorMessage);
  }

  /** For a job that has not started. One that is Canceled already now waits for this parent to be requeued. */
  cancelFor({ id, state }: Job): void {
    const ending: Ending = { state: 'Canceled', by: null, runsReleaseTask: true, parentId: id };
    const errorMessage = `Its parent, job ${id}, ${state === 'Failed' ? 'failed' : 'was canceled'}.`;
    if (this.state === 'Canceled') this.#set({ ending, errorMessage });
    else this.beginEnding(ending, errorMessage);
  }

  end(state: EndState): void {
    for (const task of [this.backlog.prep, this.backlog.release])
      task?.closePending('Skipped', 'Its job had left the node before it could run.');
    this.markRequestStale();
    this.#move({ end: state }, null);
  }

  /** Forgets how the job's last run ended, so that it can be queued again. */
  reopen(): void {
    this.#set({ ending: null, errorMessage: '', startTime: null, runningSince: null });
    this.#set({ requeueCount: this.requeueCount + 1 });
    this.tracker.unsaved.reopenedJobs.add(this);
  }

  /** For the loader. It marks nothing. */
  restoreTask(record: TaskRecord): Task {
    const task = new Task(this, record);
    Object.assign(this, { tasks: appended(this.tasks as Task[], task) });
    this.#addCounts(task, 1);
    return task;
  }

  addTasks(definitions: TaskRecord['given'][], nextId: () => number): void {
    if (definitions.length === 0) return;
    const tasks = definitions.map((given) => this.restoreTask({ id: nextId(), number: this.tasks.length + 1, given }));
    for (const task of tasks) this.tracker.unsaved.taskDefinitions.add(task);
    this.#admitAdded(tasks);
  }

  /** Adds the tasks of an unlisted job, which is then dropped. `JobRegistry.moveTasks` moves their rows. */
  takeTasksOf(staged: Job): void {
    const before = this.tasks.length;
    for (const task of staged.tasks) Object.assign(task, { job: this, number: before + task.number });
    this.#set({ tasks: this.tasks.concat(staged.tasks) });
    this.#addCounts(staged, 1);
    this.#admitAdded(staged.tasks);
  }

  /** The later tasks move up. */
  removeTasks(removed: Set<Task>, by: string): void {
    const ids = listed([...removed].map((task) => task.idText()));
    this.note(`Task ${ids} removed by ${by}. Any later tasks have moved up`);
    for (const task of removed) {
      this.#addCounts(task, -1);
      this.tracker.unsaved.removedTasks.add(task);
    }
    this.#set({ tasks: this.tasks.filter((task) => !removed.has(task)) });
    for (const [index, task] of this.tasks.entries())
      if (task.number !== index + 1) task.redefine(task.given, index + 1);
  }

  /** Call after tasks that had ended were queued again. */
  rebuildBacklog(): void {
    Object.assign(this, { backlog: new Backlog() });
    skipBlocked(this.backlog.add(this.tasks));
    this.markRequestStale();
  }

  /** Call after anything that may have ended the task. It frees or skips the tasks that depend on it. */
  reviewTask(task: Task): void {
    this.markDirty();
    if (this.isActive) skipBlocked(reviewDependents(task));
  }

  addUsage({ userMs, kernelMs, peakMemoryKb }: AttemptResult): void {
    const usage = this.ensureUsage();
    usage.userMs += userMs ?? 0;
    usage.kernelMs += kernelMs ?? 0;
    usage.summedMemoryKb += peakMemoryKb ?? 0;
    usage.peakMemoryKb = higherPeak(usage.peakMemoryKb, peakMemoryKb);
  }

  ensureUsage(): Usage {
    if (this.usage === noUsage) Object.assign(this, { usage: { ...noUsage } });
    return this.usage;
  }

  ensureAllocation(): JobAllocation {
    if (this.allocation === emptyAllocation) Object.assign(this, { allocation: new JobAllocation() });
    return this.allocation;
  }

  #set(changes: Partial<Job>): void {
    Object.assign(this, changes);
    this.tracker.unsaved.jobs.add(this);
  }

  #move(step: JobStep, by: string | null): void {
    const from = this.state;
    const state = nextJobState(from, step);
    if (state === null) throw new Error(`Job ${this.id} cannot take the step ${JSON.stringify(step)} while ${from}.`);
    // The clock may have been set back while the job lived.
    const endTime = hasEnded(state) ? Math.max(this.tracker.now, this.startTime ?? this.submitTime ?? 0) : null;
    this.#set({ state, endTime });
    if (endTime === null) this.tracker.live.set(this.id, this);
    else this.tracker.live.delete(this.id);
    this.markDirty();
    this.tracker.events.emit('jobStateChanged', { job: this, from, by });
  }

  #admitAdded(tasks: readonly Task[]): void {
    const message = 'It was added after its job had ended. Requeue the job to run it.';
    if (this.ending) for (const task of tasks) task.closePending('Skipped', message);
    if (!this.isActive) return;
    skipBlocked(this.backlog.add(tasks));
    this.markRequestStale();
  }

  #addCounts({ counts }: Task | Job, sign: 1 | -1): void {
    const totals: TaskCounts = this.counts;
    for (const name of Object.keys(counts) as (keyof TaskCounts)[]) totals[name] += sign * counts[name];
  }
}
