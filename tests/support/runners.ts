import { readFileSync } from 'node:fs';
import { livingProcesses } from '../../core/node/linux/process-table.ts';
import type { TestCluster } from './cluster.ts';

function argumentsOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

/** The process ids of the runners that were started for this cluster's data folder, and no other. */
export function runnersOf({ folder }: TestCluster): number[] {
  return livingProcesses()
    .map(({ pid }) => pid)
    .filter((pid) =>
      argumentsOf(pid).some((word, at, all) => word.endsWith('/runner.js') && all[at + 1] === folder.path),
    );
}
