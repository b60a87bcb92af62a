import { isDeepStrictEqual } from 'node:util';
import type { JobDefinition } from '../../contract/api/jobs.ts';
import type { JobSettings } from '../../model/job-properties.ts';
import type { Journal, Services } from '../services.ts';
import { counter } from '../store/counter.ts';
import type { Applicant, Terms } from './admission.ts';
import type { JobBook } from './job-book.ts';
import { Job } from './job.ts';
import type { Subtasks } from './subtasks.ts';
import { settingsFrom, Task } from './task.ts';

/** The changes that job commands are made of. None refuses anything: the command has checked first. */
export class JobEdits {
  readonly #journal: Journal;
  readonly #book: JobBook;
  readonly #subtasks: Subtasks;
  readonly #nextJobId: () => number;
  readonly #nextTaskId: () => number;
  readonly #nextOrder: () => number;

  constructor(services: Services, book: JobBook, subtasks: Subtasks) {
    this.#journal = services.journal;
    this.#book = book;
    this.#subtasks = subtasks;
    this.#nextJobId = counter(services, 'job');
    this.#nextTaskId = counter(services, 'task');
    this.#nextOrder = counter(services, 'queue order');
  }

  create({ owner, type, keepsOffHead }: Applicant, terms: Terms): Job {
    const job = new Job(this.#nextJobId(), owner, type, this.#journal.now);
    job.keepsOffHead = keepsOffHead;
    job.pool = terms.pool;
    job.configure(terms.given, terms.inherited);
    this.#book.live.set(job.id, job);
    this.#journal.emit('jobCreated', { job });
    return job;
  }

  /** A filter's rewrite has all of the job's tasks, and perhaps more. */
  rewriteTasks(job: Job, rewritten: JobDefinition['tasks']): void {
    for (const [index, old] of job.tasks.entries()) {
      const given = rewritten[index];
      if (!given || isDeepStrictEqual(old.settings, settingsFrom(given))) continue;
      job.tasks[index] = old.redefined(given);
      this.#journal.emit('taskModified', { task: job.tasks[index] });
    }
    this.append(job, rewritten.slice(job.tasks.length));
  }

  configure(job: Job, { given, inherited, pool }: Terms, by: string): void {
    if (isDeepStrictEqual([given, inherited, pool], [job.given, job.inherited, job.pool])) return;
    const before = job.settings;
    job.pool = pool;
    job.configure(given, inherited);
    const changed = (Object.keys(before) as (keyof JobSettings)[]).filter(
      (name) => !isDeepStrictEqual(before[name], job.settings[name]),
    );
    this.#journal.emit('jobModified', { job, changed, by });
  }

  append(job: Job, given: JobDefinition['tasks']): void {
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
    if (job.isActive) this.#subtasks.enqueue(job, tasks);
    this.#journal.emit('tasksAdded', { job, tasks });
  }

  reopen(job: Job): void {
    Object.assign(job, {
      ending: null,
      errorMessage: '',
      startTime: null,
      runningSince: null,
      requeueCount: job.requeueCount + 1,
    });
    this.#subtasks.reviveAll(job);
  }

  enqueue(job: Job, step: 'submit' | 'requeue', by: string): void {
    job.submitTime = this.#journal.now;
    // A requeued job has had its turn in the queue, so it goes to the front of its priority.
    job.order = step === 'requeue' ? -this.#nextOrder() : this.#nextOrder();
    this.#subtasks.rebuildBacklog(job);
    this.#book.move(job, step, by);
  }
}
