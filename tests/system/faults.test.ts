import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stopServices } from '../../core/host/services/start-stop.ts';
import { damageTable, failWrites, runSql } from '../support/damage.ts';
import { aCluster } from '../support/fixtures.ts';
import { HeadRig } from '../support/head-rig.ts';
import { gate, linesOf, openGate, untilJob } from '../support/tasks.ts';

const run = async (cluster, commandLine) => cluster.ended(await cluster.submit([{ commandLine }]));
const faultsOf = async (cluster) =>
  (await cluster.shell('drover status')).stdout.match(/^Fault .*/gm)?.join('\n') ?? '';

/** The version of the changes begins anew at each reload, which also cuts the nodes off. */
async function expectNoMoreReloads({ api }) {
  const life = async () => (await api('cluster.changes', { since: null })).version.split(':')[0];
  const isSteady = async () => (await life()) === (await sleep(1500).then(life));
  await expect.poll(isSteady).toBe(true);
}

async function expectCancelToWork(cluster) {
  const jobId = await cluster.submit([{ commandLine: 'echo begun; sleep 600' }]);
  await untilJob(cluster, jobId, { running: 1 });
  expect(await cluster.shell(`job cancel ${jobId}`)).toMatchObject({ code: 0 });
  expect((await cluster.ended(jobId)).state).toBe('Canceled');
}

async function aDamagedCluster(file, table) {
  const cluster = await aCluster();
  await run(cluster, 'echo kept');
  await cluster.shell('drover backup backup.tar.gz');
  await stopServices(cluster.folder, false);
  damageTable(cluster.folder.file(file), table);
  return cluster.start();
}

test('bad pages in output.db are named, cost only output, and a restore fixes them', async () => {
  const cluster = await aDamagedCluster('output.db', 'chunks');
  const { id: jobId, state } = await run(cluster, 'echo lost');
  expect(state).toBe('Finished');
  expect(await cluster.api('tasks.get', { jobId, task: 1 })).toMatchObject({ attempts: [{ outputCut: true }] });
  await expect(cluster.output({ jobId: 1, task: 1 })).rejects.toThrow('output.db is damaged');
  expect(await cluster.shell(`task view ${jobId}.1 && job listtasks ${jobId}`)).toMatchObject({ code: 0 });
  expect(await faultsOf(cluster)).toMatch(/Storing output failed .*output\.db is damaged/);
  await expectCancelToWork(cluster);
  expect(await cluster.shell('drover restore backup.tar.gz --replace')).toMatchObject({ code: 0 });
  expect(await cluster.output({ jobId: 1, task: 1 })).toBe('kept\n');
  expect(await faultsOf(cluster)).toBe('');
});

test.each([
  ['secrets.db', 'invitations', 'invitations.list', {}],
  ['metrics.db', 'cluster_metrics', 'metrics.history', { metrics: ['jobs'] }],
])('bad pages in %s are named as such', async (file, table, method, input) => {
  const cluster = await aDamagedCluster(file, table);
  await expect(cluster.api(method, input)).rejects.toThrow(`${file} is damaged`);
});

test("output that cannot be stored is marked as cut, and no other task's is lost", async () => {
  const cluster = await aCluster();
  failWrites(cluster.folder.file('output.db'), 'INSERT ON chunks', 'new.job_id = 1');
  const jobIds = [await cluster.submit([{ commandLine: `${gate('go')}; echo one` }])];
  jobIds.push(await cluster.submit([{ commandLine: `${gate('go')}; echo two` }]));
  openGate(cluster, 'go');
  for (const jobId of jobIds) await cluster.ended(jobId);
  expect(await cluster.api('tasks.output', { jobId: 1, task: 1 })).toMatchObject({ size: 0, cut: true });
  expect(await cluster.output({ jobId: 2, task: 1 })).toBe('two\n');
});

test('an observer that throws is named, and holds no job up', async () => {
  const cluster = await aCluster();
  failWrites(cluster.folder.database, 'INSERT ON job_history');
  expect((await run(cluster, 'true')).state).toBe('Finished');
  await expectCancelToWork(cluster);
  expect(await faultsOf(cluster)).toMatch(/history for reports failed 2 times: on purpose/);
});

test('an observer whose table has bad pages is suspended', async () => {
  const cluster = await aDamagedCluster('cluster.db', 'log_entries');
  expect((await run(cluster, 'true')).state).toBe('Finished');
  await expectCancelToWork(cluster);
  expect(await faultsOf(cluster)).toMatch(/Writing the logs failed .* suspended .*cluster\.db is damaged/);
  await expectNoMoreReloads(cluster);
  expect(await cluster.shell('drover stop')).toMatchObject({ code: 0 });
});

test('a job that cannot be started is suspended alone, says why, and can be canceled', async () => {
  const cluster = await aCluster();
  failWrites(cluster.folder.database, 'INSERT ON grants', 'new.job_id = 1');
  const doomed = await cluster.submit([{ commandLine: 'true' }]);
  expect((await run(cluster, 'true')).state).toBe('Finished');
  await untilJob(cluster, doomed, { state: 'Queued', pendingReason: expect.stringContaining('on purpose') });
  expect(await faultsOf(cluster)).toMatch(/Scheduling job 1 failed .* suspended/);
  await expectNoMoreReloads(cluster);
  await cluster.api('jobs.cancel', { jobId: doomed });
  expect((await cluster.ended(doomed)).state).toBe('Canceled');
});

test("a result that cannot be stored waits on its node, while the node's other tasks go on", async () => {
  const cluster = await aCluster();
  const fix = failWrites(cluster.folder.database, 'UPDATE ON subtasks', 'new.exit_code = 7');
  const doomed = await cluster.submit([{ commandLine: 'echo >>runs; exit 7' }]);
  await expect.poll(() => faultsOf(cluster)).toMatch(/Recording the tasks of job 1 failed .* suspended/);
  expect((await run(cluster, 'true')).state).toBe('Finished');
  await expectNoMoreReloads(cluster);
  expect(await cluster.shell('drover stop --force')).toMatchObject({ code: 0 });
  fix();
  await cluster.start();
  expect(await cluster.ended(doomed)).toMatchObject({ state: 'Failed' });
  expect(linesOf(cluster, 'runs')).toHaveLength(1);
});

test('a head that can store nothing says so, and stops', async () => {
  const cluster = await aCluster();
  await stopServices(cluster.folder, true);
  failWrites(cluster.folder.database, 'UPDATE ON clock');
  runSql(cluster.folder.database, 'DELETE FROM clock; INSERT INTO clock VALUES (NULL, 1, 0, 0, 0)');
  await cluster.start();
  await expect.poll(() => faultsOf(cluster)).toMatch(/Storing changes failed .* suspended/);
  await expect(cluster.submit([{ commandLine: 'true' }])).rejects.toThrow('keeps failing (on purpose)');
  await expectNoMoreReloads(cluster);
  expect(await cluster.shell('drover stop --force')).toMatchObject({ code: 0 });
});

function aRig() {
  const rig = new HeadRig([4]);
  onTestFinished(() => rig.remove());
  const as = (name) => rig.head.apiFor({ name, role: 'Administrator' });
  const create = (user, name) => as(user)('jobs.create', { settings: { name }, tasks: [] });
  return { rig, create };
}

test("others' changes in a group with a faulty one go through once, and its repeats cost no reload", async () => {
  const { rig, create } = aRig();
  failWrites(rig.head.cluster.services.store.cluster.name, 'INSERT ON jobs', "new.name = 'doomed'");
  const ends = await Promise.allSettled([create('user1', 'a'), create('user2', 'doomed'), create('user3', 'b')]);
  expect(ends.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(rig.rows('SELECT name FROM jobs ORDER BY name')).toEqual([{ name: 'a' }, { name: 'b' }]);

  await expect(create('user2', 'doomed')).rejects.toThrow('nothing was changed (on purpose)');
  const { cluster } = rig.head;
  await expect(create('user2', 'doomed')).rejects.toThrow('The call jobs.create by user2 keeps failing');
  await create('user1', 'c');
  expect(rig.head.cluster).toBe(cluster);
});

test('suspended work is taken up again when its pause is over', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { rig } = aRig();
  const fix = failWrites(rig.head.cluster.services.store.cluster.name, 'INSERT ON nodes');
  const [wire] = rig.wires;
  const look = async () => {
    if (!wire.connection) rig.connect(wire);
    await rig.commit();
    return { orders: wire.orders.map(({ type }) => type), faults: await rig.api('cluster.faults', {}) };
  };
  await expect.poll(look).toMatchObject({ orders: ['renew', 'standBy'], faults: [{ source: 'Serving node N0' }] });
  fix();
  vi.advanceTimersByTime(31_000);
  await expect.poll(look).toMatchObject({ orders: expect.arrayContaining(['welcome']), faults: [{ retryTime: null }] });
});
