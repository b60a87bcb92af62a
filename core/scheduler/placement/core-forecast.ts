import { bisect } from '../state/bisect.ts';
import type { Job } from '../state/job.ts';
import type { Nodes } from '../state/nodes.ts';
import type { Requirement } from './fit.ts';
import type { Shape } from './shape.ts';

/** About how many cores that many units take. */
export function coresFor(nodes: Nodes, { shape, need }: Requirement, units: number, now: number): number {
  const { exclusive } = shape.constraints;
  if (!exclusive && shape.coresPerUnit !== null) return units * shape.coresPerUnit;
  const node = nodes.all.find((each) => shape.couldUse(each, need, now));
  if (!node) return units;
  const share = units / shape.unitsIn(shape.vacated(node));
  return node.offer.cores * (exclusive ? Math.ceil(share) : share);
}

/** When cores come free on the nodes that a shape may use. It only counts them, and ignores which node has which. */
export class CoreForecast {
  readonly totalCores: number = 0;
  #free: number = 0;
  #time: number;
  /** Latest first, so that the next is taken from the end. */
  readonly #ends: { at: number; cores: number }[];

  constructor(nodes: Nodes, shape: Shape, now: number, endOf: (job: Job) => number) {
    const held = new Map<Job, number>();
    for (const node of nodes.all) {
      if (shape.room(node, node.empty, now) === 0) continue;
      this.totalCores += node.offer.cores;
      const { cores, exclusiveTo } = node.free;
      if (exclusiveTo) held.set(exclusiveTo, (held.get(exclusiveTo) ?? 0) + cores);
      else this.#free += cores;
      for (const [job, units] of node.unitsByJob) {
        let total = held.get(job) ?? 0;
        for (const unit of units) total += unit.cores.length;
        held.set(job, total);
      }
    }
    this.#time = now;
    this.#ends = [...held].map(([job, cores]) => ({ at: endOf(job), cores })).sort((a, b) => b.at - a.at || 0);
  }

  /** Moves on to the first time at which that many cores are free, and says how many more are free then. */
  waitFor(cores: number): { at: number; spareCores: number } {
    for (let next; (next = this.#ends.at(-1)) && (this.#free < cores || next.at <= this.#time); this.#ends.pop()) {
      this.#free += next.cores;
      this.#time = Math.max(this.#time, next.at);
    }
    return { at: this.#time, spareCores: this.#free - cores };
  }

  /** Starts a job as soon as it fits, and no sooner than the last one. */
  start(cores: number, durationMs: number): void {
    const at = this.waitFor(cores).at + durationMs;
    this.#free -= cores;
    this.#freeAt(at, cores);
  }

  /** Runs tasks of that much core time on up to `maxCores`, which they take as they come free. */
  spend(coreMs: number, maxCores: number): void {
    let [left, cores] = [coreMs, 0];
    this.waitFor(1);
    while (this.#time < Infinity && (cores > 0 || this.#free > 0)) {
      const taken = Math.min(this.#free, maxCores - cores);
      this.#free -= taken;
      cores += taken;
      const end = this.#time + left / cores;
      const next = this.#ends.at(-1)?.at ?? Infinity;
      if (cores === maxCores || end <= next) return this.#freeAt(end, cores);
      left -= cores * (next - this.#time);
      this.waitFor(1);
    }
  }

  #freeAt(at: number, cores: number): void {
    this.#ends.splice(
      bisect(this.#ends.length, (index) => this.#ends[index]!.at < at),
      0,
      { at, cores },
    );
  }
}
