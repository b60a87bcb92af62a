/** This folder has what users do to jobs and tasks, and the checks that come first. */
import { isDeepStrictEqual } from 'node:util';
import type { JobDefinition, JobEdit } from '../../../contract/api/jobs.ts';
import type { JobSettings } from '../../../model/job-properties.ts';
import { defaultName } from '../../../model/job-template.ts';
import { hasEnded } from '../../../model/job-state.ts';
import { nameKey } from '../../../model/node.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import { settingsFrom } from '../../../model/task-properties.ts';
import { callContext } from '../../kernel/call-context.ts';
import { checkRevision } from '../../kernel/revision.ts';
import { runSubmissionFilters, type Acceptance } from '../policy/submission-filters.ts';
import type { BaseParts } from '../queue/parts.ts';
import type { Queue } from '../queue/queue.ts';
import type { Admission } from './admission.ts';
import { noteNotRequeued, requeueCanceledChildren } from './canceled-children.ts';
import { filteredChanges, isProgress } from './filtered-changes.ts';
import { withStoredTasksFirst } from './filtered-tasks.ts';
import { type Creator, type JobCommands } from './job-commands.ts';
import { addedBy, isResubmission, tasksAfter, touchedBy, type JobEdits } from './job-edits.ts';
import { checkFix, type Requeues, type TaskFix, type TaskRequeue } from './requeues.ts';
import { prepareAddition, prepareCreation } from './staged-jobs.ts';
import type { UnlistedJobs } from '../storage/unlisted-jobs.ts';
import type { Job } from '../state/job.ts';
import { withChanges } from '../../../model/variables/merge.ts';

type Given = Partial<JobSettings>;
type Tasks = JobDefinition['tasks'];
type TaskEdit = (tasks: Tasks) => Tasks;
type PreparedChange<Result = void> = Promise<() => Result>;

/** Queue orders by job id. */
export type QueueOrders = Record<number, number>;

const unchanged: TaskEdit = (tasks) => tasks;

/** The job as a filter sees it, without its progress. */
function definitionWith(job: Job, changes: Given, editTasks: TaskEdit = unchanged): JobDefinition {
  const { progress: _progress, progressMessage: _message, ...settings } = withChanges(job.given, changes);
  return { settings, tasks: editTasks(job.tasks.map((task) => task.given)) };
}

export function definitionOf(job: Job): JobDefinition {
  return definitionWith(job, {});
}

function rewritesTasks(job: Job, tasks: Tasks): boolean {
  return !isDeepStrictEqual(
    tasks.map(settingsFrom),
    job.tasks.map((task) => task.settings),
  );
}

/** What the submission filters made of a job. */
interface Review {
  /** What they were shown. Null if none had a say. */
  proposed: JobDefinition | null;
  /** Null if they took the job as it was. */
  rewrite: JobDefinition | null;
  /** Call it inside the change. It throws if the job is no longer the one that they saw, and logs what they printed. */
  confirm: () => void;
}

/** The rewrite, for use inside the change. */
function confirmed({ rewrite, confirm }: Review): JobDefinition | null {
  confirm();
  return rewrite;
}

interface SubmissionParts extends BaseParts {
  queue: Queue;
  admission: Admission;
  commands: JobCommands;
  edits: JobEdits;
  requeues: Requeues;
  unlisted: UnlistedJobs;
}

/**
 * Every way in which work gets into the queue, or changes there, leads past the submission filters. A filter is a
 * program that takes time, so each method awaits it first, and then returns the function to run as a change.
 */
export class Submissions {
  readonly #parts: SubmissionParts;
  readonly #lastCalls = new WeakMap<Job, Promise<unknown>>();

  constructor(parts: SubmissionParts) {
    this.#parts = parts;
  }

  /** Calls about a job that has filters go one after another, so that each filter sees the job as it is. */
  inTurn<Result>(id: number, call: () => Promise<Result>): Promise<Result> {
    const job = this.#parts.registry.live.get(id);
    if (!job || !this.#hasFilters(job.settings.template)) return call();
    const turn = (this.#lastCalls.get(job) ?? Promise.resolve()).then(call, call);
    this.#lastCalls.set(job, turn);
    return turn;
  }

  async create(creator: Creator, definition: JobDefinition, submit: boolean): PreparedChange<Job> {
    const filtered = submit && this.#hasFilters(definition.settings.template ?? defaultName);
    const job = { id: 0, owner: creator.name, createTime: Date.now(), requeueCount: 0 };
    const acceptance = filtered ? await runSubmissionFilters(this.#parts.filters, job, definition) : null;
    const create = await prepareCreation(this.#parts, creator, acceptance?.rewrite ?? definition, submit);
    return () => {
      const created = create();
      if (acceptance) this.#noteRemarks(created, acceptance);
      return created;
    };
  }

  async submit(id: number, changes: Given, by: string): PreparedChange {
    await this.#prepareAdmission(id);
    const review = await this.#review(id, (job) => job.state === 'Configuring', changes);
    return () => {
      const job = this.#parts.registry.get(id);
      this.#parts.commands.submit(job, changes, by, confirmed(review));
      this.#updateChildren(job, by);
    };
  }

  /** `orders` has the places in the queue that were reserved for this job, and for children that come back with it. Other children share its place. */
  async requeue(id: number, restart: boolean, by: string, orders: QueueOrders = {}): PreparedChange {
    await this.#prepareAdmission(id);
    const review = await this.#review(id, ({ state }) => state === 'Failed' || state === 'Canceled');
    return () => {
      const job = this.#parts.registry.get(id);
      if (job.isActive) return this.#parts.requeues.activeJob(job, restart, by);
      this.#parts.commands.requeue(job, by, confirmed(review), orders[id]);
      this.#updateChildren(job, by, orders);
    };
  }

  /** With `fix`, the tasks that are requeued are changed first. */
  async requeueTasks(requeue: TaskRequeue, fix: TaskFix | null): PreparedChange {
    const { jobId, task } = requeue.address;
    const isRequeued = (number: number): boolean => requeue.group?.has(number) ?? number === task;
    const edit: TaskEdit = (tasks) =>
      tasks.map((given, index) => (fix && isRequeued(index + 1) ? withChanges(given, fix.settings) : given));
    const review = await this.#review(jobId, ({ state }) => hasEnded(state), {}, edit);
    return () => {
      const job = this.#parts.registry.get(jobId);
      if (fix) checkFix(job, requeue, fix);
      const hadEnded = hasEnded(job.state);
      const rewrite = hadEnded ? confirmed(review) : null;
      this.#parts.requeues.tasks(job, requeue, rewrite ?? (fix && definitionWith(job, {}, edit)));
      if (hadEnded) this.#updateChildren(job, requeue.by);
    };
  }

  async modify(id: number, changes: Given, by: string): PreparedChange {
    const matters = !Object.keys(changes).every(isProgress);
    const review = await this.#review(id, (job) => matters && job.isActive, changes);
    return () => this.#modify(this.#parts.registry.get(id), changes, [], by, confirmed(review));
  }

  async edit(id: number, edit: JobEdit, by: string): PreparedChange {
    const entersQueue = (job: Job): boolean => edit.submit || job.isActive;
    const review = await this.#review(id, entersQueue, edit.settings, (own) => tasksAfter(edit, own), edit.removeTasks);
    return () => {
      const job = this.#parts.registry.get(id);
      checkRevision(`Job ${id}`, definitionOf(job), edit.ifRevision);
      if (
        job.state === 'Configuring' ||
        job.state === 'Failed' ||
        job.state === 'Canceled' ||
        isResubmission(job, edit)
      ) {
        this.#parts.edits.apply(job, edit, by, confirmed(review));
        return edit.submit ? this.#updateChildren(job, by) : undefined;
      }
      if (edit.submit || touchedBy(edit).length > 0) {
        const message = `Job ${id} is ${job.state}. Only a job that is Configuring, Failed or Canceled can be submitted, or have a task changed or removed. One that has not started takes such changes with a submit.`;
        throw new Refusal('conflict', message);
      }
      this.#modify(job, edit.settings, addedBy(edit), by, confirmed(review));
    };
  }

  /** Only the new tasks are taken from a rewrite. */
  async addTasks(id: number, tasks: Tasks): PreparedChange<number> {
    const { proposed, rewrite, confirm } = await this.#review(
      id,
      (job) => job.isActive,
      {},
      (own) => [...own, ...tasks],
    );
    const added = proposed && rewrite ? rewrite.tasks.slice(proposed.tasks.length - tasks.length) : tasks;
    const add = await prepareAddition(this.#parts, added);
    return () => {
      const job = this.#parts.registry.get(id);
      confirm();
      return add(job);
    };
  }

  /** For a job that has entered the queue. If it has ended before, its children wait for it again. */
  #updateChildren(job: Job, by: string, orders: QueueOrders = {}): void {
    if (job.requeueCount === 0) return;
    const { commands, queue } = this.#parts;
    queue.reviewChildrenOf(job);
    requeueCanceledChildren(this.#parts, job, (child) => {
      if (this.#hasFilters(child.settings.template))
        return void callContext.exit(() => this.#requeueLater(child.id, by, orders));
      commands.requeue(child, by, null, orders[child.id] ?? orders[job.id]);
      queue.reviewChildrenOf(child);
    });
  }

  /** A child may have been changed since it was canceled, so it passes the filters again. Nobody waits for that. */
  async #requeueLater(id: number, by: string, orders: QueueOrders): Promise<void> {
    const { journal, registry } = this.#parts;
    try {
      await journal.change(await this.requeue(id, false, by, orders));
    } catch (error) {
      journal.post(() => {
        if (registry.peek(id)?.state === 'Canceled') noteNotRequeued(registry.get(id), messageOf(error));
      });
    }
  }

  /** A rewrite cannot change the tasks that the job has, so the job cannot move to a template whose filter would. */
  #modify(job: Job, changes: Given, tasks: Tasks, by: string, rewrite: JobDefinition | null): void {
    if (!rewrite) return this.#parts.commands.modify(job, changes, by, tasks);
    const added = tasks.length > 0 ? rewrite.tasks.slice(job.tasks.length) : [];
    const moves = nameKey(changes.template ?? job.settings.template) !== nameKey(job.settings.template);
    if (moves && rewritesTasks(job, rewrite.tasks.slice(0, rewrite.tasks.length - added.length))) {
      const message = `The submission filter of that template changes the tasks of job ${job.id}. Cancel the job, change it and requeue it.`;
      throw new Refusal('conflict', message, 'template');
    }
    this.#parts.commands.modify(job, filteredChanges(job.given, changes, rewrite.settings), by, added);
  }

  /** Does beforehand, and in steps, what would be slow about admitting a large job. */
  async #prepareAdmission(id: number): Promise<void> {
    const { registry, admission } = this.#parts;
    const job = (await registry.preload(id)) ?? registry.live.get(id);
    await admission.prepare(job && !job.isActive ? job.tasks.map((task) => task.settings) : []);
  }

  #noteRemarks(job: Job, { remarks }: Acceptance): void {
    for (const { text, mayHaveCrashed } of remarks) {
      job.note(text);
      if (mayHaveCrashed) this.#parts.host.log.write('Warning', `Job ${job.id}: ${text}`);
    }
  }

  #hasFilters(template: string): boolean {
    return this.#parts.filters.programs('Submission', template).length > 0;
  }

  /** Runs the filters on the job as it would be after the changes. */
  async #review(
    id: number,
    applies: (job: Job) => boolean,
    changes: Given = {},
    editTasks: TaskEdit = unchanged,
    removedTasks: readonly number[] = [],
  ): Promise<Review> {
    const proposal = (): { job: Job; definition: JobDefinition } | null => {
      const job = this.#parts.registry.peek(id);
      if (job?.type !== 'Batch' || !applies(job) || !this.#hasFilters(changes.template ?? job.settings.template))
        return null;
      return { job, definition: definitionWith(this.#parts.registry.get(id), changes, editTasks) };
    };
    await this.#parts.registry.preload(id);
    const seen = proposal();
    const removed = new Set(removedTasks);
    const kept = seen ? this.#parts.registry.get(id).tasks.filter(({ number }) => !removed.has(number)) : [];
    const acceptance = seen && (await runSubmissionFilters(this.#parts.filters, seen.job, seen.definition, kept));
    const confirm = (): void => {
      if (!isDeepStrictEqual(proposal()?.definition, seen?.definition))
        throw new Refusal('conflict', `Job ${id} changed while the submission filter looked at it. Try again.`);
      if (acceptance) this.#noteRemarks(this.#parts.registry.get(id), acceptance);
    };
    if (!seen || !acceptance?.rewrite) return { proposed: seen?.definition ?? null, rewrite: null, confirm };
    const rewrite = withStoredTasksFirst(seen.job, kept.length, seen.definition, acceptance.rewrite);
    return { proposed: seen.definition, rewrite, confirm };
  }
}
