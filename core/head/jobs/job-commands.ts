import type { JobDefinition } from '../../contract/api/jobs.ts';
import { changeableWhileRunning, jobProperties, type JobSettings } from '../../model/job-properties.ts';
import { hasEnded, type JobType } from '../../model/job-state.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Caller } from '../../model/roles.ts';
import type { TaskSettings } from '../../model/task-properties.ts';
import { withChanges } from '../../model/variables.ts';
import type { Journal } from '../services.ts';
import type { Admission } from './admission.ts';
import type { Endings } from './endings.ts';
import type { JobBook } from './job-book.ts';
import type { JobEdits } from './job-edits.ts';
import type { Job } from './job.ts';
import { planOf, type Queue } from './queue.ts';
import { settingsFrom } from './task.ts';
import {
  checkDependencies,
  checkHold,
  checkNotAdmin,
  checkRerunnable,
  checkRewrite,
  checkRunTimeChange,
  checkTasks,
  checkTasksFit,
  checkTaskTypes,
} from './validation.ts';

type Given = Partial<JobSettings>;

export type Creator = Pick<Caller, 'name' | 'task'>;

export interface CommandParts {
  book: JobBook;
  queue: Queue;
  edits: JobEdits;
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

  constructor(journal: Journal, parts: CommandParts) {
    this.#journal = journal;
    this.#parts = parts;
  }

  create(creator: Creator, { settings, tasks }: JobDefinition, submit: boolean, type: JobType = 'Batch'): Job {
    const taskSettings = tasks.map(settingsFrom);
    checkTasks(taskSettings, 1);
    checkHold(settings.holdUntil, this.#journal.now);
    const applicant = { id: 0, owner: creator.name, type, keepsOffHead: creator.task?.keepsOffHead ?? false };
    const terms = this.#parts.admission[submit ? 'admit' : 'draft'](applicant, settings, taskSettings);

    const job = this.#parts.edits.create(applicant, terms);
    this.#parts.edits.append(job, [...tasks, ...terms.chores]);
    if (submit) this.#parts.edits.enqueue(job, 'submit', creator.name);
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
    this.#parts.edits.append(job, tasks);
    return first;
  }

  /** `rewrite` is what a submission filter made of the job with these changes. */
  submit(job: Job, changes: Given, by: string, rewrite: JobDefinition | null = null): void {
    this.#parts.book.checkStep(job, 'submit', 'Configuring', 'submitted');
    checkHold(changes.holdUntil, this.#journal.now);
    this.#admit(job, merged(job, changes), rewrite, by);
    this.#parts.edits.enqueue(job, 'submit', by);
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
    this.#parts.edits.configure(job, terms, by);
    this.#parts.edits.append(job, terms.chores);
  }

  /** What already runs there runs on. */
  keepOffHead(job: Job, forNode: string): void {
    if (job.keepsOffHead) return;
    const { queue } = this.#parts;
    if (job.isActive) queue.check({ ...planOf(job), keepsOffHead: true });
    job.keepsOffHead = true;
    queue.offer(job);
    const message = `The job starts nothing more on the head node, since a task on ${forNode} has a say in what it runs`;
    this.#journal.emit('jobRemarked', { job, message });
  }

  reconfigure(job: Job, by: string): void {
    checkNotAdmin(job);
    this.#parts.book.checkStep(job, 'configure', 'Queued, Failed or Canceled', 'taken back to Configuring');
    if (job.state === 'Queued' && job.startTime !== null)
      throw new Refusal('conflict', `Job ${job.id} has started. Cancel it first.`);
    if (job.ending) this.#parts.edits.reopen(job);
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
    checkRerunnable(job);
    this.#admit(job, job.given, rewrite, by);
    this.#parts.edits.reopen(job);
    this.#parts.edits.enqueue(job, 'requeue', by);
  }

  #admit(job: Job, given: Given, rewrite: JobDefinition | null, by: string): void {
    const tasks = rewrite?.tasks.map(settingsFrom) ?? tasksOf(job);
    if (rewrite) checkRewrite(job, tasks);
    const terms = this.#parts.admission.admit(job, rewrite?.settings ?? given, tasks);
    this.#parts.edits.configure(job, terms, by);
    if (rewrite) this.#parts.edits.rewriteTasks(job, rewrite.tasks);
    this.#parts.edits.append(job, terms.chores);
  }
}
