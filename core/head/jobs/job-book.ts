import { hasEnded, nextJobState, type JobStep } from '../../model/job-state.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Journal, Services } from '../services.ts';
import { JobLoader } from './job-loader.ts';
import { JobWriter } from './job-writer.ts';
import type { Job } from './job.ts';

export function noSuchJob(id: number): Refusal {
  return new Refusal('not-found', `There is no job ${id}. List the jobs with "job list /all".`);
}

export function noSuchTask(jobId: number, number: number): Refusal {
  return new Refusal('not-found', `Job ${jobId} has no task ${number}. List its tasks with "job listtasks ${jobId}".`);
}

/** The jobs that have not ended live in memory. The others are read when they are asked for. */
export class JobBook {
  readonly live: Map<number, Job>;
  /** Jobs that the dispatcher must look at before this transaction ends. */
  readonly unsettled = new Set<Job>();
  readonly #journal: Journal;
  readonly #loader: JobLoader;
  readonly #writer: JobWriter;

  constructor(services: Services) {
    this.#journal = services.journal;
    this.#writer = new JobWriter(services);
    this.#loader = new JobLoader(services.store.cluster);
    this.live = new Map(this.#loader.unended().map((job) => [job.id, job]));
  }

  /** The store, with everything that this transaction has changed so far. */
  get stored(): JobLoader {
    this.#writer.flush();
    return this.#loader;
  }

  get(id: number): Job {
    const job = this.live.get(id) ?? this.stored.ended(id);
    if (!job) throw noSuchJob(id);
    return job;
  }

  /** Cheap for any job, but an ended one comes without its tasks. */
  peek(id: number): Job | undefined {
    return this.live.get(id) ?? this.stored.withoutTasks(id);
  }

  /** Throws unless the job can take the step. `done` completes "only a job that is ... can be". */
  checkStep(job: Job, step: JobStep, allowed: string, done: string): void {
    if (nextJobState(job.state, step) === null) {
      throw new Refusal('conflict', `Job ${job.id} is ${job.state}. Only a job that is ${allowed} can be ${done}.`);
    }
  }

  move(job: Job, step: JobStep, by: string | null = null): void {
    const from = job.state;
    const to = nextJobState(from, step);
    if (to === null) throw new Error(`Job ${job.id} cannot take the step ${JSON.stringify(step)} while ${from}.`);
    job.state = to;
    // The clock may have been set back while the job lived.
    job.endTime = hasEnded(to) ? Math.max(this.#journal.now, job.startTime ?? job.submitTime ?? 0) : null;
    if (hasEnded(to)) this.live.delete(job.id);
    else this.live.set(job.id, job);
    this.unsettled.add(job);
    this.#journal.emit('jobStateChanged', { job, from, by });
  }
}
