import type { Requirement } from '../placement/fit.ts';
import { Shape, type Constraints } from '../placement/shape.ts';
import { bisect } from './bisect.ts';
import { Heap } from './heap.ts';
import type { Job } from './job.ts';

export function byRank(a: Job, b: Job): number {
  return (
    a.shareLevel - b.shareLevel ||
    b.request.priority - a.request.priority ||
    Number(b.keepsTurn) - Number(a.keepsTurn) ||
    a.standing - b.standing ||
    (a.isOverdue ? a.agingSince! - b.agingSince! : 0) ||
    a.owner.rank - b.owner.rank ||
    a.request.order - b.request.order ||
    a.id - b.id
  );
}

/** The buckets that share a shape, with a cached bound on the room for that shape. */
export interface ShapeGroup {
  readonly key: string;
  readonly shape: Shape;
  readonly buckets: Map<string, Bucket>;
  /** The shape has room for at most this many units, as of position `countedAt` in the log of freed nodes. */
  maxRoom: number;
  countedAt: number;
}

/** Waiting jobs with equal requirements. If the first cannot be served, none can, so a pass tries only the first. */
export interface Bucket extends Requirement {
  readonly key: string;
  readonly shapeGroup: ShapeGroup;
  /** Copied from its jobs, so that a pass can skip the bucket without reading a job. */
  readonly pool: string;
  readonly licensed: boolean;
  readonly jobs: Heap<'indexInBucket', Job>;
  /** The cached result of `Nodes.isViable`, and the `Nodes.version` for which it holds. */
  viable: boolean;
  viableAsOf: number;
  blockedInPass: number;
  /** No search for victims is made before this time. */
  nextSearchAt: number;
}

export function firstOf(bucket: Bucket): Job {
  return bucket.jobs.first!;
}

/** The jobs that wait to start or to grow. A job's rank must not change while it is here, unless `reorder` follows. */
export class Queue {
  /** Sorted by the rank of each bucket's first job. */
  readonly buckets: Bucket[] = [];
  readonly #shapeGroups: Map<string, ShapeGroup> = new Map();

  add(job: Job, constraints: Constraints, need: number): void {
    const bucket = this.#bucketFor(job, constraints, need);
    const { first } = bucket.jobs;
    const leads = !first || byRank(job, first) < 0;
    if (first && leads) this.buckets.splice(this.#placeOf(first), 1);
    bucket.jobs.add(job);
    if (leads) this.buckets.splice(this.#placeOf(job), 0, bucket);
    job.bucket = bucket;
  }

  remove(job: Job): void {
    const { bucket } = job;
    if (!bucket) return;
    job.bucket = undefined;
    const led = bucket.jobs.first === job;
    if (led) this.buckets.splice(this.#placeOf(job), 1);
    bucket.jobs.remove(job);
    const { first } = bucket.jobs;
    if (first && led) this.buckets.splice(this.#placeOf(first), 0, bucket);
    if (!first) bucket.shapeGroup.buckets.delete(bucket.key);
    if (bucket.shapeGroup.buckets.size === 0) this.#shapeGroups.delete(bucket.shapeGroup.key);
  }

  reorder(): void {
    for (const { jobs } of this.buckets) jobs.reorder();
    this.buckets.sort((a, b) => byRank(firstOf(a), firstOf(b)));
  }

  #placeOf(job: Job): number {
    return bisect(this.buckets.length, (index) => byRank(firstOf(this.buckets[index]!), job) >= 0);
  }

  #bucketFor(job: Job, constraints: Constraints, need: number): Bucket {
    const shapeKey = JSON.stringify(Object.values(constraints));
    let shapeGroup = this.#shapeGroups.get(shapeKey);
    if (!shapeGroup) {
      shapeGroup = { key: shapeKey, shape: new Shape(constraints), buckets: new Map(), maxRoom: 0, countedAt: -1 };
      this.#shapeGroups.set(shapeKey, shapeGroup);
    }
    const { pool, runTime, licenses } = job.request;
    const key = JSON.stringify([
      need,
      job.starting,
      // A promoted job must not hide an equal one that has a claim on running jobs.
      job.isPromoted,
      job.units > 0,
      pool,
      runTime,
      licenses,
      job.isLimited ? job.owner.name : 0,
    ]);
    let bucket = shapeGroup.buckets.get(key);
    if (!bucket) {
      const licensed = Object.keys(licenses).length > 0;
      const jobs = new Heap<'indexInBucket', Job>('indexInBucket', byRank);
      bucket = {
        key,
        shapeGroup,
        pool,
        licensed,
        shape: shapeGroup.shape,
        need,
        jobs,
        viable: false,
        viableAsOf: -1,
        blockedInPass: -1,
        nextSearchAt: -Infinity,
      };
      shapeGroup.buckets.set(key, bucket);
    }
    return bucket;
  }
}
