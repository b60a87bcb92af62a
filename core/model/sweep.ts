import type { Sweep } from './property.ts';

export function sweepLength({ start, end, step }: Sweep): number {
  return Math.floor((end - start) / step) + 1;
}

/** Sub-tasks count from 1, whatever the sweep starts at. */
export function sweepIndex({ start, step }: Sweep, subtask: number): number {
  return start + (subtask - 1) * step;
}

/** A run of n asterisks becomes the index, filled with zeros to n digits and never cut. */
export function withIndex(text: string, index: number | null): string {
  if (index === null || !text.includes('*')) return text;
  const sign = index < 0 ? '-' : '';
  return text.replaceAll(/\*+/g, (run) => sign + String(Math.abs(index)).padStart(run.length, '0'));
}
