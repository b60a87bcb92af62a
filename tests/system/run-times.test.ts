import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { printed } from '../support/shell-checks.ts';
import { cores, gate, openGate, untilJob } from '../support/tasks.ts';

test('learned run times outlive the head, give expected starts, and let a job pass the first in line', async () => {
  const cluster = await aCluster();
  await printed(cluster, 'cluscfg setparams BackfillPatience=1000');
  const past = await Promise.all(Array.from({ length: 20 }, () => cluster.submit([{ commandLine: 'true' }])));
  for (const id of past) await cluster.ended(id);
  await cluster.ended(await cluster.submit([{ commandLine: 'sleep 1' }]));
  await cluster.kill('head');
  await cluster.start();

  const running = await cluster.submit([{ commandLine: gate('end'), size: cores(3) }]);
  await untilJob(cluster, running, { running: 1 });
  const wide = await cluster.submit([{ commandLine: 'true', size: cores(3) }]);
  const last = await cluster.submit([{ commandLine: 'true', size: cores(4) }]);
  expect(await cluster.api('jobs.get', { jobId: last })).toMatchObject({
    expectedStart: expect.any(Number),
    latestStart: null,
  });
  expect(await cluster.api('jobs.get', { jobId: last, explain: 'reason' })).toMatchObject({
    pendingReason: expect.stringContaining('needs 4 cores'),
    expectedStart: null,
  });
  expect(await cluster.api('jobs.get', { jobId: last, explain: 'nothing' })).toMatchObject({
    pendingReason: '',
    expectedStart: null,
  });
  expect(await printed(cluster, `job why ${last}`)).toMatch(/It is expected to start at .* \(estimate\)\./);
  expect(await printed(cluster, `job view ${last}`)).toMatch(/Expected Start *: .* \(estimate\)/);
  expect(await printed(cluster, `job why ${wide}`)).toContain('Later jobs may pass it until');
  expect(await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).toMatchObject({ state: 'Finished' });
  await untilJob(cluster, wide, { state: 'Queued' });
  openGate(cluster, 'end');
  expect(await cluster.ended(last)).toMatchObject({ state: 'Finished' });

  // However fast the machine, 4,000 steps of 0.1 s on 4 cores take 100 s.
  const sweep = await cluster.submit([{ commandLine: 'sleep 0.1', sweep: { start: 1, end: 4000, step: 1 } }]);
  await expect.poll(async () => (await cluster.api('jobs.get', { jobId: sweep })).finished).toBeGreaterThan(4);
  const behind = await cluster.api('jobs.get', { jobId: await cluster.submit([{ commandLine: 'true' }]) });
  expect(behind.expectedStart - behind.submitTime).toBeGreaterThan(50_000);
  await cluster.api('jobs.cancel', { jobId: sweep });
});
