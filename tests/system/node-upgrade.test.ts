import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writePackageLaunchers } from '../../core/cli/local/linux/launchers.ts';
import { copyRuntime } from '../../core/host/install/runtime.ts';
import { installFolder, version } from '../../core/host/installation.ts';
import { readPidFile } from '../../core/host/services/pid-file.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { anInvitation } from '../support/nodes.ts';
import { aStandInTarball } from '../support/server-packages.ts';
import { gate, linesOf, openGate } from '../support/tasks.ts';

function replaceIn(file: string, pattern: RegExp, replacement: string) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacement));
}

test('an old node that cannot work with the head is upgraded under a running task, and survives failed tries', async () => {
  const [head, node] = [await aCluster(), aStoppedCluster()];
  const program = path.join(node.scratch, 'lib/drover-server');
  await copyRuntime(installFolder, program);
  writePackageLaunchers(program);
  replaceIn(path.join(program, 'package.json'), /"version": ".*"/, '"version": "0.0.9"');
  const drover = async (words: string) => (await node.shell(`${program}/bin/drover ${words}`)).stdout;
  await drover(`join ${await anInvitation(head)} --name NODE1 --cores 1`);
  const job = await head.submit([{ commandLine: `echo ran >> runs; ${gate('go')}` }], { requestedNodes: ['NODE1'] });
  await expect.poll(() => linesOf(head, 'runs')).toEqual(['ran']);

  for (const name of readdirSync(path.join(program, 'dist/node')).filter((each) => each.endsWith('.js')))
    replaceIn(path.join(program, 'dist/node', name), /(type: "hello",\s+protocol: )\w+/, '$1 0');
  await drover('restart');
  const row = async () => (await head.api('nodes.list', {})).rows.find(({ name }) => name === 'NODE1');
  await expect.poll(row).toMatchObject({ isIncompatible: true, connected: true });
  const upgrade = () => head.shell('drover node upgrade NODE1 --wait');
  const failure = (text: string) => ({ code: 1, stdout: expect.stringContaining(text) });

  renameSync(path.join(program, 'bin'), path.join(node.scratch, 'bin'));
  expect(await upgrade()).toMatchObject(failure('installed there from npm'));
  renameSync(path.join(node.scratch, 'bin'), path.join(program, 'bin'));

  // This release ends the old node manager, and then cannot start its own.
  const pid = readPidFile(node.folder, 'manager')!.pid;
  const script = `[ $1 = version ] && exit; kill ${pid}; echo No luck. >&2; exit 1`;
  const broken = await aStandInTarball(head.scratch, script);
  await head.shell(`drover package add ${broken}`);
  mkdirSync(path.join(program, 'solvers'));
  expect(await upgrade()).toMatchObject(failure('also holds solvers'));
  rmSync(path.join(program, 'solvers'), { recursive: true });
  expect(await upgrade()).toMatchObject(failure('"drover restart" failed: No luck. The node still runs 0.0.9.'));
  expect(await drover('version')).toBe('0.0.9\n');
  expect(readPidFile(node.folder, 'manager')!.pid).not.toBe(pid);
  await head.shell(`drover package delete ${path.basename(broken)}`);

  // The head's restart loses nothing of an upgrade that it has begun.
  const { rolloutId } = await head.api('nodes.upgrade', { names: ['*'], atATime: 1 });
  await head.kill('head');
  await head.start();
  const rollout = { filters: [{ column: 'id', operator: '=' as const, value: rolloutId! }] };
  const state = async () => (await head.api('logs.operations', rollout)).rows[0]?.state;
  await expect.poll(state, { interval: 250, timeout: 120_000 }).not.toBe('Executing');
  const log = await head.api('logs.read', { log: { kind: 'provisioning', node: 'NODE1' } });
  expect(log.map(({ message }) => message)).toContain(`The node runs ${version}.`);
  expect(await state()).toBe('Committed');
  expect(await row()).toMatchObject({ isIncompatible: false, state: 'Online', health: 'OK' });
  expect(await drover('version')).toBe(`${version}\n`);
  expect(readdirSync(path.dirname(program))).toEqual(['drover-server']);

  openGate(head, 'go');
  expect((await head.ended(job)).state).toBe('Finished');
  expect(linesOf(head, 'runs')).toEqual(['ran']);
  expect(await upgrade()).toMatchObject({ code: 0, stdout: expect.stringContaining('already has that version') });
});
