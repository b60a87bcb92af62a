import { setTimeout as sleep } from 'node:timers/promises';
import { servicePid } from '../../../core/host/services/start-stop.ts';
import { readProcessFile, signalAll } from '../../../core/node/linux/process-table.ts';
import { runnersOf } from '../../support/runners.ts';
import { headName, type Machine } from '../machine.ts';
import { until } from '../patience.ts';
import { own, type FaultKind } from './kind.ts';

/** When each machine's runners were continued. A fourth freeze in a minute would have them killed. */
const thaws = new WeakMap<Machine, number[]>();

function isSuspended(pid: number): boolean {
  return /^State:\tT/m.test(readProcessFile(pid, 'status'));
}

function freezing(service: 'head' | 'manager'): FaultKind['inflict'] {
  return async (_site, { name, services }, lasting) => {
    const pid = await servicePid(services.folder, service);
    if (pid === null) throw new Error(`The ${service} of ${name} had ended by itself.`);
    process.kill(pid, 'SIGSTOP');
    await lasting();
    process.kill(pid, 'SIGCONT');
  };
}

export const freezes: Record<string, FaultKind> = {
  'head frozen': { holds: own('process'), suits: ({ name }) => name === headName, inflict: freezing('head') },
  'node manager frozen': { holds: own('process'), suits: () => true, inflict: freezing('manager') },
  'runner frozen': {
    holds: own('process'),
    suits: () => true,
    async inflict(site, machine, _lasting, { coin, lastsMs }) {
      const earlier = thaws.get(machine) ?? [];
      await sleep(Math.max(0, (earlier.at(-3) ?? -Infinity) + 60_000 - performance.now()));
      const pids = runnersOf(machine.services);
      signalAll(pids, 'SIGSTOP');
      await sleep(Math.min(lastsMs, 1000));
      if (coin) signalAll(pids, 'SIGCONT');
      await until(`the manager of ${machine.name} continued its runners`, () => !pids.some(isSuspended));
      site.count('frozen runners left for their manager to continue', coin ? 0 : pids.length);
      thaws.set(machine, [...earlier, performance.now()]);
    },
  },
};
