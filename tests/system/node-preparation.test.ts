import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { HeadRig } from '../support/head-rig.ts';
import { cores, linesOf, upTo } from '../support/tasks.ts';

const prep = { type: 'NodePrep', commandLine: 'prep' };
const release = { type: 'NodeRelease', commandLine: 'release' };
const work = { commandLine: 'work', sweep: upTo(2), rerunnable: true };

/** A head with simulated nodes of one core each, and a job with a prep and a release task. */
async function aJob(nodeCount = 1, tasks = [prep, work, release]) {
  const rig = new HeadRig(Array(nodeCount).fill(1));
  onTestFinished(() => rig.remove());
  const started = [];
  for (const wire of rig.wires) {
    wire.node.onStart = ({ launch }) => started.push(launch.commandLine);
    rig.connect(wire);
  }
  await rig.exchange();
  for (const { name } of rig.rows("SELECT name FROM nodes WHERE state = 'Offline'"))
    await rig.api('nodes.bringOnline', { names: [name] });
  await rig.api('jobs.create', { settings: { size: cores(1) }, tasks, submit: true });
  await rig.exchange();
  const [wire] = rig.wires;
  return {
    rig,
    wire,
    started,
    job: () => rig.api('jobs.get', { jobId: 1 }),
    endNext: async (exitCode = 0) => {
      for (const { node } of rig.wires) for (const id of [...node.running.keys()].slice(0, 1)) node.end(id, exitCode);
      await rig.exchange();
    },
    reconnect: async () => {
      for (const each of rig.wires) rig.connect(each);
      await rig.exchange();
    },
  };
}

test('a node that has rebooted is prepared again before it runs a task', async () => {
  const { rig, wire, started, endNext, reconnect } = await aJob();
  await endNext();
  rig.disconnect(wire);
  wire.node.reboot();
  await reconnect();
  await endNext();
  expect(started).toEqual(['prep', 'work', 'prep', 'work']);
});

test('so is one that shut down cleanly, with a result that it had yet to report', async () => {
  const { rig, wire, started, endNext, reconnect } = await aJob();
  await endNext();
  await rig.crash();
  await endNext();
  await sleep(5);
  wire.node.rebootCleanly();
  await reconnect();
  await endNext();
  expect(started).toEqual(['prep', 'work', 'prep', 'work']);
});

test('a reboot during the prep task runs it again, and the job finishes', async () => {
  const { rig, wire, started, endNext, reconnect, job } = await aJob();
  rig.disconnect(wire);
  wire.node.reboot();
  await reconnect();
  for (let count = 0; count < 4; count++) await endNext();
  expect(started).toEqual(['prep', 'prep', 'work', 'work', 'release']);
  expect(await job()).toMatchObject({ state: 'Finished', failed: 0, canceled: 0 });
});

test('a cancel during the prep task runs the release task', async () => {
  const { rig, started, endNext, job } = await aJob();
  await rig.api('jobs.cancel', { jobId: 1 });
  await rig.exchange();
  await endNext();
  await endNext();
  expect(started).toEqual(['prep', 'release']);
  expect(await job()).toMatchObject({ state: 'Canceled' });
});

test('a release task whose order was lost is sent again', async () => {
  const { rig, wire, started, endNext, reconnect, job } = await aJob(1, [{ commandLine: 'work' }, release]);
  wire.node.end([...wire.node.running.keys()][0], 0);
  rig.deliverReports(wire);
  await rig.commit();
  await rig.crash();
  await reconnect();
  await endNext();
  expect(started).toEqual(['work', 'release']);
  expect(await job()).toMatchObject({ state: 'Finished', canceled: 0 });
});

test('a job does not wait to release a node that is declared dead, and says so', async () => {
  const { rig, wire, endNext, job } = await aJob();
  await endNext();
  rig.disconnect(wire);
  await rig.api('jobs.cancel', { jobId: 1 });
  await rig.api('nodes.declareDead', { names: ['N0'] });
  await rig.exchange();
  expect(await job()).toMatchObject({ state: 'Canceled' });
  expect(JSON.stringify(await rig.api('logs.activity', { jobId: 1 }))).toContain('The node release task did not run');
});

test('a restarted head keeps a job off the node where its prep task failed', async () => {
  const { rig, started, endNext, reconnect, job } = await aJob(2, [prep, work]);
  await endNext(1);
  await rig.crash();
  await reconnect();
  await endNext(1);
  expect(started).toEqual(['prep', 'prep']);
  expect(await job()).toMatchObject({ state: 'Failed', errorMessage: expect.stringContaining('failed on N0 and N1') });
});

test('a cancel while the node manager is down runs the release task when it is back', async () => {
  const cluster = await aCluster({ cores: 1 });
  const jobId = await cluster.submit(
    [
      { type: 'NodePrep', commandLine: 'echo prep >>runs' },
      { type: 'NodeRelease', commandLine: 'echo release >>runs' },
    ],
    { runUntilCanceled: true, size: cores(1) },
  );
  await expect.poll(() => cluster.api('jobs.get', { jobId })).toMatchObject({ finished: 1 });
  await cluster.kill('manager');
  await cluster.api('jobs.cancel', { jobId });
  await expect.poll(async () => (await cluster.shell('job why 1')).stdout).toContain('waits for HEAD to reconnect');
  await cluster.start();
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Canceled' });
  expect(linesOf(cluster, 'runs')).toEqual(['prep', 'release']);
});
