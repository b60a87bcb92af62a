import type { IndexRange, Sweep } from './property.ts';
import type { TaskSettings } from './task-properties.ts';

/** `{*}` and HPC Pack's `^*`. In bash's `${*}` and after cmd's `^^`, the asterisk stays an index. */
const literalAsterisk = /(?<!\$)\{\*\}|(?<!\^)\^\*/;
const asterisks = new RegExp(String.raw`${literalAsterisk.source}|(\*+)`, 'g');
/** For each list, the number of sub-tasks up to the end of each of its ranges. */
const totalsByList = new WeakMap<Sweep, number[]>();

function rangeLength({ start, end, step }: IndexRange): number {
  return Math.floor((end - start) / step) + 1;
}

export function rangesOf({ start, end, step, more = [] }: Sweep): IndexRange[] {
  return [{ start, end, step }, ...more];
}

function totalsOf(list: Sweep): number[] {
  let totals = totalsByList.get(list);
  if (totals) return totals;
  let total = 0;
  totals = rangesOf(list).map((range) => (total += rangeLength(range)));
  totalsByList.set(list, totals);
  return totals;
}

export function sweepOverLines(lines: string[]): Sweep {
  return { start: 1, end: lines.length, step: 1, lines };
}

export function isOverLines(sweep: Sweep | null | undefined): boolean {
  return sweep?.inputs !== undefined || sweep?.lines !== undefined;
}

export function sweepLength(sweep: Sweep): number {
  return sweep.more ? totalsOf(sweep).at(-1)! : rangeLength(sweep);
}

/** Sub-tasks count from 1, whatever the sweep starts at. A sweep over lines has no index, and keeps its asterisks. */
export function sweepIndex(sweep: Sweep, subtask: number): number | null {
  if (isOverLines(sweep)) return null;
  if (!sweep.more || subtask <= rangeLength(sweep)) return sweep.start + (subtask - 1) * sweep.step;
  const totals = totalsOf(sweep);
  const before = totals.findLastIndex((total) => total < subtask);
  return sweepIndex(sweep.more[before]!, subtask - totals[before]!);
}

/** What takes the place of `*`: a sweep's index, or the number of a service's or a node task's sub-task. */
export function indexOf({ type, sweep }: Pick<TaskSettings, 'type' | 'sweep'>, subtask: number): number | null {
  if (sweep) return sweepIndex(sweep, subtask);
  return type === 'Basic' ? null : subtask;
}

export function subtaskWithIndex(sweep: Sweep, index: number): number | undefined {
  let before = 0;
  for (const range of rangesOf(sweep)) {
    const steps = (index - range.start) / range.step;
    if (index <= range.end && steps >= 0 && Number.isInteger(steps)) return before + steps + 1;
    before += rangeLength(range);
  }
  return undefined;
}

export function hasOverlap(sweep: Sweep): boolean {
  const ranges = rangesOf(sweep).sort((a, b) => a.start - b.start);
  return ranges.slice(1).some(({ start }, before) => start <= ranges[before]!.end);
}

export function hasLiteralAsterisk(text: string): boolean {
  return literalAsterisk.test(text);
}

/** A run of n asterisks becomes the index, filled with zeros to n digits and never cut. An escaped one stays. */
export function withIndex(text: string, index: number | null): string {
  if (index === null || !text.includes('*')) return text;
  const sign = index < 0 ? '-' : '';
  return text.replaceAll(asterisks, (_, run?: string) =>
    run ? sign + String(Math.abs(index)).padStart(run.length, '0') : '*',
  );
}
