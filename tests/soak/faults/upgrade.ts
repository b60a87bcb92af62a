import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { writePackageLaunchers } from '../../../core/cli/local/linux/launchers.ts';
import { copyRuntime } from '../../../core/host/install/runtime.ts';
import { installFolder, version } from '../../../core/host/installation.ts';
import { headName, run, start, type Machine } from '../machine.ts';
import { isConflict, isOutage, until } from '../patience.ts';
import type { Site } from '../site.ts';
import { partsOf, type FaultKind } from './kind.ts';

const olderVersion = '0.0.9';
const mostRollouts = 10;

function programOf({ services }: Machine): string {
  return path.join(services.scratch, 'lib/drover-server');
}

/** Has the node run this build under an older version, laid out as the tar.gz is. */
async function makeOlder(site: Site, node: Machine): Promise<void> {
  const program = programOf(node);
  if (!existsSync(program)) {
    await copyRuntime(installFolder, program);
    writePackageLaunchers(program);
    const { environment } = node.services;
    environment['PATH'] = path.join(program, 'bin') + path.delimiter + environment['PATH'];
  }
  const manifest = path.join(program, 'package.json');
  writeFileSync(manifest, readFileSync(manifest, 'utf8').replace(/"version": ".*"/, `"version": "${olderVersion}"`));
  await start(node, 'drover restart --downgrade');
  await site.untilConnected(node);
}

async function olderNodes({ api }: Site): Promise<string[]> {
  return (await api('nodes.list', {})).rows.filter((row) => row.version !== version).map(({ name }) => name);
}

/** Resolves to why each upgrade failed that did. The order is given once, since an outage may hide that it was taken. */
async function rollOut({ api, apiOnce }: Site, names: string[]): Promise<string[]> {
  const upgrades = { column: 'name', operator: 'contains', value: 'Upgrading node ' } as const;
  const operations = async (): Promise<{ id: number; state: string }[]> =>
    (await api('logs.operations', { filters: [upgrades] })).rows;
  const earlier = new Set((await operations()).map(({ id }) => id));
  await apiOnce('nodes.upgrade', { names, atATime: 1 }).catch((error: unknown) => {
    if (!isOutage(error) && !isConflict(error)) throw error;
  });
  const isOver = async (): Promise<boolean> => (await api('rollouts.list', {})).length === 0;
  // Each node's turn is waited for by itself, since on a busy machine one can take minutes.
  for (let turn = 1; turn < names.length; turn++)
    await until(
      `the rolling upgrade had passed ${turn} of its nodes`,
      async () => (await isOver()) || (await operations()).length > earlier.size + turn,
    );
  await until('the rolling upgrade had ended', isOver);
  const failed = (await operations()).filter(({ id, state }) => !earlier.has(id) && state !== 'Committed');
  const logs = await Promise.all(failed.map(({ id }) => api('logs.read', { log: { kind: 'operation', id } })));
  return logs.map((entries) => entries.at(-1)?.message ?? '');
}

/** An outage may fail a node's upgrade. The node must then come back, and be upgraded by a later rollout. */
async function upgradeAll(site: Site): Promise<void> {
  for (let rollouts = 0; ; rollouts++) {
    const { ended } = site.outages;
    for (const node of site.nodes) await site.untilConnected(node);
    const names = await olderNodes(site);
    if (names.length === 0) return;
    if (rollouts === mostRollouts) throw new Error(`${rollouts} rollouts did not upgrade ${names.join(', ')}.`);
    const failures = await rollOut(site, names);
    site.count('node upgrades failed by an outage', failures.length);
    if (site.outages.begun === ended)
      for (const failure of failures) site.broken.push(`An upgrade failed with no outage: ${failure}`);
  }
}

export const upgrade: FaultKind = {
  holds: (head, { nodes }) => [...partsOf(head, 'administrator'), ...nodes.flatMap((node) => partsOf(node, 'process'))],
  suits: ({ name }) => name === headName,
  everyRounds: 16,
  isOutage: false,
  async inflict(site) {
    await Promise.all(site.nodes.map((node) => makeOlder(site, node)));
    site.count('nodes upgraded', (await olderNodes(site)).length);
    await upgradeAll(site);
    for (const node of site.nodes) {
      const installed = (await run(node, 'drover version')).trim();
      if (installed !== version)
        site.broken.push(`${node.name} is listed as upgraded, and has ${installed} installed.`);
      const parent = path.dirname(programOf(node));
      await until(`the upgrade of ${node.name} had cleared up`, () => readdirSync(parent).length === 1);
    }
  },
};
