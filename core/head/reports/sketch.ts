/**
 * A sketch counts durations in buckets that widen by a fixed ratio, so that sketches can be added and any
 * percentile read from their sum to within 0.9%. It is stored as pairs of a bucket (2 bytes) and its count (4).
 */
import type { Database } from 'better-sqlite3';

const ratio = 1.018;
const pairBytes = 6;

/** By bucket. Bucket 0 is for no time at all, and bucket n for up to `ratio ** (n - 1)` ms. */
type Counts = Map<number, number>;

function add(counts: Counts, bucket: number, count: number): void {
  counts.set(bucket, (counts.get(bucket) ?? 0) + count);
}

function addSketch(counts: Counts, sketch: Buffer): Counts {
  for (let at = 0; at < sketch.length; at += pairBytes)
    add(counts, sketch.readUInt16LE(at), sketch.readUInt32LE(at + 2));
  return counts;
}

function encoded(counts: Counts): Buffer {
  const sketch = Buffer.alloc(counts.size * pairBytes);
  let at = 0;
  for (const [bucket, count] of counts) at = sketch.writeUInt32LE(count, sketch.writeUInt16LE(bucket, at));
  return sketch;
}

export function sketchOf(durationsMs: number[]): Buffer {
  const counts: Counts = new Map();
  for (const ms of durationsMs) add(counts, ms < 1 ? 0 : 1 + Math.ceil(Math.log(ms) / Math.log(ratio)), 1);
  return encoded(counts);
}

/** By nearest rank. */
function percentiles(counts: Counts, percents: number[]): (number | null)[] {
  const buckets = [...counts].sort(([a], [b]) => a - b);
  const total = buckets.reduce((sum, [, count]) => sum + count, 0);
  return percents.map((percent) => {
    let rank = Math.ceil((percent * total) / 100);
    const [bucket] = buckets.find(([, count]) => (rank -= count) <= 0) ?? [];
    if (bucket === undefined) return null;
    return bucket === 0 ? 0 : (2 * ratio ** (bucket - 1)) / (ratio + 1);
  });
}

/** `add_sketches(a, b)`, and the aggregate `median_and_p95(sketch)`, which gives a JSON pair. No view uses them. */
export function addSketchFunctions(database: Database): void {
  database.function('add_sketches', (a: Buffer, b: Buffer) => encoded(addSketch(addSketch(new Map(), a), b)));
  database.aggregate<Counts>('median_and_p95', {
    start: () => new Map(),
    step: (counts, sketch: unknown) => addSketch(counts, sketch as Buffer),
    result: (counts) => JSON.stringify(percentiles(counts, [50, 95])),
  });
}
