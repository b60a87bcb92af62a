import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { TestCluster } from './cluster.ts';

export interface FakeClock {
  /** How far it is from the system's. */
  readonly offsetSeconds: number;
  step(seconds: number): void;
}

/**
 * Gives a clock of their own to the services that `cluster.shell('drover start')` starts. Their monotonic clock, their
 * tasks' and the system's stay as they are. Null where libfaketime is not installed.
 */
export async function aFakeClock(cluster: TestCluster): Promise<FakeClock | null> {
  const [library] = globSync('/usr/lib/*/faketime/libfaketimeMT.so.1');
  if (!library) return null;
  const file = path.join(cluster.scratch, 'clock');
  const clock = {
    offsetSeconds: 0,
    step(seconds: number): void {
      clock.offsetSeconds += seconds;
      writeFileSync(`${file}.new`, `${clock.offsetSeconds < 0 ? '' : '+'}${clock.offsetSeconds}\n`);
      renameSync(`${file}.new`, file);
    },
  };
  clock.step(0);
  const env = Object.assign(cluster.environment, {
    LD_PRELOAD: library,
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_NO_CACHE: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    FAKETIME_FORCE_MONOTONIC_FIX: '0',
  });
  // The first process makes shared memory and removes it as it exits, which one that is killed would never do.
  const keeper = spawn('cat', { env, detached: true, stdio: ['pipe', 'pipe', 'inherit'] });
  keeper.stdin.write('\n');
  await once(keeper.stdout, 'data');
  cluster.environment['FAKETIME_SHARED'] = `/faketime_sem_${keeper.pid} /faketime_shm_${keeper.pid}`;
  cluster.undoOnRemoval.push(() => keeper.stdin.end());
  return clock;
}
