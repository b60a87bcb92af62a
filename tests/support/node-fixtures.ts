import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { livingProcesses } from '../../core/node/linux/process-table.ts';
import { StandInHead } from './stand-in-head.ts';

export function aStandInHead(): Promise<StandInHead> {
  const head = new StandInHead();
  onTestFinished(() => head.remove());
  return head.start();
}

export function living(pids: number[]): number[] {
  return livingProcesses()
    .map(({ pid }) => pid)
    .filter((pid) => pids.includes(pid));
}

/** The process ids that a task prints, one a line, once it has printed so many. */
export async function printedPids(head: StandInHead, id: number, count: number): Promise<number[]> {
  const lines = () => head.bytes(id).toString().split('\n').slice(0, -1);
  await expect.poll(lines).toHaveLength(count);
  return lines().map(Number);
}

export function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** A command that waits until a file of that name is in its folder. */
export function until(name: string): string {
  return `until [ -e ${name} ]; do sleep 0.02; done`;
}
