import { servicePid } from '../../../core/host/services/start-stop.ts';
import { messageOf } from '../../../core/model/refusal.ts';
import { runnersOf } from '../../support/runners.ts';
import { bulkyTasks } from '../../support/small-disk.ts';
import { frailName, headName, start } from '../machine.ts';
import type { Site } from '../site.ts';
import { own, type FaultKind } from './kind.ts';

function killing(service: 'head' | 'manager'): FaultKind['inflict'] {
  return async (site, machine, lasting) => {
    if ((await servicePid(machine.services.folder, service)) !== null) await machine.services.kill(service);
    else site.broken.push(`The ${service} of ${machine.name} had ended by itself.`);
    await lasting();
    await start(machine);
  };
}

/** A job that is acknowledged all the same is the head's to keep, and never submitted. */
async function expectRefusal(site: Site): Promise<void> {
  const job = { settings: { name: 'bulk' }, tasks: bulkyTasks };
  const refusal = await site.apiOnce('jobs.create', job).then(() => null, messageOf);
  if (refusal !== null && !/disk is full|drover start|token|log ?in/i.test(refusal))
    site.broken.push(`A full disk was refused in unclear words: ${refusal}`);
}

export const breakdowns: Record<string, FaultKind> = {
  'head killed': { holds: own('process'), suits: ({ name }) => name === headName, inflict: killing('head') },
  'node manager killed': { holds: own('process'), suits: () => true, inflict: killing('manager') },
  'runner killed': {
    holds: own('process'),
    suits: ({ name }) => name === frailName,
    async inflict(_site, { services }) {
      for (const pid of runnersOf(services)) process.kill(pid, 'SIGKILL');
    },
  },
  'link cut': {
    holds: own('link'),
    suits: ({ link }) => link !== null,
    async inflict(_site, { link }, lasting) {
      link!.cut();
      await lasting();
      link!.restore();
    },
  },
  'disk filled': {
    holds: own('disk'),
    suits: ({ disk }) => disk !== null,
    async inflict(site, machine, lasting) {
      machine.diskWasFull = true;
      machine.disk!.fill();
      if (machine === site.head) await expectRefusal(site);
      await lasting();
      machine.disk!.free();
    },
  },
  'clock stepped': {
    holds: own('clock'),
    isOutage: false,
    suits: ({ clock }) => clock !== null,
    inflict: async (_site, { clock }, _lasting, { stepSeconds }) => clock!.step(stepSeconds),
  },
};
