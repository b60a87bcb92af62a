/**
 * The runner's `Platform` for Linux. This folder starts tasks with posix_spawn, and tracks and reaps their processes.
 */
import { constants, readFileSync, writeFileSync } from 'node:fs';
import type { Account, Platform } from '../platform.ts';
import { accountSocket } from './account-socket.ts';
import { switchAccount } from './account.ts';
import { PipeAppender } from './appender.ts';
import { F_SETFL, libc } from './libc.ts';
import { ProcessTracker } from './process-tracker.ts';
import { LinuxSpawner } from './spawner.ts';
import { TaskCgroups } from './task-cgroups.ts';
import { LinuxWorker } from './worker-process.ts';

/** Tasks inherit the score, so if memory runs out between two samples the kernel takes a task before a service. */
function raiseOomScore(): void {
  const file = '/proc/self/oom_score_adj';
  writeFileSync(file, String(Math.min(1000, Number(readFileSync(file, 'utf8')) + 500)));
}

export function linuxPlatform(runnerId: number): Platform {
  raiseOomScore();
  let account: Account | undefined;
  const cgroups = new TaskCgroups(runnerId);
  const spawner = new LinuxSpawner(new ProcessTracker(runnerId, cgroups), cgroups);
  return {
    switchAccount: (name) => void (account ??= switchAccount(name, (entry) => cgroups.open(entry))),
    account: () => account!,
    accountSocket,
    spawner,
    startWorker: (command, observer) => new LinuxWorker(spawner, command, observer),
    appending: {
      appenderFor: (file, identity) => new PipeAppender(file, identity),
      switchToAppending: (file) => void libc.fcntl(file, F_SETFL, constants.O_APPEND),
    },
    exit: libc.exit,
  };
}
