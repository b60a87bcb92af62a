/** Works out why a job waits. `reason.ts` has the possible reasons, and `reason-text.ts` words them for users. */
import { alwaysExceeds, canFitIn, fitWithinLimit } from '../pass/core-limit.ts';
import type { Pass } from '../pass/pass.ts';
import { PreemptionClaim } from '../pass/preemption-claim.ts';
import { fits, type ClusterView } from '../placement/fit.ts';
import { forecastStart } from '../placement/forecast.ts';
import type { Shape } from '../placement/shape.ts';
import type { Job } from '../state/job.ts';
import type { Node } from '../state/node.ts';
import { byRank, firstOf } from '../state/queue.ts';
import type { SchedulerState } from '../state/state.ts';
import type { Precedence, Shortfall, WaitReason } from './reason.ts';
import { unitShortageOf, shortfallOf } from './shortfalls.ts';

type Ahead = Extract<WaitReason, { type: 'busy' }>['ahead'];

/** All the nodes, whatever their state, with no job on them. */
function emptyCluster({ nodes }: SchedulerState, shape: Shape): ClusterView {
  const room = (node: Node): number => (shape.mismatch(node.offer) ? 0 : shape.unitsIn(shape.vacated(node)));
  return { nodes: nodes.all, named: nodes.named, room };
}

export function whyNeverWithin(limit: number, state: SchedulerState, job: Job): WaitReason | null {
  const requirement = state.requirementOf(job);
  if (!alwaysExceeds(limit, requirement, emptyCluster(state, requirement.shape))) return null;
  return { type: 'coreLimit', owner: job.owner.name, limit, held: job.owner.heldCores, tooLarge: true, keptFor: null };
}

export function whyNever(state: SchedulerState, job: Job): WaitReason | null {
  const requirement = state.requirementOf(job);
  const { shape } = requirement;
  const shortage = state.licenses.beyondTotal(job, requirement.need);
  if (shortage) return { type: 'license', keptFor: null, ...shortage };
  const view = emptyCluster(state, shape);
  if (fits(requirement, view)) return null;
  return {
    type: 'neverFits',
    ...unitShortageOf(job, requirement, view, (node) => shortfallOf(shape, node, shape.vacated(node), null)),
  };
}

export function whyWaiting(state: SchedulerState, pass: Pass | null, job: Job, now: number): WaitReason | null {
  if (job.units >= job.max) return null;
  if (state.unitsWanted(job) <= 0) return { type: 'growthDisabled' };
  if (job.leavingUnits > 0) return { type: 'preempted' };
  const pending = state.pendingPreemptions.get(job);
  if (pending) {
    const held = [...pending.placement.keys()].flatMap((node) => [...node.unitsByJob]);
    const stopping = held.filter(([, units]) => [...units].some((unit) => pending.victims.has(unit)));
    const jobIds = [...new Set(stopping.map(([holder]) => holder.id))];
    return jobIds.length > 0 ? { type: 'preempting', jobIds } : { type: 'due' };
  }
  return (
    whyNever(state, job) ??
    whyUnavailable(state, job, now) ??
    whyLimited(state, pass, job, now) ??
    whyUnlicensed(state, pass, job) ??
    whyBusy(state, job, now)
  );
}

function whyUnavailable(state: SchedulerState, job: Job, now: number): WaitReason | null {
  const requirement = state.requirementOf(job);
  const { shape } = requirement;
  const view = state.nodes.vacatedView(shape, now);
  if (fits(requirement, view)) return null;
  const explain = (node: Node): Shortfall => shortfallOf(shape, node, shape.vacated(node), now);
  return { type: 'nodesUnavailable', ...unitShortageOf(job, requirement, view, explain) };
}

function whyLimited(state: SchedulerState, pass: Pass | null, job: Job, now: number): WaitReason | null {
  const { name: owner, maxCores: limit, heldCores: held, headroom } = job.owner;
  if (limit === Infinity) return null;
  const requirement = state.requirementOf(job);
  const first = pass?.result.awaitingLimit.get(job.owner);
  const free = state.nodes.freeView(requirement.shape, now, (node) => isOpenTo(job, node));
  const isBlocked = fits(requirement, free)
    ? !fitWithinLimit(requirement, requirement.need, free, job)
    : !canFitIn(state, headroom, requirement, now);
  // A later job can go first too, when its pool is owed cores.
  const keptFor = first && first !== job && (!isBlocked || byRank(first, job) < 0) ? first.id : null;
  if (!isBlocked && keptFor === null) return null;
  const tooLarge = job.starting && !canFitIn(state, limit - job.cores, requirement, now);
  return { type: 'coreLimit', owner, limit, held, tooLarge, keptFor };
}

function whyUnlicensed(state: SchedulerState, pass: Pass | null, job: Job): WaitReason | null {
  const { need } = state.requirementOf(job);
  const shortage = state.licenses.shortage(job, need);
  if (shortage) return { type: 'license', keptFor: null, ...shortage };
  const reserved = state.licenses.shortage(job, need, pass?.result.reservedLicenses);
  if (!reserved) return null;
  const uses = (other: Job): boolean =>
    Object.keys(other.request.licenses).some((name) => name.toLowerCase() === reserved.license.toLowerCase());
  const reservingJob = pass?.result.awaitingLicenses.find(uses);
  return reservingJob && reservingJob !== job ? { type: 'license', keptFor: reservingJob.id, ...reserved } : null;
}

function whyBusy(state: SchedulerState, job: Job, now: number): WaitReason {
  const requirement = state.requirementOf(job);
  const { shape } = requirement;
  const isOpen = (node: Node): boolean => isOpenTo(job, node);
  const view = state.nodes.freeView(shape, now, isOpen);
  if (fits(requirement, view)) return { type: 'due' };
  const explain = (node: Node): Shortfall =>
    node.reservedFor && !isOpen(node) && shape.room(node, node.free, now) > 0
      ? { type: 'reserved', jobId: node.reservedFor.id }
      : shortfallOf(shape, node, node.free, now);
  const usable = state.nodes.all.filter((node) => shape.couldUse(node, requirement.need, now));
  const ahead = jobAhead(state, job, usable, now);
  const claim = new PreemptionClaim(state, job);
  const yields = (node: Node): boolean => [...node.unitsByJob.keys()].some((holder) => claim.outranks(holder));
  const isGraceful = state.policy.PreemptionType === 'Graceful' && claim.outranksAnyone();
  const yielding = !ahead && (isGraceful || claim.precedesAnyone()) && usable.some(yields);
  const mayAwaitTurn = !ahead && !yielding && state.owners.active.size > 1;
  const holders = mayAwaitTurn ? usable.flatMap((node) => [...node.unitsByJob.keys()]) : [];
  const [heaviest] = holders.filter((holder) => claim.unitsDueInTurn(holder) > 0).sort((a, b) => byRank(b, a));
  const isFirst = !ahead && job.starting;
  const latestStart = isFirst ? forecastStart(state.nodes, requirement, now) : null;
  return {
    type: 'busy',
    ...unitShortageOf(job, requirement, view, explain),
    ahead,
    yielding,
    turnOf: heaviest?.owner.name ?? null,
    latestStart,
    passableUntil: isFirst && latestStart === null && job.isPassable(now) ? job.passableUntil : null,
  };
}

function isOpenTo(job: Job, { reservedFor }: Node): boolean {
  return !reservedFor || reservedFor === job;
}

function jobAhead(state: SchedulerState, job: Job, usable: Node[], now: number): Ahead {
  const isOwed = (other: Job): boolean => state.coresOwed(state.poolOf(other)) > 0;
  for (const bucket of state.queue.buckets) {
    const other = firstOf(bucket);
    const byPool = Number(isOwed(job)) - Number(isOwed(other));
    if (!state.policy.EnablePools && byRank(other, job) >= 0) break;
    if ((byPool || byRank(other, job)) >= 0 || !state.nodes.isViable(bucket, now)) continue;
    if (state.licenses.shortage(other, bucket.need) || !canFitIn(state, other.owner.headroom, bucket, now)) continue;
    if (usable.some((node) => bucket.shape.couldUse(node, bucket.need, now)))
      return { jobId: other.id, because: byPool < 0 ? 'pool' : precedenceOf(other, job) };
  }
  return null;
}

/** The term of `byRank` that puts one job before the other, or the plainer one where that says the same. */
function precedenceOf(first: Job, second: Job): Precedence {
  if (first.shareLevel < second.shareLevel) return 'share';
  if (first.request.priority > second.request.priority) return 'priority';
  if (first.owner === second.owner && first.request.order <= second.request.order) return 'order';
  if (first.keepsTurn) return 'turn';
  if (first.isOverdue) return 'overdue';
  if (first.owner.rank < second.owner.rank) return 'use';
  return first.standing < second.standing ? 'light' : 'order';
}
