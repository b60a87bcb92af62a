import { setTimeout as sleep } from 'node:timers/promises';
import { servicePid } from '../../../core/host/services/start-stop.ts';
import { TestCluster } from '../../support/cluster.ts';
import { crashesOf } from '../checks/logs.ts';
import { until } from '../patience.ts';
import { partsOf, type FaultKind } from './kind.ts';

/** Longer than a heartbeat, at which a manager that was frozen drops its connection. */
const settleMs = 1500;

/** A copy may take the place of a node that is away, so the node and the head are spared other outages meanwhile. */
export const clone: FaultKind = {
  holds: (node, { head }) => [...partsOf(node, 'process', 'link', 'disk'), ...partsOf(head, 'process', 'disk')],
  suits: ({ link }) => link !== null,
  everyRounds: 2,
  async inflict(site, node, _lasting, { coin: isOnAnotherMachine }) {
    const copy = new TestCluster();
    try {
      // A file may go while it is copied, which cp reports.
      await copy.shell(`cp -a ${node.services.folder.path} "$DROVER_HOME"`);
      // There it would find nothing of the original's runners.
      if (isOnAnotherMachine) await copy.shell('rm -r "$DROVER_HOME"/runners/*');
      await sleep(settleMs);
      await site.untilConnected(node);
      const { code, stderr } = await copy.shell('drover start');
      if (code === 0 || !/a copy of (its|a) data folder/.test(stderr))
        throw new Error(`A copy of ${node.name} was not refused as one. ${stderr}`);
      const byHead = stderr.includes('is already connected');
      site.count(byHead ? 'clones refused by the head' : "clones that saw the original's tasks and stood back");
      if (byHead)
        await until('a refused copy had exited', async () => (await servicePid(copy.folder, 'manager')) === null);
      site.broken.push(...crashesOf(`A copy of ${node.name}`, copy));
    } finally {
      await copy.remove();
    }
  },
};
