import { unitsWithin } from './pass/core-limit.ts';
import { fit, maxUnits, type Requirement } from './placement/fit.ts';
import { LicenseCounts } from './state/licenses.ts';
import { Node } from './state/node.ts';
import { Nodes } from './state/nodes.ts';
import type { Owner } from './state/owners.ts';
import { byRank } from './state/queue.ts';
import type { SchedulerState } from './state/state.ts';
import type { NodeOffer } from './types.ts';

/** A source of new nodes, such as a Slurm partition, which hands them out in allocations of one or more. */
export interface Supply {
  offer: NodeOffer;
  maxAllocations: number;
  maxNodesPerAllocation: number;
}

/** How many nodes like the offer would meet the requirement; Infinity if no number would. */
export function nodesFor({ shape, need }: Requirement, offer: NodeOffer, now: number): number {
  const node = new Node(offer);
  const count = Math.ceil(Math.max(need, 1) / shape.room(node, node.empty, now));
  return shape.constraints.requiredNodes.length > 0 || (shape.constraints.singleNode && count > 1) ? Infinity : count;
}

/** Each job's units on earlier supplies, which are not placed again, and the owners' cores and licences that they take. */
interface Placed {
  units: Map<number, number>;
  cores: Map<Owner, number>;
  licenses: LicenseCounts;
}

function allocationsFrom(state: SchedulerState, supply: Supply, placed: Placed, now: number): number[] {
  const { offer, maxAllocations, maxNodesPerAllocation } = supply;
  const newNodes = new Nodes();
  const allocations: number[] = [];
  const addAllocation = (size: number): void => {
    allocations.push(size);
    for (let count = 0; count < size; count++) newNodes.set({ ...offer, name: `${offer.name}#${newNodes.named.size}` });
  };
  const suitable = state.queue.buckets.filter((bucket) => nodesFor(bucket, offer, now) <= maxNodesPerAllocation);
  const { empty } = new Node(offer);
  const { licenses } = placed;

  for (const job of suitable.flatMap((bucket) => bucket.jobs.items).sort(byRank)) {
    if (allocations.length >= maxAllocations && newNodes.open.size === 0) break;
    const bucket = job.bucket!;
    const had = placed.units.get(job.id) ?? 0;
    let ownersCores = placed.cores.get(job.owner) ?? 0;
    const room = bucket.shape.unitsIn(empty);
    const allowed = unitsWithin(job.owner.headroom - ownersCores, bucket.shape, offer, room);
    const want = Math.min(state.unitsWanted(job) - had, state.licenses.allowance(job, licenses), allowed);
    if (want <= 0 || allowed < bucket.need - had) continue;
    if (had > 0 ? job.request.singleNode : state.licenses.shortage(job, bucket.need, licenses)) continue;
    const requirement = { shape: bucket.shape, need: Math.max(bucket.need - had, 1) };
    const view = newNodes.freeView(requirement.shape, now, (node) => newNodes.open.has(node));
    const width = nodesFor(requirement, offer, now);
    if (width > 1 && allocations.length >= maxAllocations) continue;
    if (width > 1) addAllocation(width);
    const target = job.request.singleNode ? requirement.need : want;
    while (allocations.length < maxAllocations && maxUnits(requirement.shape, view, target) < target) addAllocation(1);

    let gained = 0;
    for (const { node, units } of fit(requirement, want, view, job) ?? []) {
      for (const unit of node.makeUnits(job.request, units)) {
        node.add(job, unit);
        ownersCores += unit.cores.length;
      }
      newNodes.recount(node);
      gained += units;
    }
    placed.units.set(job.id, had + gained);
    placed.cores.set(job.owner, ownersCores);
    licenses.move(job.request.licenses, job.units + had, job.units + had + gained);
  }
  return allocations;
}

/**
 * Simulates placing the waiting jobs on each supply in turn, and returns for each supply the node counts of the
 * allocations needed, the most urgent first. A job whose minimum spans several nodes gets one allocation for that
 * minimum. Every other allocation has one node.
 */
export function unmetDemand(state: SchedulerState, supplies: Supply[], now: number): number[][] {
  const placed: Placed = { units: new Map(), cores: new Map(), licenses: new LicenseCounts() };
  return supplies.map((supply) => allocationsFrom(state, supply, placed, now));
}
