import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { servicePid } from '../../core/host/services/start-stop.ts';
import { signalAll } from '../../core/node/linux/process-table.ts';
import { aCluster } from '../support/fixtures.ts';
import { living } from '../support/node-fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { runnersOf } from '../support/runners.ts';
import { printed } from '../support/shell-checks.ts';
import { StandInRunner } from '../support/stand-in-runner.ts';
import { gate, linesOf, openGate, taskStates } from '../support/tasks.ts';

/** Returns the function that thaws them. */
function freeze(pids: number[]) {
  signalAll(pids, 'SIGSTOP');
  const thaw = () => signalAll(living(pids), 'SIGCONT');
  onTestFinished(thaw);
  return thaw;
}

test('a suspended runner is continued, and loses nothing', async () => {
  const cluster = await aCluster();
  const runners = runnersOf(cluster);
  freeze(runners);
  const jobId = await cluster.submit([{ commandLine: 'true', rerunnable: false }]);
  await expect.poll(() => taskStates(cluster, jobId), { timeout: 30_000 }).toEqual(['Finished']);
  expect(runnersOf(cluster)).toEqual(runners);
});

test('a runner that is suspended as it starts is continued', async () => {
  const cluster = await aCluster();
  const former = runnersOf(cluster);
  const successors = () => runnersOf(cluster).filter((pid) => !former.includes(pid));
  signalAll(former, 'SIGKILL');
  await expect.poll(successors, { interval: 1 }).not.toEqual([]);
  freeze(successors());
  expect(await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).toMatchObject({ state: 'Finished' });
});

test('a runner that its task keeps suspended is killed, and the node serves the next job', async () => {
  const cluster = await aCluster();
  const [runner] = runnersOf(cluster);
  const commandLine = `echo $$ >> runs; while kill -STOP ${runner}; do sleep 0.001; done; sleep 600`;
  const jobId = await cluster.submit([{ commandLine, rerunnable: false }]);
  onTestFinished(() => signalAll(living(linesOf(cluster, 'runs').map(Number)), 'SIGKILL'));
  await expect.poll(() => taskStates(cluster, jobId)).toEqual(['Failed']);
  expect(await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).toMatchObject({ state: 'Finished' });
});

test('a node whose runner hangs says so and takes no work, until the runner answers', async () => {
  const cluster = await aCluster();
  const held = await cluster.submit([{ commandLine: gate('open') }]);
  await cluster.shell('clusrun true');
  const runner = new StandInRunner();
  await runner.replaceRunnerOf(cluster);
  openGate(cluster, 'open');
  await cluster.start();
  const endHang = runner.hang();
  onTestFinished(endHang);

  await expect.poll(async () => (await cluster.api('nodes.get', { name: 'HEAD' })).health).toBe('Error');
  expect(await printed(cluster, 'drover node view HEAD')).toContain('The runner for the owner does not answer.');
  const waiting = await cluster.submit([{ commandLine: 'true' }]);
  await printed(cluster, 'drover status');
  expect([await taskStates(cluster, held), await taskStates(cluster, waiting)]).toEqual([['Running'], ['Queued']]);
  endHang();
  runner.finish(Math.max(...runner.holding), '');
  expect(await Promise.all([cluster.ended(held), cluster.ended(waiting)])).toMatchObject([
    { state: 'Finished' },
    { state: 'Finished' },
  ]);
});

test('frozen services hang no status, start, stop or timed wait, and a forced stop ends them and the tasks', async () => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([{ commandLine: `echo $$ >> runs; ${gate('open')}` }]);
  await expect.poll(() => linesOf(cluster, 'runs')).toHaveLength(1);
  const [head, manager] = [await servicePid(cluster.folder, 'head'), await servicePid(cluster.folder, 'manager')];
  freeze([head, manager]);
  const commands = ['drover status', 'drover start', 'drover stop', `job wait ${jobId} /timeout:1`];
  const [status, ...refused] = await Promise.all(commands.map((command) => cluster.shell(`timeout 40 ${command}`)));
  expect(status).toMatchObject({ code: 1, stdout: expect.stringContaining(`Not answering, process ${head}`) });
  expect(refused).toMatchObject([
    { code: 1, stderr: expect.stringContaining('does not answer') },
    { code: 1, stderr: expect.stringContaining('drover stop --force') },
    { code: 1, stderr: expect.stringContaining('no answer before the timeout') },
  ]);

  await printed(cluster, 'timeout 60 drover stop --force');
  expect(living([head, manager, Number(linesOf(cluster, 'runs')[0])])).toEqual([]);
  openGate(cluster, 'open');
  await cluster.start();
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
});

test('a node that thaws past its lease kills the old attempt with no grace, and starts none that it was sent meanwhile', async () => {
  const cluster = await aCluster();
  const parameters = { HeartbeatInterval: 1, InactivityCount: 2, TaskLease: 2, TaskCancelGracePeriod: 1 };
  await cluster.api('cluster.setParameters', parameters);
  await cluster.api('nodes.takeOffline', { names: ['HEAD'] });
  const node = await aNode(cluster);
  const commandLine = `trap 'echo graced >> runs' INT; echo $$ >> runs; ${gate('open')}`;
  const old = await cluster.submit([{ commandLine }]);
  await expect.poll(() => linesOf(cluster, 'runs')).toHaveLength(1);
  const thawManager = freeze([await servicePid(node.folder, 'manager')]);
  const thawRunner = freeze(runnersOf(node));
  const sent = await cluster.submit([{ commandLine: 'echo $CCP_NODES >> sent' }]);
  await expect.poll(() => taskStates(cluster, sent)).toEqual(['Dispatching']);
  await cluster.api('nodes.bringOnline', { names: ['HEAD'] });
  await expect.poll(() => linesOf(cluster, 'runs')).toHaveLength(2);
  await cluster.ended(sent);

  // The runner must not need the head's word for it.
  thawRunner();
  await expect.poll(() => living([Number(linesOf(cluster, 'runs')[0])])).toEqual([]);
  thawManager();
  await expect.poll(() => cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ reachable: true });
  await cluster.shell('clusrun /nodes:NODE1 true');
  openGate(cluster, 'open');
  expect(await cluster.ended(old)).toMatchObject({ state: 'Finished' });
  expect(linesOf(cluster, 'runs')).not.toContain('graced');
  expect(linesOf(cluster, 'sent')).toEqual(['1 HEAD 1']);
  expect(readFileSync(node.folder.file('logs', 'manager.log'), 'utf8')).toContain('the node was frozen');
});
