import { writeJobXml } from '../../formats/job-xml/write.ts';
import { messageOf } from '../../model/refusal.ts';
import type { Scheduler } from '../../scheduler/scheduler.ts';
import type { Unit } from '../../scheduler/types.ts';
import type { Endings } from '../jobs/endings.ts';
import type { Grants } from '../jobs/grants.ts';
import type { JobBook } from '../jobs/job-book.ts';
import type { Job } from '../jobs/job.ts';
import type { Queue } from '../jobs/queue.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Services } from '../services.ts';
import type { FilterRunner, Verdict } from './filter-runner.ts';

export interface ActivationParts {
  book: JobBook;
  scheduler: Scheduler;
  nodes: Nodes;
  queue: Queue;
  grants: Grants;
  endings: Endings;
}

/** Units that the scheduler counts as the job's, and that the job has not been given. */
interface Case {
  job: Job;
  units: Unit[];
  backfill: boolean;
  cancelRetry?: () => void;
}

type Answer = Pick<Verdict, 'exitCode' | 'failure' | 'remark'>;

const exitCodes = { start: 0, blockQueue: 1, keepResources: 2, hold: 3, fail: 4 };

/**
 * Stands between the scheduler's grants and the jobs. Filters are asked about one job at a time, in
 * the order of the grants, as one that counts licences needs. A restarted head simply asks again.
 */
export class Activation {
  readonly #services: Services;
  readonly #filters: FilterRunner;
  readonly #parts: ActivationParts;
  readonly #cases = new Map<Job, Case>();
  /** The cases that have no answer yet. */
  readonly #line = new Set<Case>();
  readonly #lastRemarks = new WeakMap<Job, string>();
  #asking = false;
  #blocker: Case | null = null;

  constructor(services: Services, filters: FilterRunner, parts: ActivationParts) {
    this.#services = services;
    this.#filters = filters;
    this.#parts = parts;
    const { journal } = services;
    journal.on('jobStateChanged', ({ job }) => this.#drop(job));
    journal.on('jobModified', ({ job }) => job.state === 'Queued' && this.#retry(job));
    for (const event of ['parametersChanged', 'templateChanged'] as const)
      journal.on(event, () => [...this.#cases.keys()].forEach((job) => this.#retry(job)));
  }

  grant(job: Job, units: Unit[], backfill: boolean): void {
    const open = this.#cases.get(job);
    const waitsItsTurn = job.state === 'Queued' && (this.#line.size > 0 || this.#blocker !== null);
    if (open) open.units = [...open.units, ...units];
    else if (!waitsItsTurn && this.#programsOf(job).length === 0) this.#parts.grants.grant(job, units, backfill);
    else {
      const opened = { job, units, backfill };
      this.#cases.set(job, opened);
      this.#line.add(opened);
      this.#detainInLine(job);
      this.#askNext();
    }
  }

  /** For units that are preempted. Gives up those that were only kept for the job, and returns the others. */
  surrender(job: Job, units: Unit[]): Unit[] {
    const kept = new Set(this.#cases.get(job)?.units);
    const held = units.filter((unit) => !kept.has(unit));
    if (held.length < units.length) this.#drop(job);
    return held;
  }

  #programsOf(job: Job): string[] {
    return this.#filters.programs('Activation', job.settings.template);
  }

  #detainInLine(job: Job): void {
    const reason = this.#blocker
      ? `The activation filter has stopped the queue at job ${this.#blocker.job.id}.`
      : (this.#lastRemarks.get(job) ?? 'It waits for the activation filter.');
    job.detention = { reason, barsGrants: false };
  }

  #askNext(): void {
    const [next] = this.#line;
    if (!next || this.#asking || this.#blocker) return;
    const { journal } = this.#services;
    const count = next.units.length;
    this.#asking = true;
    void this.#ask(next, count)
      .catch((error: unknown): Answer => ({ exitCode: null, failure: messageOf(error), remark: '' }))
      .then((answer) =>
        journal.post(() => {
          if (this.#line.delete(next)) this.#follow(next, count, answer);
          this.#asking = false;
          this.#askNext();
        }),
      );
  }

  async #ask({ job, backfill }: Case, count: number): Promise<Answer> {
    for (const program of this.#programsOf(job)) {
      const xml = writeJobXml(
        { settings: { ...job.given, ...job.inherited }, tasks: job.tasks.map((task) => task.given) },
        { Id: String(job.id), Owner: job.owner, UserName: job.owner, State: job.state, Pool: job.pool },
      );
      const facts = [this.#services.journal.sequence, this.#parts.queue.positionOf(job), backfill, count];
      const answer = await this.#filters.run('Activation', program, xml, facts.map(String));
      if (answer.exitCode !== exitCodes.start) return answer;
    }
    return { exitCode: exitCodes.start, failure: '', remark: '' };
  }

  #follow(open: Case, count: number, { exitCode, failure, remark }: Answer): void {
    const { job } = open;
    const { ActivationFilterInterval: interval, DefaultHoldDuration: hold } = this.#services.settings.parameters;
    if (exitCode === exitCodes.start) return this.#admit(open, count);
    if (job.state === 'Running')
      return this.#defer(open, `The activation filter does not let it grow.${remark}`, interval, true);
    switch (exitCode) {
      case exitCodes.blockQueue:
        this.#blocker = open;
        for (const behind of this.#line) this.#detainInLine(behind.job);
        return this.#defer(open, `The activation filter holds it, and the queue behind it.${remark}`, interval, false);
      case exitCodes.keepResources:
        return this.#defer(
          open,
          `The activation filter holds it, and its resources are kept.${remark}`,
          interval,
          false,
        );
      case exitCodes.hold: {
        const until = new Date(this.#services.journal.now + hold * 1000).toUTCString();
        return this.#defer(open, `The activation filter holds it until ${until}.${remark}`, hold, true);
      }
      case exitCodes.fail:
        return this.#parts.endings.stop(job, {
          state: 'Failed',
          message: `The activation filter failed the job.${remark}`,
        });
      default:
        return this.#defer(open, `The activation filter did not let it start. ${failure}${remark}`, interval, true);
    }
  }

  /** Units that came while the filter ran go back, to be asked about in their turn. */
  #admit(open: Case, count: number): void {
    const { job, units, backfill } = open;
    const allowed = units.slice(0, count);
    if (!allowed.every(({ node }) => this.#parts.nodes.find(node)?.isInService)) return this.#retry(job);
    open.units = units.slice(count);
    this.#lastRemarks.delete(job);
    this.#drop(job);
    this.#parts.grants.grant(job, allowed, backfill);
  }

  #defer(open: Case, reason: string, seconds: number, barsGrants: boolean): void {
    const { job } = open;
    const { journal } = this.#services;
    job.detention = { reason, barsGrants };
    if (barsGrants) this.#release(open);
    if (this.#lastRemarks.get(job) !== reason) journal.emit('jobRemarked', { job, message: reason });
    this.#lastRemarks.set(job, reason);
    open.cancelRetry = journal.after(seconds * 1000, () => this.#retry(job));
  }

  #release(open: Case): void {
    this.#parts.scheduler.release(open.job.id, open.units);
    this.#parts.book.unsettled.add(open.job);
    open.units = [];
  }

  /** The job keeps its place in the queue, so the scheduler grants it units again unless a better claim has come. */
  #retry(job: Job): void {
    const open = this.#cases.get(job);
    if (!open) return;
    const dropped = open === this.#blocker ? [open, ...this.#line] : [open];
    this.#drop(job);
    for (const each of dropped) if (each.job.state === 'Queued') this.#parts.queue.offerAfresh(each.job);
  }

  #drop(job: Job): void {
    const open = this.#cases.get(job);
    if (!open) return;
    this.#cases.delete(job);
    this.#line.delete(open);
    open.cancelRetry?.();
    job.detention = null;
    this.#release(open);
    if (this.#blocker !== open) return;
    this.#blocker = null;
    // Those behind it line up again, so that it is asked about first.
    for (const behind of this.#line) this.#drop(behind.job);
  }
}
