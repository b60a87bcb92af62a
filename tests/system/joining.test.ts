import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';

const setupLogs = ({ folder }) =>
  readdirSync(folder.file('HPCSetupLogs'))
    .map((name) => readFileSync(folder.file('HPCSetupLogs', name), 'utf8'))
    .join('');

test('one pasted line adds a node, whose folder then starts, stops and joins again as expected', async () => {
  const cluster = await aCluster();
  expect((await cluster.shell('drover node invite')).stderr).toContain('drover start --listen');
  const { listening } = JSON.parse((await cluster.shell('drover start --listen 127.0.0.1:0 --json')).stdout);
  const { stdout: invitation } = await cluster.shell('drover node invite');
  expect(invitation).toMatch(/^[\w.-]+\n$/);

  const node = aStoppedCluster();
  const joined = { code: 0, stdout: 'Node NODE1 is in the cluster HEAD, and is Online.\n', stderr: '' };
  expect(await node.shell(`drover join --name NODE1 --cores 3 ${invitation}`)).toEqual(joined);
  expect(await node.shell(`drover join ${invitation}`)).toEqual(joined);
  expect(await cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ state: 'Online', cores: 3 });
  expect(setupLogs(node)).toContain('The node is provisioned, and Online.');
  expect(setupLogs(node)).not.toContain(invitation.trim());
  expect(setupLogs(cluster)).toContain('Setup is complete.');

  await cluster.shell('drover stop && drover start');
  expect(await cluster.api('network.status', {})).toEqual(listening);
  expect((await node.shell('drover stop; drover status')).code).toBe(1);
  expect((await node.shell('drover start')).stdout).toBe('Node NODE1 is connected to the cluster HEAD.\n');
  const status = await node.shell('drover status --json');
  expect(status.code).toBe(0);
  expect(JSON.parse(status.stdout)).toMatchObject({ headPid: null, joined: { cluster: 'HEAD', connected: true } });
  const job = await cluster.submit([{ commandLine: 'echo $CCP_NODES' }], { requestedNodes: ['NODE1'] });
  await cluster.ended(job);
  expect(await cluster.output({ jobId: job, task: 1 })).toBe('1 NODE1 1\n');
});

test('a deleted node stops, cannot come back by itself, and can be invited again', async () => {
  const cluster = await aCluster();
  const node = await aNode(cluster);
  const { id } = await cluster.api('nodes.get', { name: 'NODE1' });
  expect((await cluster.shell('drover node delete HEAD')).stderr).toContain('is the head node');
  expect((await cluster.shell('drover node delete node1')).code).toBe(0);
  await expect.poll(async () => (await node.shell('drover status')).stdout).toMatch(/deleted this node\n.*Stopped/);
  expect((await node.shell('drover start')).stderr).toContain('was deleted from the cluster HEAD');

  await cluster.kill('head');
  await cluster.start();
  expect((await cluster.api('nodes.list', {})).total).toBe(1);
  expect((await node.shell(`drover join ${(await cluster.shell('drover node invite')).stdout}`)).code).toBe(0);
  expect((await cluster.api('nodes.get', { name: 'NODE1' })).id).toBeGreaterThan(id);
});
