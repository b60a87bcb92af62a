import type { TimelineSpan } from '../../../core/contract/api/jobs.ts';

const shortestGapMs = 1000;

export interface PlacedSpan extends TimelineSpan {
  offsetMs: number;
  ms: number;
}

export interface Layout {
  /** In the order of their starts. */
  spans: PlacedSpan[];
  lengthMs: number;
  leftOutMs: number;
}

/** Leaves out the times in which the job held no core, as before a requeue, since they would dwarf its runs. */
export function withoutGaps(spans: TimelineSpan[], now: number): Layout {
  const sorted = spans.toSorted((a, b) => a.startTime - b.startTime);
  const from = sorted[0]!.startTime;
  let [latestEnd, leftOutMs] = [from, 0];
  const placed = sorted.map((span): PlacedSpan => {
    const { startTime } = span;
    const endTime = span.endTime ?? Math.max(now, startTime);
    if (startTime - latestEnd >= shortestGapMs) leftOutMs += startTime - latestEnd;
    latestEnd = Math.max(latestEnd, endTime);
    return { ...span, offsetMs: startTime - from - leftOutMs, ms: endTime - startTime };
  });
  return { spans: placed, lengthMs: Math.max(1, latestEnd - from - leftOutMs), leftOutMs };
}
