import { setTimeout as sleep } from 'node:timers/promises';
import type { System } from '../system.ts';
import { readCounters } from './counters.ts';
import { runsAsSystem, windowsHardware } from './machine.ts';

/** Windows kills a runner's tasks as it closes its handles, of which the pipe may be the first. */
const handlesClosedMs = 1000;

export const system: System = {
  switchesAccounts: runsAsSystem(),
  readCounters,
  hardware: () => Promise.resolve(windowsHardware()),
  killProcessesOf: () => sleep(handlesClosedMs),
};
