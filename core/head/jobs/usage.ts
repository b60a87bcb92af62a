import type { Attempt, AttemptResult } from './attempt.ts';

function sum(total: number | null, more: number | null): number | null {
  return more === null ? total : (total ?? 0) + more;
}

function most(peak: number | null, another: number | null): number | null {
  return another === null ? peak : Math.max(peak ?? 0, another);
}

/** Adds an attempt that has ended to the totals of its task and its job. */
export function addUsage({ subtask: { task }, startTime }: Attempt, result: AttemptResult): void {
  const {
    facts,
    job: { usage },
  } = task;
  usage.userMs += result.userMs ?? 0;
  usage.kernelMs += result.kernelMs ?? 0;
  usage.summedMemoryKb += result.peakMemoryKb ?? 0;
  usage.peakMemoryKb = most(usage.peakMemoryKb, result.peakMemoryKb);

  if (task.settings.type === 'Basic') {
    const { exitCode, message, endTime, userMs, kernelMs, peakMemoryKb, outputCut } = result;
    Object.assign(facts, { exitCode, message, startTime, userMs, kernelMs, peakMemoryKb, outputCut });
    facts.endTime = result.state === 'Requeued' ? null : endTime;
    return;
  }
  facts.startTime ??= startTime;
  facts.endTime = task.hasEnded || task.openEnded ? result.endTime : null;
  facts.userMs = sum(facts.userMs, result.userMs);
  facts.kernelMs = sum(facts.kernelMs, result.kernelMs);
  facts.peakMemoryKb = most(facts.peakMemoryKb, result.peakMemoryKb);
  // A sweep shows its latest failure, and 0 only when it has none.
  if (result.state === 'Failed') Object.assign(facts, { exitCode: result.exitCode, message: result.message });
  else if (task.hasEnded && task.counts.failed === 0) facts.exitCode = result.exitCode;
}
