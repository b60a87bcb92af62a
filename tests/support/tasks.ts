import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { JobDetail } from '../../core/contract/api/jobs.ts';
import type { Size, Sweep } from '../../core/model/property.ts';
import type { TestCluster } from './cluster.ts';

export function cores(min: number, max: number = min): Size {
  return { unit: 'Core', min, max };
}

export function upTo(end: number): Sweep {
  return { start: 1, end, step: 1 };
}

/** A command that runs until the test opens the gate of that name. */
export function gate(name: string): string {
  return `until [ -e ${name} ]; do sleep 0.02; done`;
}

export function openGate(cluster: TestCluster, name: string): void {
  writeFileSync(path.join(cluster.scratch, name), '');
}

/** The lines that tasks have written to a file in the scratch folder. */
export function linesOf(cluster: TestCluster, name: string): string[] {
  const file = path.join(cluster.scratch, name);
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
}

export async function untilJob(
  cluster: TestCluster,
  jobId: number,
  facts: Partial<Record<keyof JobDetail, unknown>>,
): Promise<void> {
  await expect.poll(() => cluster.api('jobs.get', { jobId })).toMatchObject(facts);
}

export async function taskStates(cluster: TestCluster, jobId: number): Promise<string[]> {
  return (await cluster.api('tasks.list', { jobId, expand: true, limit: 10_000 })).rows.map(({ state }) => state);
}
