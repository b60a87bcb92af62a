import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import type { TestCluster } from './cluster.ts';

export interface SmallDisk {
  /** Takes every free block. */
  fill(): void;
  free(): void;
}

const megabyte = Buffer.alloc(2 ** 20);

/** Puts the data folder of a cluster that is not started on a tmpfs of its own. Null where none can be mounted. */
export function aSmallDisk(cluster: TestCluster, megabytes: number): SmallDisk | null {
  const { folder } = cluster;
  mkdirSync(folder.path);
  try {
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'drover-test', folder.path], { stdio: 'ignore' });
  } catch {
    return null;
  }
  const filler = folder.file('filler');
  // Lazily, since this process keeps the folder open for its sockets.
  cluster.undoOnRemoval.push(() => execFileSync('umount', ['--lazy', folder.path]));
  return {
    fill() {
      try {
        for (let written = 0; written < megabytes; written++) appendFileSync(filler, megabyte);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(filler, { force: true }),
  };
}

/** A database can still write into what its log has already taken of a full disk. A job with these outgrows that. */
export const bulkyTasks = Array.from({ length: 200 }, () => ({ commandLine: `: ${'x'.repeat(30_000)}` }));
