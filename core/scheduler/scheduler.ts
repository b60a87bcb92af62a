/**
 * The scheduler decides which job gets which units, with no I/O and no clock. `state/` holds the jobs, nodes and queue,
 * `placement/` finds nodes for a job, `pass/` grants, reserves and preempts, and `reasons/` explains why a job waits.
 */
import { Pass } from './pass/pass.ts';
import { unitsToYield } from './pass/yielding.ts';
import { outlasts, Shape, constraintsOf, timingOf } from './placement/shape.ts';
import { estimateStart } from './reasons/expected-start.ts';
import { whyNever, whyNeverWithin, whyWaiting } from './reasons/explain.ts';
import type { WaitReason } from './reasons/reason.ts';
import { ageJobs } from './state/aging.ts';
import { Job } from './state/job.ts';
import { SchedulerState, unitsOf } from './state/state.ts';
import type { Decision, Demand, JobRequest, NodeOffer, Policy, RunTimes, Unit, Usage } from './types.ts';
import { nodesFor, unmetDemand, type Supply } from './unmet-demand.ts';

export type { Supply, WaitReason };

const agingIntervalMs = 1000;

/**
 * Grants units to jobs. The caller tells it what changed and what time it is. Calls about an unknown job or node are
 * ignored, since late messages are normal.
 */
export class Scheduler {
  readonly #state: SchedulerState;
  #lastPass: Pass | null = null;
  #lastPassAt: number = 0;
  #agedAt: number = -Infinity;
  #yieldVersion: number = 0;
  /** Whether a change since the last pass may affect which job outranks which. */
  #precedenceChanged: boolean = false;

  constructor(policy: Policy) {
    this.#state = new SchedulerState(policy);
  }

  /** Increases in each pass after which `mustYield` may have become true for some job. */
  get yieldVersion(): number {
    return this.#yieldVersion;
  }

  setPolicy(policy: Policy): void {
    this.#state.setPolicy(policy);
    this.#precedenceChanged = true;
  }

  /** The scheduler asks when it needs to know, so a job that waits gains from the runs that end meanwhile. */
  setRunTimes(runTimes: RunTimes): void {
    this.#state.runTimes = runTimes;
  }

  /**
   * Adds or changes a node. If its hardware shrinks below what jobs hold, it gets no grants until they release enough.
   */
  setNode(offer: NodeOffer): void {
    const state = this.#state;
    this.#noteEndTimeOf(offer);
    for (const job of state.nodes.set(offer).unitsByJob.keys()) state.change(job);
    state.dirty = this.#precedenceChanged = true;
  }

  removeNode(name: string): void {
    const state = this.#state;
    const node = state.nodes.named.get(name);
    if (!node) return;
    for (const [job, units] of node.unitsByJob) state.release(job, [...units]);
    state.nodes.remove(node);
    state.dirty = this.#precedenceChanged = true;
  }

  /** Adds or changes a job. A changed job keeps its units. */
  setJob(request: JobRequest, demand: Demand): void {
    const state = this.#state;
    const job = state.jobs.get(request.id) ?? this.#newJob(request, demand);
    if (state.jobs.has(request.id)) this.#precedenceChanged = true;
    else state.owners.addJob(job);
    job.hasBacklog = demand.hasBacklog ?? false;
    state.jobs.set(request.id, job);
    state.change(job, () => Object.assign(job, { request, min: demand.min, max: demand.max }));
    if (!job.nodes) return;
    for (const node of job.nodes) {
      node.clearCache();
      state.nodes.freed(node);
    }
    for (const reservation of this.#lastPass?.reservations ?? []) reservation.invalidate();
  }

  setDemand(jobId: number, { min, max, hasBacklog = false }: Demand): void {
    const state = this.#state;
    const job = state.jobs.get(jobId);
    if (!job) return;
    const wantedMore = state.unitsWanted(job) > 0;
    job.max = max;
    job.hasBacklog = hasBacklog;
    if (min !== job.min || wantedMore !== state.unitsWanted(job) > 0) state.change(job, () => (job.min = min));
  }

  /** Releases whatever the job still holds. */
  removeJob(jobId: number): void {
    const job = this.#state.jobs.get(jobId);
    if (!job) return;
    if (job.nodes) this.#state.release(job, unitsOf(job));
    this.#state.change(job, () => this.#state.jobs.delete(jobId));
    this.#state.owners.removeJob(job);
  }

  /** After a restart of the head, gives a started job the units that it had. Call `setNode` for their nodes first. */
  restore(jobId: number, units: Unit[], startedAt: number): void {
    const job = this.#state.jobs.get(jobId);
    if (!job) return;
    job.hadFirstGrant = this.#precedenceChanged = this.#state.isJustRestored = true;
    this.#state.allocate(job, units, startedAt);
  }

  /** After a restart of the head, gives an owner the use that `takeChangedUsage` last returned for them. */
  restoreUsage(owner: string, usage: Usage): void {
    this.#state.owners.restore(owner, usage);
  }

  takeChangedUsage(): [owner: string, Usage][] {
    const { unsaved } = this.#state.owners;
    if (unsaved.size === 0) return [];
    const changed = [...unsaved].map(({ name, usage }): [string, Usage] => [name, usage]);
    unsaved.clear();
    return changed;
  }

  /** The cores that the owner holds, and the decayed core time by which fair share ranks them. */
  usageOf(name: string, now: number): { heldCores: number; recentCoreMs: number } {
    const { owners } = this.#state;
    const owner = owners.named.get(name);
    return { heldCores: owner?.heldCores ?? 0, recentCoreMs: owner ? owners.coreMsOf(owner, now) : 0 };
  }

  /** The owner's place in fair share. Within a priority, the lower goes first. */
  rankOf(owner: string): number {
    return this.#state.owners.named.get(owner)?.rank ?? 0;
  }

  /** Call this when the system clock is stepped, so that run times and owners' use count only time that has passed. */
  shiftStartTimes(byMs: number): void {
    const state = this.#state;
    state.owners.shiftTimes(byMs);
    for (const job of state.jobs.values()) {
      job.startedAt += byMs;
      if (job.agingSince !== null) job.agingSince += byMs;
      if (job.passableUntil !== null) job.passableUntil += byMs;
    }
    for (const node of state.nodes.all) node.clearCache();
    for (const reservation of this.#lastPass?.reservations ?? []) reservation.invalidate();
    state.dirty = true;
  }

  release(jobId: number, units: readonly Unit[]): void {
    const job = this.#state.jobs.get(jobId);
    if (job) this.#state.release(job, units);
  }

  /**
   * Runs a scheduling pass and returns its decisions, which the scheduler has already applied to its own state. Call it
   * every few seconds too, since time alone can change the outcome. It costs nothing when idle.
   */
  pass(now: number): Decision[] {
    const state = this.#state;
    state.owners.settle(now);
    // Use grows with time alone, and with it the claims of waiting jobs on running ones.
    if (state.rerankOwners(now) && this.#lastPass?.claims.length) state.dirty = true;
    if (state.owners.active.size > 1 && Math.abs(now - this.#agedAt) >= agingIntervalMs) {
      ageJobs(state, now);
      this.#agedAt = now;
    }
    if (!state.dirty && now < (this.#lastPass?.staleAt ?? Infinity)) return [];
    const pass = new Pass(state, now, this.#lastPass);
    pass.run();
    state.owners.settle(now);
    if (this.#mayCauseNewYields(pass)) this.#yieldVersion++;
    state.dirty = this.#precedenceChanged = false;
    this.#lastPass = pass;
    this.#lastPassAt = now;
    return pass.result.decisions;
  }

  /** Whether the job must release its unit on the node when the task there ends. */
  mustYield(jobId: number, nodeName: string): boolean {
    return this.unitsToYield(jobId, nodeName) > 0;
  }

  /** The most units on the node that the job must release as its tasks end, to another job or for its owner's limit. */
  unitsToYield(jobId: number, nodeName: string): number {
    const state = this.#state;
    const holder = state.jobs.get(jobId);
    const pass = this.#lastPass;
    if (!holder || !pass || (pass.claims.length === 0 && holder.owner.maxCores === Infinity)) return 0;
    const node = state.nodes.named.get(nodeName);
    return node?.unitsByJob.has(holder) ? unitsToYield(state, pass, holder, node, this.#lastPassAt) : 0;
  }

  /** Whether the job reserves memory on a node that has too little, as after a task with a higher limit has joined it. */
  overbooksMemory(jobId: number, nodeName: string): boolean {
    if (!this.#state.jobs.get(jobId)?.request.estimatedProcessMemory) return false;
    return (this.#state.nodes.named.get(nodeName)?.free.memoryMb ?? 0) < 0;
  }

  /** Why the job waits; null if it has all that it asks for. */
  why(jobId: number, now: number): WaitReason | null {
    const job = this.#state.jobs.get(jobId);
    return job ? whyWaiting(this.#state, this.#lastPass, job, now) : null;
  }

  /** A guess of when a job that waits for busy nodes will start; null if no run times are known. It reads the queue. */
  estimateStart(jobId: number, now: number): number | null {
    const job = this.#state.jobs.get(jobId);
    return job ? estimateStart(this.#state, job, now) : null;
  }

  /** Why the job could not start even if every known node, available or not, were empty; null if it could. */
  neverFits(request: JobRequest, min: number): WaitReason | null {
    return whyNever(this.#state, this.#newJob(request, { min, max: min }));
  }

  /** Why the job could not start on that many cores, even on an empty cluster. Null if it could. */
  neverFitsWithin(cores: number, request: JobRequest, min: number): WaitReason | null {
    return whyNeverWithin(cores, this.#state, this.#newJob(request, { min, max: min }));
  }

  /** Whether a task of the job that started now could still run when the node leaves. */
  wouldOutlast(jobId: number, nodeName: string, now: number): boolean {
    const job = this.#state.jobs.get(jobId);
    const node = this.#state.nodes.named.get(nodeName);
    return job !== undefined && node !== undefined && outlasts(timingOf(job), node.offer, now);
  }

  /** How many new nodes like the offer would give the job `min` units; Infinity if no number would. */
  nodesFor(request: JobRequest, min: number, offer: NodeOffer, now: number): number {
    const shape = new Shape(constraintsOf(this.#newJob(request, { min, max: min }), true));
    return nodesFor({ shape, need: min }, offer, now);
  }

  /** For each supply, the sizes of the allocations that the waiting jobs could use. Call it after a pass. */
  unmetDemand(supplies: Supply[], now: number): number[][] {
    for (const { offer } of supplies) this.#noteEndTimeOf(offer);
    return unmetDemand(this.#state, supplies, now);
  }

  poolUsage(): { pool: string; guaranteedCores: number; heldCores: number }[] {
    const state = this.#state;
    return [...state.pools.values()]
      .filter(({ name, heldCores }) => heldCores > 0 || Object.hasOwn(state.policy.poolWeights, name))
      .map((pool) => ({ pool: pool.name, guaranteedCores: state.guarantee(pool), heldCores: pool.heldCores }));
  }

  #newJob(request: JobRequest, demand: Demand): Job {
    return new Job(request, demand, this.#state.owners.get(request.owner));
  }

  #noteEndTimeOf({ endsAt }: NodeOffer): void {
    const state = this.#state;
    if (endsAt === null || state.nodes.timed) return;
    state.nodes.timed = true;
    for (const job of state.jobs.values()) state.change(job);
  }

  #mayCauseNewYields({ claims, result }: Pass): boolean {
    const { balanced, policy, owners, yieldsForFairShare } = this.#state;
    if (result.awaitingLimit.size > 0) return true;
    if (this.#precedenceChanged && [...owners.active].some(({ headroom }) => headroom < 0)) return true;
    if (claims.length === 0) return false;
    if (yieldsForFairShare && owners.active.size > 1) return true;
    if (this.#precedenceChanged || balanced || policy.EnablePools || result.decisions.length > 0) return true;
    return claims.some(
      ({ job, requirement }) =>
        !this.#lastPass?.claims.some((old) => old.job === job && old.requirement === requirement),
    );
  }
}
