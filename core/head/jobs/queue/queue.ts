/** This folder decides what the scheduler is asked for each job, what holds a job back, and why it waits. */
import { hasEnded } from '../../../model/job-state.ts';
import { jobsText } from '../../../model/wording.ts';
import type { JobRequest } from '../../../scheduler/types.ts';
import { demandOf } from '../state/demand.ts';
import { listHolds, type Hold } from '../state/holds.ts';
import type { Job } from '../state/job.ts';
import type { BaseParts } from './parts.ts';
import { proposalOf, requestFor } from './requests.ts';

export interface QueueParts extends BaseParts {
  queue: Queue;
}

/** Keeps the scheduler's list of jobs current. A job is on it from when nothing holds back its start until it ends. */
export class Queue {
  readonly #parts: BaseParts;
  readonly #requests = new Map<Job, JobRequest>();
  /** The functions that cancel the timers of `holdUntil`. */
  readonly #holdTimers = new Map<Job, () => void>();
  /** The jobs that have not started, by the id of each parent. A parent that has ended may yet be requeued. */
  readonly #children = new Map<number, Set<Job>>();
  readonly #parents = new Map<Job, number[]>();

  constructor(parts: BaseParts) {
    this.#parts = parts;
  }

  /** Undefined unless the scheduler has the job. */
  requestOf(job: Job): JobRequest | undefined {
    return this.#requests.get(job);
  }

  /** Builds the job's request, leaving out the nodes where it has failed and `alsoAvoided`. It ignores holds. */
  makeRequest(job: Job, alsoAvoided: string[] = []): JobRequest {
    const { prepFailedOn, unusableNodes } = job.allocation;
    return requestFor(this.#parts, proposalOf(job), [...prepFailedOn, ...unusableNodes, ...alsoAvoided]);
  }

  /** Adds the job to the scheduler, changes it there or takes it out. The dispatcher calls this for each stale request. */
  update(job: Job): void {
    this.#holdTimers.get(job)?.();
    this.#holdTimers.delete(job);
    this.#unlinkFromParents(job);
    if (job.state === 'Configuring' || hasEnded(job.state)) return this.withdraw(job);
    const blocks = job.startTime === null ? 'start' : 'tasks';
    this.#updateUserHold(job, blocks);
    this.#updateTimeHold(job, blocks);
    if (job.state === 'Queued' && job.startTime === null) this.#updateParentsHold(job);
    if (job.startHold) return this.withdraw(job);
    if (job.type === 'Admin') return;
    const request = this.makeRequest(
      job,
      listHolds(job.holds).flatMap(({ avoidedNodes = [] }) => avoidedNodes),
    );
    this.#requests.set(job, request);
    this.#parts.scheduler.setJob(request, demandOf(job, request));
  }

  /** Has the scheduler forget the job, and that it ever granted it anything. */
  withdraw(job: Job): void {
    if (this.#requests.delete(job)) this.#parts.scheduler.removeJob(job.id);
  }

  /** For a job that is requeued. Its children were free to start, and those that have not must wait for it again. */
  reviewChildrenOf(job: Job): void {
    for (const child of this.waitingChildrenOf(job)) child.markRequestStale();
  }

  waitingChildrenOf({ id }: Job): Job[] {
    const children = [...(this.#children.get(id) ?? [])];
    return children.filter(
      ({ state, startTime, settings }) =>
        state === 'Queued' && startTime === null && settings.parentJobIds.includes(id),
    );
  }

  /** The job's place among those that wait to start, from 1. */
  positionOf({ settings: { priority }, owner, order }: Job): number {
    const { scheduler } = this.#parts;
    const rank = scheduler.rankOf(owner);
    let position = 1;
    for (const [{ state }, other] of this.#requests) {
      const lead = other.priority - priority || rank - scheduler.rankOf(other.owner) || order - other.order;
      if (state === 'Queued' && lead > 0) position++;
    }
    return position;
  }

  #updateUserHold(job: Job, blocks: Hold['blocks']): void {
    if (!job.hold) return job.setHold('user', null);
    const { by, message } = job.hold;
    job.setHold('user', {
      blocks,
      reason: `It is held by ${by}, and starts no task until it is released.${message && ` ${message}`}`,
    });
  }

  #updateTimeHold(job: Job, blocks: Hold['blocks']): void {
    const { journal } = this.#parts;
    const { holdUntil } = job.settings;
    if (holdUntil === null || holdUntil <= journal.now) return job.setHold('holdUntil', null);
    job.setHold('holdUntil', { blocks, reason: `It is held until ${new Date(holdUntil).toUTCString()}.` });
    this.#holdTimers.set(
      job,
      journal.timers.at(holdUntil, () => job.markRequestStale()),
    );
  }

  #unlinkFromParents(job: Job): void {
    for (const id of this.#parents.get(job) ?? []) {
      const siblings = this.#children.get(id);
      if (siblings?.delete(job) && siblings.size === 0) this.#children.delete(id);
    }
    this.#parents.delete(job);
  }

  #updateParentsHold(job: Job): void {
    const { parentJobIds } = job.settings;
    if (parentJobIds.length > 0) this.#parents.set(job, parentJobIds);
    for (const id of parentJobIds) this.#children.set(id, (this.#children.get(id) ?? new Set<Job>()).add(job));
    const pending = parentJobIds.filter((id) => this.#parts.registry.live.has(id));
    if (pending.length === 0) return job.setHold('parents', null);
    const awaited = job.settings.runIfParentFails ? 'end' : 'finish';
    job.setHold('parents', { blocks: 'start', reason: `It waits for parent ${jobsText(pending)} to ${awaited}.` });
  }
}
