import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parseInvitation } from '../../core/host/client/invitation.ts';
import { readMembership } from '../../core/host/folder/membership.ts';
import { servicePid, stopServices } from '../../core/host/services/start-stop.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { aFreeAddress } from '../support/free-ports.ts';
import { anInvitation, aNode } from '../support/nodes.ts';
import { printed } from '../support/shell-checks.ts';
import { cores, gate, linesOf, openGate } from '../support/tasks.ts';
import { aUser, password } from '../support/users.ts';

const onNode = { requestedNodes: ['NODE1'], size: cores(1) };

async function backUp(cluster) {
  await printed(cluster, 'drover backup backup.tar.gz');
  return path.join(cluster.scratch, 'backup.tar.gz');
}

test('nodes, tasks and logins find the replacement, and the old head stays down', async () => {
  const old = await aCluster();
  const node = await aNode(old);
  await aUser(old);
  const { address, fingerprint } = (await old.api('network.status', {}))!;
  const standby = await aFreeAddress();
  expect((await old.shell('cluscfg setparams HeadAddresses=a:b')).stderr).toContain('"a:b" is not an address');
  await printed(old, `cluscfg setparams "HeadAddresses=${address}, ${standby}"`);
  await expect.poll(() => readMembership(node.folder)?.headAddresses).toEqual([address, standby]);
  expect(parseInvitation(await anInvitation(old)).addresses).toEqual([address, standby]);
  const login = `drover login ${address} --user user1 --password-stdin <<<'${password}'`;
  await printed(node, `${login} --fingerprint ${fingerprint}`);

  const survivor = await old.submit([{ commandLine: `echo >> runs; ${gate('go')}; job view $CCP_JOBID` }], onNode);
  await old.submit([{ commandLine: `echo $$ >> own; ${gate('never')}` }], { requestedNodes: ['HEAD'] });
  await expect.poll(() => [...linesOf(old, 'runs'), ...linesOf(old, 'own')]).toHaveLength(2);
  const file = await backUp(old);
  const head = aStoppedCluster();
  const restore = `drover restore ${file} --listen ${standby}`;
  expect((await head.shell(restore)).stderr).toContain(`still answers at ${address}`);

  await old.kill('head');
  await printed(head, restore);
  await expect.poll(() => readMembership(node.folder)?.term).toBeGreaterThan(0);
  expect((await old.shell('drover start')).stderr).toContain(`replaced by the one at ${standby}`);
  expect(() => process.kill(Number(linesOf(old, 'own')[0]), 0)).toThrow('ESRCH');

  await head.api('backup.release', {});
  openGate(old, 'go');
  expect(await head.ended(survivor)).toMatchObject({ state: 'Finished' });
  expect(linesOf(old, 'runs')).toHaveLength(1);
  expect(await printed(node, `${login}; job view ${survivor} /scheduler:${address}`)).toContain('Finished');

  await stopServices(head.folder, true);
  expect((await old.shell('drover start')).stderr).toContain('has been replaced');
  // Had the two never met, the old head would start. The node still does not go back to it.
  rmSync(old.folder.file('successor.json'));
  await old.start();
  expect((await node.shell(`drover repoint ${address}`)).stderr).toContain('a head that has been replaced');
  expect(await old.api('nodes.get', { name: 'NODE1' })).toMatchObject({ connected: false });

  await head.start();
  await expect.poll(() => servicePid(old.folder, 'head')).toBeNull();
  expect(await head.ended(await head.submit([{ commandLine: 'true' }], onNode))).toMatchObject({ state: 'Finished' });
});

test('a node that was told of no other address is pointed at its head, and at no other', async () => {
  const [head, other] = await Promise.all([aCluster(), aCluster()]);
  const node = await aNode(head);
  const jobId = await head.submit([{ commandLine: `echo >> runs; ${gate('go')}` }], onNode);
  await expect.poll(() => linesOf(head, 'runs')).toHaveLength(1);
  const { address } = (await head.api('network.listen', { address: await aFreeAddress() }))!;
  const foreign = (await other.api('network.listen', { address: '127.0.0.1:0' }))!.address;
  const before = readMembership(node.folder);

  expect((await node.shell(`drover repoint ${foreign}`)).stderr).toContain('different certificate');
  expect(readMembership(node.folder)).toEqual(before);
  expect((await head.shell(`drover repoint ${address}`)).stderr).toContain('holds no joined node');
  expect(await printed(node, `drover repoint ${foreign} ${address}`)).toContain(`is at ${address}`);
  openGate(head, 'go');
  expect(await head.ended(jobId)).toMatchObject({ state: 'Finished' });
  expect(linesOf(head, 'runs')).toHaveLength(1);
});
