/** Keeps each owner's jobs within the owner's limit on cores held. */
import {
  fit,
  fits,
  nodeSets,
  type ClusterView,
  type NodeUnits,
  type Placeable,
  type Requirement,
} from '../placement/fit.ts';
import type { Shape } from '../placement/shape.ts';
import type { Job } from '../state/job.ts';
import type { Node } from '../state/node.ts';
import type { SchedulerState } from '../state/state.ts';
import type { NodeOffer } from '../types.ts';

function coresPerUnit(shape: Shape, { cores, sockets }: NodeOffer): number {
  return shape.coresPerUnit ?? (shape.constraints.unit === 'Node' ? cores : Math.ceil(cores / Math.max(sockets, 1)));
}

/** The most cores that so many units take on the node, whose sockets may differ by a core. */
function coresOf(shape: Shape, offer: NodeOffer, units: number): number {
  return Math.min(units * coresPerUnit(shape, offer), offer.cores);
}

/** The most cores that a job of this shape may be given for one unit that it asks for. */
export function mostCoresPerUnit(state: SchedulerState, shape: Shape): number {
  return (shape.constraints.exclusive ? null : shape.coresPerUnit) ?? state.largestNodeCores;
}

/** The most units that take no more than `cores`, on nodes like the offer that each have room for `room`. */
export function unitsWithin(cores: number, shape: Shape, offer: NodeOffer, room: number): number {
  if (room === 0) return 0;
  if (cores === Infinity) return Infinity;
  const coresPerNode = coresOf(shape, offer, room);
  const onLastNode = shape.constraints.exclusive ? 0 : Math.floor((cores % coresPerNode) / coresPerUnit(shape, offer));
  return Math.floor(cores / coresPerNode) * room + onLastNode;
}

function staysWithin(cores: number, { shape, need }: Requirement, { offer }: Node, room: number): boolean {
  return need <= unitsWithin(cores, shape, offer, room);
}

function within(cores: number, requirement: Requirement, view: ClusterView): ClusterView {
  const room = (node: Node): number => {
    const units = view.room(node);
    return staysWithin(cores, requirement, node, units) ? units : 0;
  };
  return { ...view, room };
}

/** Whether the node's units are too large for the limit of the job's owner, so that clearing it would be no use. */
export function isTooLarge(node: Node, { owner: { headroom } }: Job, requirement: Requirement): boolean {
  const { shape } = requirement;
  return headroom < Infinity && !staysWithin(headroom, requirement, node, shape.unitsIn(shape.vacated(node)));
}

/** Whether the requirement could be met with no more than that many cores, if other jobs left room. */
export function canFitIn(state: SchedulerState, cores: number, requirement: Requirement, now: number): boolean {
  const { shape, need } = requirement;
  if (need * (shape.coresPerUnit ?? 1) > cores) return false;
  if (need * mostCoresPerUnit(state, shape) <= cores) return true;
  return fitIn(cores, requirement, need, state.nodes.vacatedView(shape, now), { nodes: null, max: need }) !== null;
}

/** Whether every placement in the view takes more than that many cores. */
export function alwaysExceeds(cores: number, requirement: Requirement, view: ClusterView): boolean {
  const { shape, need } = requirement;
  if (need * (shape.coresPerUnit ?? 1) > cores) return true;
  return fits(requirement, view) && fitIn(cores, requirement, need, view, { nodes: null, max: need }) === null;
}

/** Like `fit`, but the placement takes no more cores than the job's owner may still hold. */
export function fitWithinLimit(
  requirement: Requirement,
  want: number,
  view: ClusterView,
  job: Job,
): NodeUnits[] | null {
  const { headroom } = job.owner;
  return headroom === Infinity ? fit(requirement, want, view, job) : fitIn(headroom, requirement, want, view, job);
}

function fitIn(
  cores: number,
  requirement: Requirement,
  want: number,
  view: ClusterView,
  job: Placeable,
): NodeUnits[] | null {
  const { shape, need } = requirement;
  const allowed = within(cores, requirement, view);
  const isWithin = (placement: NodeUnits[] | null): boolean =>
    (placement ?? []).reduce((sum, { node, units }) => sum + coresOf(shape, node.offer, units), 0) <= cores;
  // Units differ in size from node to node, so the most that fit are searched for.
  let [low, high] = [need, Math.max(Math.min(want, cores), need)];
  let best: NodeUnits[] | null = null;
  for (let tried = high; low <= high; tried = (low + high) >> 1) {
    const placement = fit(requirement, tried, allowed, job);
    if (isWithin(placement)) [best, low] = [placement, tried + 1];
    else high = tried - 1;
  }
  if (best || !fits(requirement, allowed)) return best;

  // An exclusive job takes whole nodes, and the preferred ones may pass the limit together where others would not.
  for (const nodeSet of nodeSets(shape, allowed)) {
    const nodes = withFewestCores(requirement, nodeSet, allowed);
    const room = (node: Node): number => (nodes.has(node) ? allowed.room(node) : 0);
    const placement = fit(requirement, need, { ...allowed, room }, job);
    if (placement && isWithin(placement)) return placement;
  }
  return null;
}

/** Some whole nodes, as a linked list, and the cores that they take together. */
interface Selection {
  node: Node;
  rest: Selection | null;
  cores: number;
}

/** The whole nodes that meet the requirement with the fewest cores. This is a knapsack problem over the units. */
function withFewestCores({ shape, need }: Requirement, nodeSet: Iterable<Node>, view: ClusterView): Set<Node> {
  const chosen = new Set(shape.constraints.requiredNodes.map((name) => view.named.get(name)!));
  const short = [...chosen].reduce((left, node) => left - view.room(node), need);
  // The entry at each index is the cheapest selection so far that has at least that many units.
  const cheapest: (Selection | undefined)[] = [];
  for (const node of nodeSet) {
    const room = view.room(node);
    if (room === 0 || chosen.has(node)) continue;
    for (let units = short; units > 0; units--) {
      const rest = units > room ? cheapest[units - room] : null;
      if (rest === undefined) continue;
      const cores = (rest?.cores ?? 0) + coresOf(shape, node.offer, room);
      if (cores < (cheapest[units]?.cores ?? Infinity)) cheapest[units] = { node, rest, cores };
    }
  }
  for (let link = cheapest[short] ?? null; link; link = link.rest) chosen.add(link.node);
  return chosen;
}
