import { fits, maxUnitsIn, combineRoom, type ClusterView } from '../placement/fit.ts';
import type { Shape } from '../placement/shape.ts';
import type { NodeOffer } from '../types.ts';
import { Node, type Space } from './node.ts';
import type { ShapeGroup, Bucket } from './queue.ts';

const freedLogLength = 8192;

/** The nodes, with the indexes that let a pass look only at what has changed. */
export class Nodes {
  readonly named: Map<string, Node> = new Map();
  /** The nodes that are available and have a free core. */
  readonly open: Set<Node> = new Set();
  onlineCores: number = 0;
  /** Increases whenever a node's offer changes. */
  version: number = 0;
  /** Whether any node has ever had an end time. Only then do run times affect placement. */
  timed: boolean = false;
  #all: Node[] | null = null;
  #freedLog: Node[] = [];
  #droppedFromLog: number = 0;
  #lastOpened: { from: number; to: number; nodes: Node[] } = { from: 0, to: 0, nodes: [] };

  get all(): readonly Node[] {
    return (this.#all ??= [...this.named.values()]);
  }

  /** The end of the log of freed nodes, to pass to `freedSince` later. */
  get logPosition(): number {
    return this.#droppedFromLog + this.#freedLog.length;
  }

  set(offer: NodeOffer): Node {
    let node = this.named.get(offer.name);
    this.onlineCores += onlineCores(offer) - (node ? onlineCores(node.offer) : 0);
    if (node) node.setOffer(offer);
    else {
      node = new Node(offer);
      this.named.set(offer.name, node);
      this.#all = null;
    }
    this.version++;
    this.freed(node);
    return node;
  }

  remove(node: Node): void {
    this.set({ ...node.offer, unavailable: 'removed' });
    this.named.delete(node.name);
    this.#all = null;
  }

  /** Call this when a node may have more room for some job than before. */
  freed(node: Node): void {
    this.recount(node);
    if (this.#freedLog.push(node) < freedLogLength) return;
    this.#droppedFromLog += freedLogLength / 2;
    this.#freedLog = this.#freedLog.slice(freedLogLength / 2);
  }

  unreserve(nodes: Iterable<Node>): void {
    for (const node of nodes) {
      node.reservedFor = null;
      if (this.open.has(node)) this.freed(node);
    }
  }

  recount(node: Node): void {
    if (node.heldCores < onlineCores(node.offer)) this.open.add(node);
    else this.open.delete(node);
  }

  /** The nodes freed since that position; null if the log no longer reaches back so far. */
  freedSince(logPosition: number): Node[] | null {
    return logPosition < this.#droppedFromLog ? null : this.#freedLog.slice(logPosition - this.#droppedFromLog);
  }

  /** What is free now, on the nodes that pass the test. */
  freeView(shape: Shape, now: number, test: (node: Node) => boolean = isUnreserved): ClusterView {
    return { nodes: this.open, named: this.named, room: (node) => (test(node) ? shape.room(node, node.free, now) : 0) };
  }

  viewOf(shape: Shape, now: number, spaceOf: (node: Node) => Space): ClusterView {
    const room = (node: Node): number => (shape.mayUse(node, now) ? shape.unitsIn(spaceOf(node)) : 0);
    return { nodes: this.all, named: this.named, room };
  }

  vacatedView(shape: Shape, now: number): ClusterView {
    return this.viewOf(shape, now, (node) => shape.vacated(node));
  }

  /** Whether the bucket's jobs could start if all other jobs ended. A job that could not must not block others. */
  isViable(bucket: Bucket, now: number): boolean {
    const { jobId } = bucket.shape.constraints;
    if (bucket.viableAsOf !== this.version || jobId !== null || (this.timed && bucket.viable)) {
      bucket.viable = fits(bucket, this.vacatedView(bucket.shape, now));
      bucket.viableAsOf = this.version;
    }
    return bucket.viable;
  }

  /**
   * An upper bound on the unreserved room for a shape, or Infinity if there is `enough`. Grants only reduce the room,
   * so the last count plus the room on nodes freed since is a bound. That rejects most shapes without a search.
   */
  maxRoom(shapeGroup: ShapeGroup, enough: number, now: number): number {
    const { shape, countedAt } = shapeGroup;
    if (countedAt === this.logPosition && shapeGroup.maxRoom < enough) return shapeGroup.maxRoom;
    shapeGroup.countedAt = this.logPosition;
    if (countedAt >= this.#droppedFromLog && this.logPosition - countedAt <= this.open.size) {
      for (const node of this.#openedSince(countedAt)) {
        if (isUnreserved(node))
          shapeGroup.maxRoom = combineRoom(shape, shapeGroup.maxRoom, shape.room(node, node.free, now));
      }
      if (shapeGroup.maxRoom < enough) return shapeGroup.maxRoom;
    }
    const counted = maxUnitsIn(this.open, shape, this.freeView(shape, now), enough);
    shapeGroup.maxRoom = counted < enough ? counted : Infinity;
    return shapeGroup.maxRoom;
  }

  /** Each of the nodes freed since that position that still has room. A pass asks this for each of thousands of shapes. */
  #openedSince(from: number): Node[] {
    const to = this.logPosition;
    if (from !== this.#lastOpened.from || to !== this.#lastOpened.to) {
      const nodes = [...new Set(this.freedSince(from))].filter((node) => this.open.has(node) && isUnreserved(node));
      this.#lastOpened = { from, to, nodes };
    }
    return this.#lastOpened.nodes;
  }
}

function isUnreserved(node: Node): boolean {
  return node.reservedFor === null;
}

function onlineCores(offer: NodeOffer): number {
  return offer.unavailable === null ? offer.cores : 0;
}
