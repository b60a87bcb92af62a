import { expect, test } from 'vitest';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { query } from '../support/history.ts';
import { cores, upTo } from '../support/tasks.ts';
import { writeYearOfJobs } from '../support/year-of-jobs.ts';

/** Whenever the test runs, midnight included. */
const always = { range: 'Custom', from: '2020-01-01' };
const heldHours = `SELECT total(end_time - start_time) / 3600000 AS hours FROM allocations WHERE core_id > 0`;

async function report(cluster, words) {
  const { stdout, stderr } = await cluster.shell(`drover report ${words} --from 2020-01-01 --json`);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test("real tasks show in today's reports at once, and still do when their rows are gone", async () => {
  const cluster = await aCluster();
  await cluster.shell('drover report rates computenodes=3600');
  await cluster.ended(await cluster.submit([{ commandLine: 'sleep 0.5', sweep: upTo(4) }], { project: '=Wing' }));
  const failing = await cluster.submit([{ commandLine: 'sleep 0.5; exit 1', size: cores(2) }], { project: 'Hull' });
  await cluster.ended(failing);
  await cluster.api('jobs.requeue', { jobId: failing });
  await cluster.ended(failing);
  await cluster.shell('clusrun sleep 0.5');

  const [{ hours }] = query(cluster, heldHours);
  expect(hours * 3600).toBeGreaterThanOrEqual(4);
  const figures = async () => ({
    throughput: (await report(cluster, 'job-throughput --by Project')).comparison,
    held: (await report(cluster, 'usage')).total.coreHours,
    used: (await report(cluster, 'utilization')).total.usedHours,
    charge: (await report(cluster, 'chargeback')).total.charge,
  });
  const expected = {
    throughput: [
      { name: 'Hull', figures: { finished: 0, failed: 2, canceled: 0, jobs: 2 } },
      { name: '=Wing', figures: { finished: 1, failed: 0, canceled: 0, jobs: 1 } },
    ],
    held: expect.closeTo(hours, 12),
    used: expect.closeTo(hours, 12),
    charge: expect.closeTo(hours * 3600, 9),
  };
  expect(await figures()).toEqual(expected);
  expect((await cluster.shell('drover report throughput --by Project --from 2020-01-01 --csv')).stdout).toBe(
    "\ufeffProject,Finished,Failed,Canceled,Job runs\r\nHull,0,2,0,2\r\n'=Wing,1,0,0,1\r\n",
  );

  await cluster.shell('cluscfg setparams AllocationHistoryTtl=0');
  await expect.poll(() => query(cluster, 'SELECT * FROM AllocationHistoryView')).toEqual([]);
  expect(await figures()).toEqual(expected);
  const behind = await cluster.api('reports.jobs', {
    report: 'chargeback',
    ...always,
    groupBy: 'Project',
    only: 'hull',
  });
  expect(behind.rows.map(({ jobId, requeueId }) => [jobId, requeueId])).toEqual([
    [failing, 1],
    [failing, 0],
  ]);
  const { total } = await cluster.api('reports.read', {
    report: 'chargeback',
    ...always,
    groupBy: 'Project',
    only: 'hull',
  });
  expect(total.charge).toBeGreaterThan(0);
  expect(behind.rows[0].charge + behind.rows[1].charge).toBeCloseTo(total.charge, 9);
});

test('a job that still runs is billed, and a rate follows its group', async () => {
  const cluster = await aCluster();
  await cluster.api('groups.create', { name: 'Fast', nodes: ['HEAD'] });
  await cluster.api('reports.setRates', { Fast: 2, ComputeNodes: 5 });
  const jobId = await cluster.submit([{ commandLine: 'sleep 600' }]);
  const bill = async () => (await cluster.api('reports.read', { report: 'chargeback', range: 'Day' })).bill;
  await expect.poll(bill).toMatchObject([{ nodeGroup: 'Fast', rate: 2 }]);
  for (const narrowed of [{ only: 'fast' }, { node: 'head' }])
    expect((await cluster.api('reports.jobs', { report: 'utilization', ...narrowed })).rows).toMatchObject([
      { jobId, endTime: null, countedSeconds: expect.any(Number), charge: expect.any(Number) },
    ]);

  await cluster.api('groups.modify', { name: 'Fast', newName: 'Quick' });
  expect(await bill()).toMatchObject([{ nodeGroup: 'Quick', rate: 2 }]);
  await expect(cluster.api('groups.delete', { name: 'Quick' })).rejects.toThrow('in use by a charge-back rate');
  await cluster.shell('drover report rates Quick=');
  expect(await bill()).toMatchObject([{ nodeGroup: 'ComputeNodes', rate: 5 }]);
});

test('a head that is killed while it counts still counts everything once, and old history goes', async () => {
  const cluster = aStoppedCluster();
  const jobs = 40_000;
  writeYearOfJobs(cluster.folder, jobs);
  const [{ hours }] = query(cluster, heldHours);
  await cluster.start();
  const read = (name) => cluster.api('reports.read', { report: name, ...always });
  for (const mark of ['allocation_id', 'history_id']) {
    const interrupted = read('usage').catch(() => null);
    await expect.poll(() => query(cluster, `SELECT 1 FROM counted WHERE ${mark} > 0`), { interval: 5 }).toHaveLength(1);
    await cluster.kill('head');
    await interrupted;
    await cluster.start();
  }

  await cluster.api('cluster.setParameters', { DataExtensibilityTtl: 30 });
  const older = (view, column, days) =>
    query(cluster, `SELECT 1 FROM ${view} WHERE ${column} < datetime('now', '-${days} days', '-1 hour') LIMIT 1`);
  await expect
    .poll(() => [...older('AllocationHistoryView', 'EndTime', 5), ...older('JobHistoryView', 'EventTime', 30)])
    .toEqual([]);
  expect([...older('AllocationHistoryView', 'EndTime', 4), ...older('JobHistoryView', 'EventTime', 29)]).toHaveLength(
    2,
  );
  await expect.poll(() => older('daily_usage', 'day', 33)).toEqual([]);
  expect(older('daily_usage', 'day', 28)).toHaveLength(1);
  expect((await read('usage')).total).toMatchObject({ jobs, coreHours: expect.closeTo(hours, 6) });
  expect((await read('chargeback')).total.coreHours).toBeCloseTo(hours, 6);
  expect((await read('utilization')).total.usedHours).toBeCloseTo(hours, 6);
});

test('a mistaken report is refused with its cause', async () => {
  const cluster = await aCluster();
  const mistakes = {
    'usage --date 2027-02-30': '"2027-02-30" is not a date',
    'usage --from 2027-02-03 --to 2027-02-01': 'before it begins',
    'usage --to 2027-02-01': 'Give /from',
    'utilization --group Nowhere': 'no node group named Nowhere',
    'rates ComputeNodes=0,5': '"0,5" is not a rate',
    'rates ComputeNodes=1 Nowhere=2': 'no node group named Nowhere',
  };
  for (const [words, cause] of Object.entries(mistakes))
    expect(await cluster.shell(`drover report ${words}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  expect(await cluster.api('reports.rates', {})).toEqual({});
});
