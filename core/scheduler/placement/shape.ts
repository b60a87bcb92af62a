import type { Bounds } from '../../model/property.ts';
import type { Job } from '../state/job.ts';
import type { Node, Space } from '../state/node.ts';
import type { JobRequest, NodeOffer } from '../types.ts';

/**
 * The part of a request that decides where the job's next units may go. Jobs with equal constraints share a `Shape`.
 */
export interface Constraints extends Pick<
  JobRequest,
  | 'unit'
  | 'coresPerGpu'
  | 'exclusive'
  | 'singleNode'
  | 'estimatedProcessMemory'
  | 'requestedNodes'
  | 'excludedNodes'
  | 'requiredNodes'
  | 'nodeGroups'
  | 'nodeGroupOp'
  | 'coresPerNode'
  | 'memoryPerNode'
  | 'orderBy'
  | 'needsAccountSwitch'
> {
  /** The job's id, if the units that it already holds affect what more it can get; else null. */
  jobId: number | null;
  /** How long a task may occupy a node, and the time at which the job's run time ends it in any case. */
  durationMs: number;
  deadline: number | null;
}

/** Why a job may not use a node, however empty. */
export type Mismatch = 'notRequested' | 'excluded' | 'group' | 'coreCount' | 'memorySize' | 'account';

type Timing = Pick<Constraints, 'durationMs' | 'deadline'>;
const untimed: Timing = { durationMs: 0, deadline: null };

export function timingOf(job: Job): Timing {
  const { taskRunTime, runTime } = job.request;
  return {
    durationMs: (taskRunTime ?? runTime ?? 0) * 1000,
    deadline: job.nodes && runTime !== null ? job.endsBy(0) : null,
  };
}

/** Whether work that starts now would still run when the node leaves. */
export function outlasts({ durationMs, deadline }: Timing, { endsAt }: NodeOffer, now: number): boolean {
  return endsAt !== null && (endsAt <= now || endsAt < Math.min(now + durationMs, deadline ?? Infinity));
}

/** The constraints on the job's next units. Run times are left out unless `timed`, so that more jobs share a shape. */
export function constraintsOf(job: Job, timed: boolean): Constraints {
  const { request } = job;
  const constraints: Constraints = {
    unit: request.unit,
    coresPerGpu: request.coresPerGpu,
    exclusive: request.exclusive,
    singleNode: request.singleNode,
    estimatedProcessMemory: request.estimatedProcessMemory,
    requestedNodes: request.requestedNodes,
    excludedNodes: request.excludedNodes,
    requiredNodes: request.requiredNodes.length > 1 ? [...new Set(request.requiredNodes)] : request.requiredNodes,
    nodeGroups: request.nodeGroups,
    nodeGroupOp: request.nodeGroupOp,
    coresPerNode: request.coresPerNode,
    memoryPerNode: request.memoryPerNode,
    orderBy: request.orderBy,
    needsAccountSwitch: request.needsAccountSwitch,
    jobId: null,
    ...(timed ? timingOf(job) : untimed),
  };
  if (!job.nodes) return constraints;

  const { nodes } = job;
  const some = (test: (node: Node) => boolean): boolean => [...nodes].some(test);
  constraints.requiredNodes = constraints.requiredNodes.filter((name) => !some((node) => node.name === name));
  if (request.singleNode) constraints.requestedNodes = [...nodes].map((node) => node.name);
  if (request.nodeGroupOp === 'Uniform') {
    const common = request.nodeGroups.filter((group) => !some((node) => !node.offer.groups.includes(group)));
    if (common.length > 0) constraints.nodeGroups = common;
  }
  if (job.starting || (request.exclusive && some((node) => node.free.cores > 0))) constraints.jobId = job.id;
  return constraints;
}

/** Applies a set of constraints to nodes: which are suitable, and how many units each has room for. */
export class Shape {
  readonly constraints: Constraints;
  readonly #requested: ReadonlySet<string> | null;
  readonly #excluded: ReadonlySet<string> | null;

  constructor(constraints: Constraints) {
    this.constraints = constraints;
    this.#requested = constraints.requestedNodes.length > 0 ? new Set(constraints.requestedNodes) : null;
    this.#excluded = constraints.excludedNodes.length > 0 ? new Set(constraints.excludedNodes) : null;
  }

  /** Null for sockets and nodes, whose cores depend on the node. */
  get coresPerUnit(): number | null {
    const { unit, coresPerGpu } = this.constraints;
    return unit === 'Core' ? 1 : unit === 'Gpu' ? coresPerGpu : null;
  }

  mismatch(offer: NodeOffer): Mismatch | null {
    const { constraints } = this;
    if (this.#requested && !this.#requested.has(offer.name)) return 'notRequested';
    if (!isInGroups(constraints, offer)) return 'group';
    if (this.#excluded?.has(offer.name)) return 'excluded';
    if (!within(constraints.coresPerNode, offer.cores)) return 'coreCount';
    if (!within(constraints.memoryPerNode, offer.memoryMb)) return 'memorySize';
    return constraints.needsAccountSwitch && !offer.switchesAccounts ? 'account' : null;
  }

  outlasts(offer: NodeOffer, now: number): boolean {
    return outlasts(this.constraints, offer, now);
  }

  mayUse({ offer }: Node, now: number): boolean {
    return offer.unavailable === null && this.mismatch(offer) === null && !this.outlasts(offer, now);
  }

  /** Whether exclusive use, by this job or by one on the node, keeps this job off the node. */
  isShutOutOf({ exclusiveTo, jobCount }: Space): boolean {
    if (exclusiveTo) return exclusiveTo.id !== this.constraints.jobId || this.constraints.unit === 'Node';
    return jobCount > 0 && (this.constraints.exclusive || this.constraints.unit === 'Node');
  }

  /** How many units the space has room for. */
  unitsIn(space: Space): number {
    if (space.cores <= 0 || this.isShutOutOf(space)) return 0;
    const { estimatedProcessMemory: memory } = this.constraints;
    const units = hardwareFor(this.constraints, space);
    return Math.max(0, memory > 0 ? Math.min(units, Math.floor(space.memoryMb / memory)) : units);
  }

  /** How many units could start on the node now, were `space` free. */
  room(node: Node, space: Space, now: number): number {
    const units = this.unitsIn(space);
    return units > 0 && this.mayUse(node, now) ? units : 0;
  }

  /** Whether the node, once vacated, would bring the job nearer to `need` units. */
  couldUse(node: Node, need: number, now: number): boolean {
    const { singleNode, requiredNodes } = this.constraints;
    if (requiredNodes.length > 0 && singleNode && !requiredNodes.includes(node.name)) return false;
    return this.room(node, this.vacated(node), now) >= (singleNode ? need : 1);
  }

  /** What would be free on the node if every other job ended. */
  vacated(node: Node): Space {
    const { jobId } = this.constraints;
    return jobId === null ? node.empty : node.spaceWith((job) => job.id === jobId);
  }
}

/** Whether the node is in the groups that a job asks for. */
export function isInGroups(
  { nodeGroups, nodeGroupOp }: Pick<JobRequest, 'nodeGroups' | 'nodeGroupOp'>,
  node: Pick<NodeOffer, 'groups'>,
): boolean {
  if (nodeGroups.length === 0) return true;
  const needsAll = nodeGroupOp === 'Intersect';
  for (const group of nodeGroups) if (node.groups.includes(group) !== needsAll) return !needsAll;
  return needsAll;
}

/** Tells whether a job could ever run on a node, whatever the node's state and load. */
export function matcherOf(request: JobRequest): (offer: NodeOffer) => boolean {
  const shape = new Shape({ ...request, jobId: null, ...untimed });
  return (offer) => shape.mismatch(offer) === null;
}

export function hardwareFor({ unit, coresPerGpu }: Constraints, space: Space): number {
  switch (unit) {
    case 'Core':
      return space.cores;
    case 'Socket':
      return space.sockets;
    case 'Gpu':
      return Math.min(space.gpus, Math.floor(space.cores / coresPerGpu));
    case 'Node':
      return Math.min(space.cores, 1);
  }
}

function within({ min, max }: Bounds, value: number): boolean {
  return (min === null || value >= min) && (max === null || value <= max);
}
