import { isDeepStrictEqual } from 'node:util';
import type { JobDefinition } from '../../contract/api/jobs.ts';
import { changeableWhileRunning, jobProperties, type JobSettings } from '../../model/job-properties.ts';
import { hasEnded, type JobType } from '../../model/job-state.ts';
import { Refusal } from '../../model/refusal.ts';
import type { TaskSettings } from '../../model/task-properties.ts';
import { withChanges } from '../../model/variables.ts';
import type { Journal, Services } from '../services.ts';
import { counter } from '../store/counter.ts';
import type { Admission, Terms } from './admission.ts';
import type { Endings } from './endings.ts';
import type { JobBook } from './job-book.ts';
import { Job } from './job.ts';
import { planOf, type Queue } from './queue.ts';
import type { Subtasks } from './subtasks.ts';
import { settingsFrom, Task } from './task.ts';
import {
  checkDependencies,
  checkHold,
  checkNotAdmin,
  checkRewrite,
  checkRunTimeChange,
  checkTasks,
  checkTasksFit,
  checkTaskTypes,
} from './validation.ts';

type Given = Partial<JobSettings>;

export interface CommandParts {
  book: JobBook;
  queue: Queue;
  subtasks: Subtasks;
  endings: Endings;
  admission: Admission;
}

function tasksOf(job: Job): TaskSettings[] {
  return job.tasks.map((task) => task.settings);
}

export function merged(job: Job, changes: Given): Given {
  return withChanges(job.given, changes);
}

function withMessage(sentence: string, message: string): string {
  return message === '' ? sentence : `${sentence} ${message}`;
}

/** What users do to jobs. Each command checks everything first, so one that is refused has changed nothing. */
export class JobCommands {
  readonly #journal: Journal;
  readonly #parts: CommandParts;
  readonly #nextJobId: () => number;
  readonly #nextTaskId: () => number;
  readonly #nextOrder: () => number;

  constructor(services: Services, parts: CommandParts) {
    this.#journal = services.journal;
    this.#parts = parts;
    this.#nextJobId = counter(services, 'job');
    this.#nextTaskId = counter(services, 'task');
    this.#nextOrder = counter(services, 'queue order');
  }

  create(owner: string, { settings, tasks }: JobDefinition, submit: boolean, type: JobType = 'Batch'): Job {
    const taskSettings = tasks.map(settingsFrom);
    checkTasks(taskSettings, 1);
    checkHold(settings.holdUntil, this.#journal.now);
    const terms = this.#parts.admission[submit ? 'admit' : 'draft']({ id: 0, owner, type }, settings, taskSettings);

    const job = new Job(this.#nextJobId(), owner, type, this.#journal.now);
    job.pool = terms.pool;
    job.configure(terms.given, terms.inherited);
    this.#parts.book.live.set(job.id, job);
    this.#journal.emit('jobCreated', { job });
    this.#append(job, [...tasks, ...terms.chores]);
    if (submit) this.#enqueue(job, 'submit', owner);
    return job;
  }

  addTasks(job: Job, tasks: JobDefinition['tasks']): number {
    checkNotAdmin(job);
    if (job.state === 'Finished' || (job.ending && !hasEnded(job.state))) {
      throw new Refusal(
        'conflict',
        `Job ${job.id} is ${job.state} and takes no more tasks. Make a new job, or clone this one.`,
      );
    }
    const first = job.tasks.length + 1;
    const added = tasks.map(settingsFrom);
    checkTasks(added, first);
    const special = added.find(({ type }) => type !== 'Basic' && type !== 'ParametricSweep');
    if (special && job.state !== 'Configuring')
      throw new Refusal('conflict', `A ${special.type} task can be added only before its job is submitted.`, 'type');
    if (job.isActive) {
      const all = [...tasksOf(job), ...added];
      this.#parts.admission.checkAdded(job, added);
      checkTasksFit(job.settings, job.unit, added, first);
      checkTaskTypes(job.settings, all);
      if (added.some((task) => task.dependsOn.length > 0)) checkDependencies(all);
      this.#parts.queue.check(planOf(job, added));
    }
    this.#append(job, tasks);
    return first;
  }

  /** `rewrite` is what a submission filter made of the job with these changes. */
  submit(job: Job, changes: Given, by: string, rewrite: JobDefinition | null = null): void {
    this.#parts.book.checkStep(job, 'submit', 'Configuring', 'submitted');
    checkHold(changes.holdUntil, this.#journal.now);
    this.#admit(job, merged(job, changes), rewrite, by);
    this.#enqueue(job, 'submit', by);
  }

  modify(job: Job, changes: Given, by: string): void {
    if (job.state === 'Finished')
      throw new Refusal('conflict', `Job ${job.id} is Finished and cannot be changed. Clone it first.`);
    // A job that failed or was canceled is mended like a draft, and is checked when it is requeued.
    if (hasEnded(job.state)) checkNotAdmin(job);
    const isUnderWay = job.startTime !== null && !hasEnded(job.state);
    const changed = Object.keys(changes) as (keyof JobSettings)[];
    const fixed = changed.find((name) => !changeableWhileRunning.includes(name));
    if (fixed && isUnderWay) {
      throw new Refusal(
        'conflict',
        `${jobProperties[fixed].label} cannot change once job ${job.id} has started. Cancel it, change it and requeue it.`,
        fixed,
      );
    }
    const given = merged(job, changes);
    checkHold(changes.holdUntil, this.#journal.now);
    checkRunTimeChange(job, changes.runTime);
    const { admission } = this.#parts;
    const terms = isUnderWay
      ? admission.amend(job, given, changed)
      : admission[job.isActive ? 'admit' : 'draft'](job, given, tasksOf(job));
    if (isUnderWay && job.type === 'Batch' && changes.excludedNodes) admission.checkRunnable(job, terms, tasksOf(job));
    this.#configure(job, terms, by);
    this.#append(job, terms.chores);
  }

  reconfigure(job: Job, by: string): void {
    checkNotAdmin(job);
    this.#parts.book.checkStep(job, 'configure', 'Queued, Failed or Canceled', 'taken back to Configuring');
    if (job.state === 'Queued' && job.startTime !== null)
      throw new Refusal('conflict', `Job ${job.id} has started. Cancel it first.`);
    if (job.ending) this.#reopen(job);
    this.#parts.book.move(job, 'configure', by);
  }

  cancel(
    job: Job,
    { message, force, graceful }: { message: string; force: boolean; graceful: boolean },
    by: string,
  ): void {
    if (job.state !== 'Canceling')
      this.#parts.book.checkStep(job, 'cancel', 'Configuring, Queued or Running', 'canceled');
    this.#parts.endings.stop(job, {
      state: 'Canceled',
      message: withMessage(`Canceled by ${by}.`, message),
      by,
      force,
      graceful,
    });
  }

  finish(job: Job, { message, graceful }: { message: string; graceful: boolean }, by: string): void {
    this.#parts.book.checkStep(job, 'finish', 'Queued or Running', 'finished');
    this.#parts.endings.stop(job, {
      state: 'Finished',
      message: withMessage(`Finished by ${by}.`, message),
      by,
      graceful,
    });
  }

  /** For a job that has ended. */
  requeue(job: Job, by: string, rewrite: JobDefinition | null = null): void {
    checkNotAdmin(job);
    this.#parts.book.checkStep(job, 'requeue', 'Running, Failed or Canceled', 'requeued');
    this.#admit(job, job.given, rewrite, by);
    this.#reopen(job);
    this.#enqueue(job, 'requeue', by);
  }

  #admit(job: Job, given: Given, rewrite: JobDefinition | null, by: string): void {
    const tasks = rewrite?.tasks.map(settingsFrom) ?? tasksOf(job);
    if (rewrite) checkRewrite(job, tasks);
    const terms = this.#parts.admission.admit(job, rewrite?.settings ?? given, tasks);
    this.#configure(job, terms, by);
    for (const [index, old] of job.tasks.entries()) {
      const rewritten = rewrite?.tasks[index];
      if (!rewritten || isDeepStrictEqual(old.settings, tasks[index])) continue;
      job.tasks[index] = old.redefined(rewritten);
      this.#journal.emit('taskModified', { task: job.tasks[index] });
    }
    this.#append(job, [...(rewrite?.tasks.slice(job.tasks.length) ?? []), ...terms.chores]);
  }

  #configure(job: Job, { given, inherited, pool }: Terms, by: string): void {
    if (isDeepStrictEqual([given, inherited, pool], [job.given, job.inherited, job.pool])) return;
    const before = job.settings;
    job.pool = pool;
    job.configure(given, inherited);
    const changed = (Object.keys(before) as (keyof JobSettings)[]).filter(
      (name) => !isDeepStrictEqual(before[name], job.settings[name]),
    );
    this.#journal.emit('jobModified', { job, changed, by });
  }

  #append(job: Job, given: JobDefinition['tasks']): void {
    if (given.length === 0) return;
    const tasks = given.map(
      (settings, index) => new Task(this.#nextTaskId(), job, job.tasks.length + index + 1, settings),
    );
    for (const task of tasks) {
      job.add(task);
      if (!task.openEnded) task.recount(null, 'Queued', task.length);
      if (!job.ending) continue;
      task.setRest('Skipped');
      task.facts.message = 'It was added after its job had ended. Requeue the job to run it.';
    }
    if (job.isActive) this.#parts.subtasks.enqueue(job, tasks);
    this.#journal.emit('tasksAdded', { job, tasks });
  }

  #reopen(job: Job): void {
    Object.assign(job, {
      ending: null,
      errorMessage: '',
      startTime: null,
      runningSince: null,
      requeueCount: job.requeueCount + 1,
    });
    for (const task of job.tasks) this.#parts.subtasks.revive(task, false);
  }

  #enqueue(job: Job, step: 'submit' | 'requeue', by: string): void {
    job.submitTime = this.#journal.now;
    // A requeued job has had its turn in the queue, so it goes to the front of its priority.
    job.order = step === 'requeue' ? -this.#nextOrder() : this.#nextOrder();
    this.#parts.subtasks.rebuildBacklog(job);
    this.#parts.book.move(job, step, by);
  }
}
