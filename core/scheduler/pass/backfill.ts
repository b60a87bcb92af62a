import { CoreForecast, coresFor } from '../placement/core-forecast.ts';
import { expectedEnd } from '../placement/estimates.ts';
import { combineRoom, maxUnitsIn } from '../placement/fit.ts';
import type { Job } from '../state/job.ts';
import type { Node } from '../state/node.ts';
import { byRank, firstOf, type Bucket } from '../state/queue.ts';
import type { SchedulerState } from '../state/state.ts';
import { grantSize } from './grant-size.ts';
import type { PassResult } from './pass-result.ts';
import type { Reservation } from './reservation.ts';

/** Keeping cores for a job that needs less of the cluster than this wastes little, so it takes no risk. */
const minShareToLend = 0.01;
/** The cluster's mean run time says too little before this many jobs have finished. */
const minRunsForMean = 20;

/** When a reserving job can start, and how many cores are left over then. */
interface Opening {
  at: number;
  spareCores: number;
}

/**
 * Lends reserved cores to later jobs during one pass. A job may have them if its run time is up before the reserving
 * job's latest start, or if that job does not need them by then. If the latest start is unknown, since running jobs
 * state no run time, others may pass the reserving job for a limited time.
 */
export class Backfill {
  /** When a running job outlasts its estimate, so that a job which was too long may then pass. */
  staleAt: number = Infinity;
  readonly #state: SchedulerState;
  readonly #result: PassResult;
  readonly #now: number;
  readonly #reservations: Reservation[] = [];
  /** Each holds until the next grant. */
  readonly #openings: Map<Reservation, Opening> = new Map();
  #reservedIdleCores: number = 0;
  /** At least the cluster's idle cores, since other grants of the pass are not taken off. */
  #idleCores: number | null = null;
  #candidates: Bucket[] = [];
  #lookAhead: number;

  constructor(state: SchedulerState, result: PassResult, now: number) {
    this.#state = state;
    this.#result = result;
    this.#now = now;
    this.#lookAhead = state.policy.BackfillLookAhead < 0 ? Infinity : state.policy.BackfillLookAhead;
  }

  /** Whether the look-ahead is used up by candidates that `run` has yet to try. */
  get isFull(): boolean {
    return this.#lookAhead <= 0 && this.#candidates.length > 0;
  }

  /** The time for which a job may be passed is fixed when it first reserves, so that nothing can extend it. */
  addReservation(reservation: Reservation): void {
    const state = this.#state;
    this.#reservations.push(reservation);
    this.#reservedIdleCores += idleCoresOf(reservation.nodes);
    const { job } = reservation;
    if (job.passableUntil !== null) return;
    const { runs = 0, mean = 0 } = state.runTimes.cluster() ?? {};
    // The first job to reserve after a restart may have had its time already.
    const isPassable = runs >= minRunsForMean && !state.isJustRestored && this.#isWide(reservation);
    job.passableUntil = isPassable ? this.#now + Math.round(state.policy.BackfillPatience * mean * 1000) : -Infinity;
    state.isJustRestored = false;
  }

  /**
   * Call this when the pass ends. A wide job would never start if each job of an owner with less use took its
   * reservation, so it keeps its turn. Those jobs can still be backfilled.
   */
  keepTurns(): void {
    if (!this.#state.policy.FairShare) return;
    for (const { job } of this.#reservations)
      if (!job.keepsTurn && !job.hadFirstGrant && Number.isFinite(job.passableUntil))
        this.#state.change(job, () => (job.keepsTurn = true));
  }

  /** A cheap test of whether the idle cores, reserved ones included, could be enough for the bucket's jobs. */
  mayServe(bucket: Bucket): boolean {
    return this.#lookAhead > 0 && this.#mayFit(bucket);
  }

  #mayFit({ shapeGroup, need }: Bucket): boolean {
    if (this.#reservedIdleCores === 0) return false;
    if (need > (this.#idleCores ??= idleCoresOf(this.#state.nodes.open))) return false;
    const lacking = need - this.#reservedIdleCores;
    return lacking <= 0 || this.#state.nodes.maxRoom(shapeGroup, need, this.#now) >= lacking;
  }

  /** Keeps a blocked bucket for `run`. */
  consider(bucket: Bucket): void {
    if (!this.mayServe(bucket)) return;
    this.#lookAhead--;
    this.#candidates.push(bucket);
  }

  /** Tries the bucket's first job out of turn, since it would otherwise preempt others or reserve nodes. */
  tryNow(bucket: Bucket): boolean {
    if (this.#candidates.at(-1) !== bucket) return false;
    if (!this.#start(firstOf(bucket), bucket)) return false;
    this.#candidates.pop();
    this.#lookAhead++;
    return true;
  }

  /** Tries the candidates by priority, shortest stated run time and queue order. True if one starts and wants more. */
  run(): boolean {
    const buckets = this.#candidates;
    this.#candidates = [];
    let wantsMore = false;
    for (let jobs = this.#jobsOf(buckets); jobs.length > 0;) {
      const served = new Set<Bucket>();
      for (const job of jobs.sort(byShortest)) {
        const { bucket } = job;
        if (!bucket || !this.#mayFit(bucket) || !this.#start(job, bucket)) continue;
        served.add(bucket);
        wantsMore ||= job.indexInBucket >= 0;
      }
      for (const bucket of served) if (!bucket.jobs.first) this.#lookAhead++;
      jobs = this.#jobsOf([...served]);
    }
    return wantsMore;
  }

  /** The jobs of a bucket differ in their history, which matters only while a reserving job may be passed. */
  #jobsOf(buckets: Bucket[]): Job[] {
    const { BackfillLookAhead } = this.#state.policy;
    const isPassing = this.#reservations.some(({ job }) => job.isPassable(this.#now));
    const depth = BackfillLookAhead < 0 ? Infinity : BackfillLookAhead;
    if (isPassing) return buckets.flatMap(({ jobs }) => jobs.items.slice(0, depth));
    return buckets.filter(({ jobs }) => jobs.first).map(firstOf);
  }

  #start(job: Job, bucket: Bucket): boolean {
    const state = this.#state;
    const now = this.#now;
    const { shape, need } = bucket;
    const end = job.endsBy(now);
    const mayBorrow = (reserved: Reservation): boolean => this.#mayBorrowFrom(reserved, job);
    const asked = this.#reservations.filter((reserved) => reserved.mayLeaveTimeUntil(end) || mayBorrow(reserved));
    if (asked.length === 0) return false;
    if (bucket.licensed && state.licenses.shortage(job, need, this.#result.reservedLicenses)) return false;
    const anywhere = state.nodes.freeView(shape, now, () => true);
    const rooms = asked.map(({ nodes }) => maxUnitsIn(nodes, shape, anywhere, need));
    const unreserved = state.nodes.maxRoom(bucket.shapeGroup, need, now);
    if (rooms.reduce((sum, room) => combineRoom(shape, sum, room), unreserved) < need) return false;

    const withRoom = asked.filter((_, index) => rooms[index]! > 0);
    const inTime = withRoom.filter((reserved) => reserved.leavesTimeUntil(end, now));
    const outlasted = withRoom.filter(
      (reserved) => !inTime.includes(reserved) && mayBorrow(reserved) && this.#mayOutlast(reserved, job, bucket),
    );
    const lenders = [...inTime, ...outlasted];
    if (lenders.length === 0) return false;
    const isUsable = ({ reservedFor }: Node): boolean =>
      !reservedFor || lenders.some((reserved) => reserved.job === reservedFor);
    const view = state.nodes.freeView(shape, now, isUsable);
    if (!this.#result.grant(job, bucket, grantSize(state, job, bucket, view, false), view, true)) return false;
    for (const reserved of outlasted) reserved.invalidate();
    this.#openings.clear();
    this.#reservedIdleCores = idleCoresOf(this.#reservations.flatMap(({ nodes }) => nodes));
    this.#idleCores = null;
    return true;
  }

  /**
   * Whether the job may ever take cores that it might still hold when the reserving job could start. A job that can
   * grow, or has run before, may not: it would take back every core that it gives up.
   */
  #mayBorrowFrom(reserved: Reservation, job: Job): boolean {
    const first = reserved.job;
    return (
      this.#isWide(reserved) &&
      first.units === 0 &&
      !job.hadFirstGrant &&
      job.units === 0 &&
      job.max <= job.min &&
      job.request.priority >= first.request.priority &&
      (!this.#state.policy.EnablePools || job.request.pool === first.request.pool)
    );
  }

  #mayOutlast(reserved: Reservation, job: Job, bucket: Bucket): boolean {
    const state = this.#state;
    const now = this.#now;
    const cores = coresFor(state.nodes, bucket, bucket.need, now);
    if (reserved.isPredictable(now))
      return takesAnyCores(reserved) && takesOnlyItsCores(bucket) && cores <= this.#opening(reserved).spareCores;
    if (!reserved.job.isPassable(now)) return false;
    const seconds = state.runTimes.estimate(job.id);
    if (seconds === null) return true;
    const { at, spareCores } = this.#opening(reserved);
    this.staleAt = Math.min(this.staleAt, at > now ? at : Infinity);
    return now + seconds * 1000 <= at || cores <= spareCores;
  }

  /** Goes by stated run times where those settle the job's start, and otherwise by expected ones. */
  #opening(reserved: Reservation): Opening {
    const state = this.#state;
    const now = this.#now;
    let opening = this.#openings.get(reserved);
    if (!opening) {
      const isPredictable = reserved.isPredictable(now);
      const endOf = (job: Job): number => (isPredictable ? job.endsBy(now) : expectedEnd(state, job, now));
      const forecast = new CoreForecast(state.nodes, reserved.requirement.shape, now, endOf);
      opening = forecast.waitFor(reserved.neededCores);
      this.#openings.set(reserved, opening);
    }
    return opening;
  }

  #isWide({ neededCores }: Reservation): boolean {
    return neededCores >= minShareToLend * this.#state.nodes.onlineCores;
  }
}

function idleCoresOf(nodes: Iterable<Node>): number {
  let cores = 0;
  for (const node of nodes) cores += Math.max(0, node.offer.cores - node.heldCores);
  return cores;
}

function byShortest(a: Job, b: Job): number {
  const [first, second] = [a.request, b.request];
  return (
    a.shareLevel - b.shareLevel ||
    second.priority - first.priority ||
    (first.runTime ?? Infinity) - (second.runTime ?? Infinity) ||
    byRank(a, b)
  );
}

/** Whether any cores will do for the reserving job, so that counting them tells which it can spare. */
function takesAnyCores({ requirement: { shape } }: Reservation): boolean {
  const { unit, exclusive, singleNode, estimatedProcessMemory, requiredNodes, nodeGroupOp } = shape.constraints;
  const isPlaced = exclusive || singleNode || requiredNodes.length > 0 || nodeGroupOp === 'Uniform';
  return unit === 'Core' && estimatedProcessMemory === 0 && !isPlaced;
}

function takesOnlyItsCores({ shape: { constraints } }: Bucket): boolean {
  return constraints.unit === 'Core' && !constraints.exclusive;
}
