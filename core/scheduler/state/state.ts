/** What the scheduler knows, with the indexes that keep a pass fast on a long queue and a large cluster. */
import { priorityBand } from '../../model/job-properties.ts';
import type { Requirement } from '../placement/fit.ts';
import { Shape, constraintsOf, type Constraints } from '../placement/shape.ts';
import type { Policy, RunTimes, Unit } from '../types.ts';
import { Heap } from './heap.ts';
import { standings, type Job } from './job.ts';
import { LicenseTracker } from './licenses.ts';
import type { Node } from './node.ts';
import { Nodes } from './nodes.ts';
import { Owners } from './owners.ts';
import { byRank, Queue } from './queue.ts';

export interface Pool {
  readonly name: string;
  heldCores: number;
  /** Cores that preemption is bringing to the pool, less those that it is taking away. */
  pendingCores: number;
  /** The pool's preemptable running jobs, in the order in which they would be preempted. */
  readonly preemptableJobs: Heap<'indexInPool', Job>;
}

/** Room that is being cleared for a job by immediate preemption. The job is out of the queue meanwhile. */
export interface PendingPreemption {
  placement: Map<Node, number>;
  victims: Set<Unit>;
  cores: number;
}

const biases = { NoBias: 1, MediumBias: 2, HighBias: 10 };
/** Owners are ranked again after this long. After the queue has been sorted again, the wait grows with its length. */
const rerankMs = 1000;
const rerankMsPerJob = 0.5;

export function byPreemptionOrder(a: Job, b: Job): number {
  return (
    a.preemptionRank - b.preemptionRank || b.owner.rank - a.owner.rank || b.startedAt - a.startedAt || byRank(b, a)
  );
}

/**
 * The scheduler's jobs, nodes, queue and pools. Every change to a job goes through `change`, which updates the indexes.
 */
export class SchedulerState {
  readonly nodes: Nodes = new Nodes();
  readonly jobs: Map<number, Job> = new Map();
  readonly queue: Queue = new Queue();
  readonly pools: Map<string, Pool> = new Map();
  readonly owners: Owners;
  readonly licenses: LicenseTracker = new LicenseTracker();
  readonly pendingPreemptions: Map<Job, PendingPreemption> = new Map();
  /** Units that their holders have been told to give up. */
  readonly leaving: Set<Unit> = new Set();
  /** Every unit whose stop was requested, even for a preemption since dropped, so that no stop is requested twice. */
  readonly stopRequested: Set<Unit> = new Set();
  /** The summed weights of the jobs that wait to grow. */
  growthWeight: number = 0;
  /** Whether anything has happened that a pass should look at. */
  dirty: boolean = false;
  /** Whether running jobs were restored after a restart, and no job has reserved nodes since. */
  isJustRestored: boolean = false;
  runTimes: RunTimes = { estimate: () => null, cluster: () => undefined };
  policy: Policy;
  #rankedAt: number = -Infinity;
  #rerankAfterMs: number = rerankMs;
  #largestNode = { cores: 0, version: -1 };
  #poolWeights: Map<string, number> = new Map();
  #totalPoolWeight: number = 0;

  constructor(policy: Policy) {
    this.policy = policy;
    this.owners = new Owners(policy);
    this.setPolicy(policy);
  }

  get balanced(): boolean {
    return this.policy.SchedulingMode === 'Balanced';
  }

  /** Whether running jobs give up units to owners with less use. A job that may not grow would never get them back. */
  get yieldsForFairShare(): boolean {
    const { FairShare, PreemptionType, AutomaticGrowthEnabled } = this.policy;
    return FairShare && PreemptionType !== 'None' && AutomaticGrowthEnabled && !this.balanced;
  }

  get largestNodeCores(): number {
    const { version, all } = this.nodes;
    if (this.#largestNode.version !== version)
      this.#largestNode = { cores: all.reduce((most, { offer }) => Math.max(most, offer.cores), 0), version };
    return this.#largestNode.cores;
  }

  /** Ranks the owners by their use, if that is due. True if it did. */
  rerankOwners(now: number): boolean {
    if (this.owners.active.size < 2 || Math.abs(now - this.#rankedAt) < this.#rerankAfterMs) return false;
    this.#rankedAt = now;
    this.#rerankAfterMs = rerankMs;
    if (!this.owners.rerank(now)) return true;
    this.queue.reorder();
    for (const { preemptableJobs } of this.pools.values()) preemptableJobs.reorder();
    this.#rerankAfterMs = Math.max(rerankMs, this.jobs.size * rerankMsPerJob);
    this.dirty = true;
    return true;
  }

  setPolicy(policy: Policy): void {
    const ranking = ['SchedulingMode', 'PriorityBias', 'AutomaticGrowthEnabled'] as const;
    const reranks = ranking.some((name) => policy[name] !== this.policy[name]);
    // Only jobs that have run are ranked by these parameters.
    const affected = reranks ? [...this.jobs.values()].filter((job) => job.hadFirstGrant) : [];
    for (const job of affected) this.#unindex(job);
    this.policy = policy;
    for (const job of affected) this.#index(job);
    this.owners.setPolicy(policy);
    this.#rankedAt = -Infinity;
    this.licenses.setTotals(policy.LicenseTotals);
    this.#poolWeights = new Map(Object.entries(policy.poolWeights));
    this.#totalPoolWeight = [...this.#poolWeights.values()].reduce((sum, weight) => sum + weight, 0);
    for (const name of this.#poolWeights.keys()) this.pool(name);
    this.dirty = true;
  }

  pool(name: string): Pool {
    let pool = this.pools.get(name);
    if (!pool) {
      pool = { name, heldCores: 0, pendingCores: 0, preemptableJobs: new Heap('indexInPool', byPreemptionOrder) };
      this.pools.set(name, pool);
    }
    return pool;
  }

  poolOf(job: Job): Pool {
    return this.pool(job.request.pool);
  }

  guarantee(pool: Pool): number {
    if (!this.policy.EnablePools || this.#totalPoolWeight === 0) return 0;
    return Math.floor(((this.#poolWeights.get(pool.name) ?? 0) * this.nodes.onlineCores) / this.#totalPoolWeight);
  }

  /** The cores that the pool lacks of its guarantee; negative when it has more. */
  coresOwed(pool: Pool): number {
    return this.guarantee(pool) - pool.heldCores - pool.pendingCores;
  }

  /** The size of the job's share in Balanced mode. */
  weight(job: Job): number {
    return biases[this.policy.PriorityBias] ** Math.floor(job.request.priority / priorityBand);
  }

  /** How many more units the job may be given. */
  unitsWanted(job: Job): number {
    const mayGrow = this.policy.AutomaticGrowthEnabled || !job.hadFirstGrant;
    return (mayGrow ? job.max : Math.min(job.max, Math.max(job.min, 1))) - job.units;
  }

  requirementOf(job: Job): Requirement {
    if (job.bucket) return job.bucket;
    const constraints = constraintsOf(job, this.nodes.timed);
    return { shape: new Shape(constraints), need: needOf(job, constraints) };
  }

  change(job: Job, edit: () => void = () => {}): void {
    if (this.jobs.get(job.id) === job) this.#unindex(job);
    edit();
    if (this.jobs.get(job.id) === job) this.#index(job);
    this.dirty = true;
  }

  allocate(job: Job, units: readonly Unit[], startedAt: number): void {
    this.change(job, () => {
      if (job.units === 0) job.startedAt = startedAt;
      job.keepsTurn = false;
      job.isReserving = false;
      job.standing = standings.normal;
      job.owner.unstarted.delete(job);
      for (const unit of units) {
        const node = this.nodes.named.get(unit.node);
        if (!node || node.unitsByJob.get(job)?.has(unit)) continue;
        node.add(job, unit);
        this.nodes.recount(node);
        (job.nodes ??= new Set()).add(node);
        job.units++;
        job.cores += unit.cores.length;
      }
    });
  }

  /** Units that the job does not hold are ignored, since a release may be repeated. */
  release(job: Job, units: readonly Unit[]): void {
    this.change(job, () => {
      const freed = new Set<Node>();
      for (const unit of units) {
        const node = this.nodes.named.get(unit.node);
        if (!node?.remove(job, unit)) continue;
        freed.add(node);
        if (!node.unitsByJob.has(job)) job.nodes?.delete(node);
        job.units--;
        job.cores -= unit.cores.length;
        this.stopRequested.delete(unit);
        if (!this.leaving.delete(unit)) continue;
        job.leavingUnits--;
        job.leavingCores -= unit.cores.length;
      }
      if (job.units === 0) job.nodes = null;
      for (const node of freed) this.nodes.freed(node);
    });
  }

  /** Counts the unit as its holder's again, because the preemption that wanted it was dropped. */
  cancelLeaving(unit: Unit): void {
    if (!this.leaving.delete(unit)) return;
    for (const [job, units] of this.nodes.named.get(unit.node)!.unitsByJob) {
      if (!units.has(unit)) continue;
      this.change(job, () => {
        job.leavingUnits--;
        job.leavingCores -= unit.cores.length;
      });
    }
  }

  #index(job: Job): void {
    const weight = this.weight(job);
    const grows = this.balanced && !job.starting;
    // A job is ranked by the share that it would have with one more unit. Preemption uses the same measure, so a unit
    // is never granted and then taken straight back.
    job.shareLevel = grows ? (job.cores + job.cores / job.units) / weight : 0;
    if (!this.balanced) job.preemptionRank = job.request.priority;
    else
      job.preemptionRank =
        job.units - job.leavingUnits > Math.max(job.min, 1) ? (job.leavingCores - job.cores) / weight : 0;
    if (job.request.preemptable && job.units > job.leavingUnits) this.poolOf(job).preemptableJobs.add(job);
    if (this.unitsWanted(job) > 0 && job.leavingUnits === 0 && !this.pendingPreemptions.has(job)) {
      const constraints = constraintsOf(job, this.nodes.timed);
      this.queue.add(job, constraints, needOf(job, constraints));
    }
    this.#count(job, 1);
  }

  #unindex(job: Job): void {
    this.#count(job, -1);
    this.queue.remove(job);
    if (job.indexInPool >= 0) this.poolOf(job).preemptableJobs.remove(job);
  }

  #count(job: Job, sign: 1 | -1): void {
    const pool = this.poolOf(job);
    pool.pendingCores += sign * ((this.pendingPreemptions.get(job)?.cores ?? 0) - job.leavingCores);
    if (job.units === 0) return;
    pool.heldCores += sign * job.cores;
    this.owners.addHeldCores(job.owner, sign * job.cores);
    if (job.indexInBucket >= 0 && !job.starting) this.growthWeight += sign * this.weight(job);
    if (sign > 0) this.licenses.inUse.move(job.request.licenses, 0, job.units);
    else this.licenses.inUse.move(job.request.licenses, job.units, 0);
  }
}

function needOf(job: Job, constraints: Constraints): number {
  return Math.max(job.min - job.units, constraints.requiredNodes.length, 1);
}

export function unitsOf(job: Job): Unit[] {
  return [...(job.nodes ?? [])].flatMap((node) => [...(node.unitsByJob.get(job) ?? [])]);
}
