import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { labResults, prepareLab } from '../../core/host/lab.ts';
import { aCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { cores, gate, linesOf, openGate, untilJob, upTo } from '../support/tasks.ts';

const sweep = (count, settings) => [{ type: 'ParametricSweep', sweep: upTo(count), ...settings }];

/** HEAD and NODE1, each with 2 cores and 1,000 MB. */
async function twoNodes() {
  const cluster = await aCluster({ cores: 2, memoryMb: 1000 });
  return { cluster, node: await aNode(cluster, { memoryMb: 1000 }) };
}

test('the lab runs across two nodes', async () => {
  const { cluster } = await twoNodes();
  const { jobId } = await cluster.api('jobs.create', { ...(await prepareLab(cluster.scratch)), submit: true });
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 501 });
  const { rows } = await cluster.api('tasks.list', { jobId, limit: 500 });
  expect(new Set(rows.map(({ nodes }) => nodes))).toEqual(new Set(['HEAD', 'NODE1']));
  for (const log of readdirSync(path.join(cluster.scratch, 'Resources'))) {
    const result = readFileSync(path.join(labResults(cluster.scratch), `Results-${log}`), 'utf8');
    expect(result).toContain(`: ${linesOf(cluster, `Resources/${log}`).length}\n`);
  }
});

test('a sweep lists every node that it ran on, also after a restart of the head', async () => {
  const { cluster } = await twoNodes();
  const jobId = await cluster.submit(sweep(12, { commandLine: gate('go') }));
  await untilJob(cluster, jobId, { running: 4 });
  await cluster.kill('head');
  await cluster.start();
  openGate(cluster, 'go');
  await cluster.ended(jobId);
  const { nodes } = await cluster.api('tasks.get', { jobId, task: 1 });
  expect(nodes.split(',').toSorted()).toEqual(['HEAD', 'NODE1']);
});

test('a node that stays Online and returns with 2 cores instead of 8 runs at most 2 tasks', async () => {
  const cluster = await aCluster();
  const node = await aNode(cluster, { cores: 8 });
  await node.shell('drover stop');
  const commandLine = `mkdir busy.*; ls | grep -c busy >> together; ${gate('open')}; rmdir busy.*`;
  const jobId = await cluster.submit(sweep(8, { commandLine }), { requestedNodes: ['NODE1'] });
  await node.shell('drover start --cores 2');
  await expect.poll(() => linesOf(cluster, 'together')).toHaveLength(2);
  await untilJob(cluster, jobId, { running: 2, cores: 2 });
  openGate(cluster, 'open');

  expect(await cluster.ended(jobId)).toMatchObject({ finished: 8 });
  expect(Math.max(...linesOf(cluster, 'together').map(Number))).toBe(2);
  expect(await cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ state: 'Online', cores: 2 });
  expect((await cluster.shell('drover logs operations --node NODE1')).stdout).toContain('Cores changed from 8 to 2.');
});

test('units, required nodes and exclusion decide where a task runs', async () => {
  const { cluster } = await twoNodes();
  const seatOf = async (settings, task = {}) => {
    const jobId = await cluster.submit([{ commandLine: 'echo $CCP_NODES', ...task }], settings);
    await cluster.ended(jobId);
    const [, ...words] = (await cluster.output({ jobId, task: 1 })).trim().split(' ');
    return Object.fromEntries(words.flatMap((word, place) => (place % 2 ? [] : [[word, Number(words[place + 1])]])));
  };
  const [nodes, socket] = [
    { unit: 'Node', min: 2, max: 2 },
    { unit: 'Socket', min: 1, max: 1 },
  ];
  const { sockets } = await cluster.api('nodes.get', { name: 'NODE1' });
  expect(await seatOf({ size: cores(4) }, { size: cores(4) })).toEqual({ HEAD: 2, NODE1: 2 });
  expect(await seatOf({ size: nodes }, { size: nodes })).toEqual({ HEAD: 2, NODE1: 2 });
  expect(await seatOf({ size: socket, requestedNodes: ['node1'] }, { size: socket })).toEqual({ NODE1: 2 / sockets });
  expect(await seatOf({}, { requiredNodes: ['NODE1'] })).toEqual({ NODE1: 1 });
  expect(await seatOf({ excludedNodes: ['HEAD'] })).toEqual({ NODE1: 1 });
  await expect(seatOf({ size: cores(3), singleNode: true })).rejects.toThrow('could never start');
  await expect(seatOf({ size: { unit: 'Gpu', min: 1, max: 1 } })).rejects.toThrow('could never start');

  const waiting = { singleNode: true, holdUntil: Date.now() + 3_600_000 };
  const jobId = await cluster.submit([{ commandLine: 'true', requiredNodes: ['HEAD'] }], waiting);
  const tasks = [{ commandLine: 'true', requiredNodes: ['NODE1'] }];
  await expect(cluster.api('jobs.addTasks', { jobId, tasks })).rejects.toThrow('could never start');
});

test.each([[{ exclusive: true }], [{ estimatedProcessMemory: 600 }]])(
  'one-core jobs with %j do not share a node, and the one that waits names the nodes',
  async (settings) => {
    const { cluster } = await twoNodes();
    const submit = () => cluster.submit([{ commandLine: `echo $CCP_NODES >> runs; ${gate('open')}` }], settings);
    const [, , third] = [await submit(), await submit(), await submit()];
    await expect
      .poll(() =>
        linesOf(cluster, 'runs')
          .map((line) => line.split(' ')[1])
          .sort(),
      )
      .toEqual(['HEAD', 'NODE1']);
    await untilJob(cluster, third, { state: 'Queued', pendingReason: expect.stringMatching(/HEAD|NODE1/) });
    openGate(cluster, 'open');
    expect(await cluster.ended(third)).toMatchObject({ state: 'Finished' });
  },
);

test('a node that lacks the working folder fails none of a sweep; a folder that no node has fails its own task', async () => {
  const { cluster } = await twoNodes();
  await aNode(cluster, { name: 'NODE2' });
  await cluster.api('cluster.setParameters', { TaskRetryCount: 0 });
  // Each node has its own data folder, which stands in for a share that only HEAD has mounted.
  for (const index of [1, 2, 4, 5, 6]) mkdirSync(cluster.folder.file('share', String(index)), { recursive: true });
  const run = async (count, workDirectory, more = {}) =>
    cluster.ended(await cluster.submit(sweep(count, { commandLine: 'true', workDirectory, ...more })));

  const mounted = await run(200, '%CCP_DATA%share');
  expect(mounted).toMatchObject({ state: 'Finished', finished: 200 });
  expect(JSON.stringify(await cluster.api('logs.activity', { jobId: mounted.id }))).toContain('The job leaves NODE2');
  expect(await run(20, '%CCP_DATA%share', { rerunnable: false })).toMatchObject({ finished: 20 });
  expect(await run(6, '%CCP_DATA%share/*')).toMatchObject({ finished: 5, failed: 1 });
  expect(await run(50, '%CCP_DATA%mistyped')).toMatchObject({ state: 'Failed', failed: 50 });
  expect(await run(20, '%CCP_DATA%mistyped/*')).toMatchObject({ state: 'Failed', failed: 20 });
  expect((await cluster.api('nodes.list', {})).rows.map(({ health }) => health)).not.toContain('Error');
});

test('a node that cannot start tasks is set aside with the reason, and their retries go elsewhere', async () => {
  const { cluster, node } = await twoNodes();
  const first = await cluster.submit([{ commandLine: 'echo $PPID' }], { requestedNodes: ['NODE1'] });
  await cluster.ended(first);
  // With file locks limited, the node's runner cannot tag the processes of a task.
  const runner = Number(await cluster.output({ jobId: first, task: 1 }));
  expect((await node.shell(`prlimit --pid ${runner} --locks=0:0`)).code).toBe(0);
  const ended = await cluster.ended(await cluster.submit(sweep(100, { commandLine: 'true' })));

  expect(ended).toMatchObject({ state: 'Finished', finished: 100 });
  const { health, healthMessage } = await cluster.api('nodes.get', { name: 'NODE1' });
  expect([health, healthMessage]).toEqual(['Error', expect.stringMatching(/set aside.*file locks are limited/)]);
});

test('deleting a node that a waiting job needs takes force, and cancels that job', async () => {
  const { cluster } = await twoNodes();
  await cluster.api('nodes.takeOffline', { names: ['NODE1'] });
  const jobId = await cluster.submit([{ commandLine: 'true', requiredNodes: ['NODE1'] }]);
  expect((await cluster.shell('drover node delete NODE1')).stderr).toContain(`job ${jobId} could never run`);
  await cluster.shell('drover node delete NODE1 --force');
  expect(await cluster.ended(jobId)).toMatchObject({
    state: 'Canceled',
    errorMessage: expect.stringContaining('NODE1'),
  });
  await expect(cluster.submit([{ commandLine: 'true' }], { size: cores(3) })).rejects.toThrow('could never start');
});
