import { writeFilterFile } from '../policy/filter-file.ts';
import { messageOf } from '../../../model/refusal.ts';
import type { Unit } from '../../../scheduler/types.ts';
import type { FilterResult } from '../policy/filter-runner.ts';
import type { Job } from '../state/job.ts';
import type { JobParts } from './parts.ts';

/** Units that the scheduler has granted to a job, and that the job does not get until the filters agree. */
interface PendingGrant {
  job: Job;
  /** The job as it was at the grant. A change of either makes the filters' answer worthless. */
  seen: Pick<Job, 'state' | 'given'>;
  units: Unit[];
  backfill: boolean;
  cancelRetry?: () => void;
}

type Answer = Pick<FilterResult, 'exitCode' | 'failure' | 'remark'>;

const exitCodes = { start: 0, blockQueue: 1, keepResources: 2, hold: 3, fail: 4 };

/**
 * Passes the scheduler's grants through the activation filters. They are asked about one job at a time, in the order
 * of the grants, which a filter that counts licences relies on. A restarted head asks again.
 */
export class Activation {
  readonly #parts: JobParts;
  readonly #pending = new Map<Job, PendingGrant>();
  /** The pending grants that have no answer yet, in order. */
  readonly #unanswered = new Set<PendingGrant>();
  readonly #lastReasons = new WeakMap<Job, string>();
  #isAsking = false;
  /** The grant at which a filter has stopped the whole queue. */
  #blocker: PendingGrant | null = null;

  constructor(parts: JobParts) {
    this.#parts = parts;
  }

  /** Gives the units to the job, at once if no filter has a say. */
  grant(job: Job, units: Unit[], backfill: boolean): void {
    const pending = this.#pending.get(job);
    const waitsItsTurn = job.state === 'Queued' && (this.#unanswered.size > 0 || this.#blocker !== null);
    if (pending) pending.units = [...pending.units, ...units];
    else if (!waitsItsTurn && this.#programsOf(job).length === 0) this.#parts.allocator.grant(job, units, backfill);
    else {
      const grant = { job, seen: { state: job.state, given: job.given }, units, backfill };
      this.#pending.set(job, grant);
      this.#unanswered.add(grant);
      this.#holdUntilAsked(job);
      this.#askNext();
    }
  }

  /** For units that are preempted. Gives up those that the job has not been given yet, and returns the others. */
  giveUpUnused(job: Job, units: Unit[]): Unit[] {
    const unused = new Set(this.#pending.get(job)?.units);
    const held = units.filter((unit) => !unused.has(unit));
    if (held.length < units.length) this.#drop(job);
    return held;
  }

  /** Drops the job's pending grant if it is held or its state has changed since, and asks again if its settings have. */
  reviewJob(job: Job): void {
    const { state, given } = this.#pending.get(job)?.seen ?? job;
    if (state !== job.state || job.hold || job.startHold) this.#drop(job);
    else if (given !== job.given && state === 'Queued') this.#retry(job);
  }

  /** Call when a template or a cluster parameter has changed. */
  retryAll(): void {
    for (const job of Array.from(this.#pending.keys())) this.#retry(job);
  }

  #programsOf(job: Job): string[] {
    return this.#parts.filters.programs('Activation', job.settings.template);
  }

  #holdUntilAsked(job: Job): void {
    const reason = this.#blocker
      ? `The activation filter has stopped the queue at job ${this.#blocker.job.id}.`
      : (this.#lastReasons.get(job) ?? 'It waits for the activation filter.');
    job.setHold('activation', { reason });
  }

  #askNext(): void {
    const [next] = this.#unanswered;
    if (!next || this.#isAsking || this.#blocker) return;
    const count = next.units.length;
    this.#isAsking = true;
    void this.#ask(next, count)
      .catch((error: unknown): Answer => ({ exitCode: null, failure: messageOf(error), remark: '' }))
      .then((answer) =>
        this.#parts.journal.post(() => {
          this.reviewJob(next.job);
          if (this.#unanswered.delete(next)) this.#follow(next, count, answer);
          this.#isAsking = false;
          this.#askNext();
        }),
      );
  }

  async #ask({ job, backfill }: PendingGrant, count: number): Promise<Answer> {
    const { journal, queue, filters } = this.#parts;
    for (const program of this.#programsOf(job)) {
      const { id, owner, state, pool, createTime, submitTime, requeueCount, tasks } = job;
      const words = [journal.sequence, queue.positionOf(job), backfill, count].map(String);
      const xml = await writeFilterFile(
        { settings: { ...job.given, ...job.inherited }, tasks: tasks.map((task) => task.given) },
        { id, owner, state, pool, createTime, submitTime, requeueCount, tasks },
      );
      const answer = await filters.run('Activation', program, xml, words);
      if (answer.exitCode !== exitCodes.start) return answer;
    }
    return { exitCode: exitCodes.start, failure: '', remark: '' };
  }

  #follow(grant: PendingGrant, count: number, { exitCode, failure, remark }: Answer): void {
    const { journal, settings, endings } = this.#parts;
    const { ActivationFilterInterval: interval, DefaultHoldDuration: hold } = settings.parameters;
    const defer = (what: string, seconds: number, units: 'kept' | 'freed'): void =>
      this.#defer(grant, `The activation filter ${what}${remark}`, seconds, units);
    if (exitCode === exitCodes.start) return this.#admit(grant, count);
    if (grant.job.state === 'Running') return defer('does not let it grow.', interval, 'freed');
    switch (exitCode) {
      case exitCodes.blockQueue:
        this.#blocker = grant;
        for (const behind of this.#unanswered) this.#holdUntilAsked(behind.job);
        return defer('holds it, and the queue behind it.', interval, 'kept');
      case exitCodes.keepResources:
        return defer('holds it, and its resources are kept.', interval, 'kept');
      case exitCodes.hold:
        return defer(`holds it until ${new Date(journal.now + hold * 1000).toUTCString()}.`, hold, 'freed');
      case exitCodes.fail:
        return endings.begin(grant.job, { state: 'Failed', message: `The activation filter failed the job.${remark}` });
      default:
        return defer(`did not let it start. ${failure}`, interval, 'freed');
    }
  }

  /** Units that were granted while the filter ran go back to the scheduler, to be asked about in their turn. */
  #admit(grant: PendingGrant, count: number): void {
    const { job, units, backfill } = grant;
    const allowed = units.slice(0, count);
    if (!allowed.every(({ node }) => this.#parts.nodes.find(node)?.isInService)) return this.#retry(job);
    grant.units = units.slice(count);
    this.#lastReasons.delete(job);
    this.#drop(job);
    this.#parts.allocator.grant(job, allowed, backfill);
  }

  #defer(grant: PendingGrant, reason: string, seconds: number, units: 'kept' | 'freed'): void {
    const { job } = grant;
    job.setHold('activation', { reason, blocks: units === 'freed' ? 'growth' : undefined });
    if (units === 'freed') this.#release(grant);
    if (this.#lastReasons.get(job) !== reason) job.note(reason);
    this.#lastReasons.set(job, reason);
    grant.cancelRetry = this.#parts.journal.timers.after(seconds * 1000, () => this.#retry(job));
  }

  #release(grant: PendingGrant): void {
    this.#parts.scheduler.release(grant.job.id, grant.units.splice(0));
    grant.job.markDirty();
  }

  /** The job keeps its place in the queue, so the scheduler grants it units again unless a better claim has come. */
  #retry(job: Job): void {
    const grant = this.#pending.get(job);
    if (!grant) return;
    const dropped = grant === this.#blocker ? [grant, ...this.#unanswered] : [grant];
    this.#drop(job);
    for (const each of dropped.filter(({ job: { state } }) => state === 'Queued')) {
      this.#parts.queue.withdraw(each.job);
      each.job.markRequestStale();
    }
  }

  #drop(job: Job): void {
    const grant = this.#pending.get(job);
    if (!grant) return;
    this.#pending.delete(job);
    this.#unanswered.delete(grant);
    grant.cancelRetry?.();
    job.setHold('activation', null);
    this.#release(grant);
    if (this.#blocker !== grant) return;
    this.#blocker = null;
    // The grants behind the blocker are dropped too, so that its job is asked about first again.
    for (const behind of this.#unanswered) this.#drop(behind.job);
  }
}
