import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { cores, gate, openGate, untilJob, upTo } from '../support/tasks.ts';

const endless = [{ commandLine: gate('end'), sweep: upTo(8) }];

test('a job waits for a counted licence while cores are idle', async () => {
  const cluster = await aCluster();
  await printed(cluster, 'cluscfg setparams LicenseTotals=solver:2');
  await expect(cluster.submit(endless, { licenses: { solver: 3 } })).rejects.toThrow('the cluster has 2');
  const holder = await cluster.submit(endless, { licenses: { solver: '*' } });
  await untilJob(cluster, holder, { cores: 2 });
  const waiter = await cluster.submit([{ commandLine: 'true' }], { licenses: { Solver: 1 } });
  await untilJob(cluster, waiter, { state: 'Queued', pendingReason: expect.stringContaining('0 of 2 are free') });
  const uncounted = await cluster.submit([{ commandLine: 'true' }], { licenses: { mesher: 99 } });
  expect(await cluster.ended(uncounted)).toMatchObject({ state: 'Finished' });
  openGate(cluster, 'end');
  expect(await cluster.ended(waiter)).toMatchObject({ state: 'Finished' });
});

test('Balanced mode shares the cores by priority band', async () => {
  const cluster = await aCluster({ cores: 6 });
  await printed(cluster, 'cluscfg setparams SchedulingMode=Balanced PreemptionType=Immediate TaskCancelGracePeriod=0');
  const high = await cluster.submit(endless, { priority: 3000 });
  await untilJob(cluster, high, { cores: 6 });
  const normal = await cluster.submit(endless);
  await untilJob(cluster, normal, { cores: 2, running: 2 });
  await untilJob(cluster, high, { cores: 4, running: 4 });
  openGate(cluster, 'end');
  for (const id of [high, normal]) expect(await cluster.ended(id)).toMatchObject({ state: 'Finished', finished: 8 });
});

test('backfill starts only the job that cannot delay the first', async () => {
  const cluster = await aCluster();
  const running = await cluster.submit([{ commandLine: gate('end'), size: cores(3) }], { runTime: 3600 });
  const wide = await cluster.submit([{ commandLine: 'true', size: cores(4) }]);
  const long = await cluster.submit([{ commandLine: 'true' }], { runTime: 7200 });
  const brief = await cluster.submit([{ commandLine: gate('brief') }], { runTime: 600 });
  await untilJob(cluster, brief, { state: 'Running' });
  await cluster.kill('head');
  await cluster.start();
  expect(await complaint(cluster, `job modify ${brief} /runtime:Infinite`)).toContain('by backfill');
  openGate(cluster, 'brief');
  expect(await cluster.ended(brief)).toMatchObject({ state: 'Finished' });
  await untilJob(cluster, long, {
    state: 'Queued',
    pendingReason: expect.stringContaining(`reserved for job ${wide}`),
  });
  const { startTime } = await cluster.api('jobs.get', { jobId: running });
  await untilJob(cluster, wide, { state: 'Queued', expectedStart: Number(startTime) + 3_600_000 });
  openGate(cluster, 'end');
  expect((await cluster.ended(long)).startTime).toBeGreaterThanOrEqual(Number((await cluster.ended(wide)).endTime));
});

test('a pool gets its guarantee from a job of higher priority, until it is deleted', async () => {
  const cluster = await aCluster();
  expect(await printed(cluster, 'drover pool add Lab --weight 300')).toContain('EnablePools=true');
  await printed(
    cluster,
    'cluscfg setparams EnablePools=true PreemptionType=Immediate TaskCancelGracePeriod=0; jobtemplate new Class',
  );
  expect(await complaint(cluster, 'jobtemplate set Class Pool /default:Lap')).toContain('no pool "Lap"');
  await printed(cluster, 'jobtemplate set Class Pool /default:lab');
  const greedy = await cluster.submit(endless, { priority: 4000 });
  await untilJob(cluster, greedy, { cores: 4, pool: 'Default' });
  const owed = await cluster.submit(endless, { template: 'Class' });
  await untilJob(cluster, owed, { cores: 3, pool: 'Lab' });
  expect(await printed(cluster, 'drover pool list')).toMatch(/\nDefault +100 +1 +1 +Default\nLab +300 +3 +3 +Class\n$/);

  expect(await complaint(cluster, 'drover pool delete Default')).toContain('cannot be deleted');
  expect(await complaint(cluster, 'drover pool delete Lab')).toContain('(Class)');
  await printed(cluster, 'drover pool delete Lab --force');
  await untilJob(cluster, owed, { cores: 0, pool: 'Default' });
  expect(await cluster.api('pools.list', {})).toMatchObject([{ guaranteedCores: 4, templates: ['Class', 'Default'] }]);
});

test('a parameter of HPC Pack that Drover lacks is refused with the reason', async () => {
  const cluster = await aCluster();
  expect(await complaint(cluster, 'cluscfg setparams jobretrycount=1')).toMatch(/not supported.*TaskRetryCount/);
});
