/** The runner's `Platform` for Windows. This folder logs accounts on, and runs tasks through cmd.exe in job objects. */
import { randomUUID } from 'node:crypto';
import type { Platform } from '../platform.ts';
import { Identity } from './identity.ts';
import { ProcessTracker } from './process-tracker.ts';
import { terminateProcess, thisProcess } from './spawn.ts';
import { WindowsSpawner } from './spawner.ts';
import { WindowsWorker } from './worker-process.ts';

export function windowsPlatform(): Platform {
  const identity = new Identity();
  const spawner = new WindowsSpawner(new ProcessTracker(), identity);
  return {
    switchAccount: (account, logon) => identity.switchAccount(account, logon),
    account: () => identity.account(),
    // Only its creator, administrators and the system can write to a pipe.
    accountSocket: () => ({ address: `\\\\.\\pipe\\drover-tasks-${randomUUID()}`, admits: () => true }),
    spawner,
    startWorker: (command, observer) => new WindowsWorker(spawner, command, observer),
    exit(code) {
      identity.close();
      terminateProcess(thisProcess, code);
      return process.exit(code);
    },
  };
}
