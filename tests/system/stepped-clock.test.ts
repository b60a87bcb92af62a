import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { aFakeClock } from '../support/fake-clock.ts';
import { aStoppedCluster } from '../support/fixtures.ts';
import { faultyAllocations, query } from '../support/history.ts';
import { skipFor } from '../support/programs.ts';
import { aRelay } from '../support/relay.ts';
import { cores, gate, linesOf, openGate, taskStates, untilJob } from '../support/tasks.ts';

const hour = 3600;
/** Longer than any test, and shorter than any step. */
const someTimeMs = 600_000;

const heldMs = (cluster) => query(cluster, 'SELECT total(end_time - start_time) AS ms FROM allocations')[0].ms;

async function reportOf(cluster, report) {
  const [from, to] = [-2, 2].map((days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10));
  return (await cluster.api('reports.read', { report, range: 'Custom', from, to })).total;
}

async function aMachine(context, command = 'start --name HEAD') {
  const machine = aStoppedCluster();
  const clock = (await aFakeClock(machine)) ?? skipFor(context, 'faketime is not installed');
  const start = async (words = 'start') => expect(await machine.shell(`drover ${words}`)).toMatchObject({ code: 0 });
  await start(`${command} --cores 4`);
  return { machine, clock, start };
}

async function aClusterWithNode(context, parameters = {}) {
  const { machine: cluster, clock: headClock } = await aMachine(context);
  await cluster.api('cluster.setParameters', parameters);
  const relay = await aRelay(cluster);
  const { invitation } = await cluster.api('invitations.create', { addresses: [relay.address] });
  const { clock: nodeClock } = await aMachine(context, `join ${invitation} --name NODE1`);
  const jobId = await cluster.submit([{ commandLine: `echo >>runs; ${gate('go')}` }], { requestedNodes: ['NODE1'] });
  await expect.poll(() => taskStates(cluster, jobId)).toEqual(['Running']);
  return { cluster, headClock, nodeClock, relay, jobId };
}

test('a step forward, even while the head is down, uses up no run time, is not billed, and ends a hold', async (context) => {
  const { machine: cluster, clock, start } = await aMachine(context);
  const runTime = someTimeMs / 1000;
  const jobId = await cluster.submit([{ commandLine: gate('go'), runTime }], { runTime });
  await untilJob(cluster, jobId, { running: 1 });
  const held = await cluster.submit([{ commandLine: 'true' }], { holdUntil: Date.now() + someTimeMs });
  clock.step(hour);
  await untilJob(cluster, held, { state: 'Finished' });
  await cluster.kill('head');
  clock.step(hour);
  await start();
  const wide = await cluster.submit([{ commandLine: 'true', size: cores(4) }]);
  const leftMs = async () => {
    const { expectedStart } = await cluster.api('jobs.get', { jobId: wide });
    return expectedStart - (Date.now() + clock.offsetSeconds * 1000);
  };
  for (const seconds of [0, hour]) {
    clock.step(seconds);
    await expect.poll(leftMs).toSatisfy((ms) => ms > someTimeMs / 2 && ms < someTimeMs + 2000);
  }
  openGate(cluster, 'go');

  const { state, usage } = await cluster.ended(jobId);
  const { startTime, endTime } = await cluster.api('tasks.get', { jobId, task: 1 });
  const { totalHours } = await reportOf(cluster, 'availability');
  expect(state).toBe('Finished');
  for (const ms of [usage.coreMs, endTime - startTime, heldMs(cluster), (totalHours * hour * 1000) / 4])
    expect(ms).toBeLessThan(someTimeMs);
});

test('a step back puts off no run-time limit, and the reports still equal the rows', async (context) => {
  const { machine: cluster, clock, start } = await aMachine(context);
  await cluster.ended(await cluster.submit([{ commandLine: 'true', size: cores(4) }]));
  const jobId = await cluster.submit([{ commandLine: gate('never') }], { runTime: 2 });
  clock.step(-hour);
  await cluster.kill('head');
  await start();
  await cluster.ended(await cluster.submit([{ commandLine: 'true' }]));
  await untilJob(cluster, jobId, { state: 'Canceled' });

  const { startTime, endTime } = await cluster.api('jobs.get', { jobId });
  expect(endTime).toBeGreaterThanOrEqual(startTime);
  expect(faultyAllocations(cluster)).toEqual([]);
  await cluster.kill('head');
  await start();
  expect((await reportOf(cluster, 'utilization')).usedHours * hour * 1000).toBeCloseTo(heldMs(cluster));
});

test.for([hour, -hour])('a step of %i s between a backup and its restore is not billed', async (seconds, context) => {
  const { machine: cluster, clock, start } = await aMachine(context);
  const jobId = await cluster.submit([{ commandLine: gate('go') }], { runTime: someTimeMs / 1000 });
  await expect.poll(() => taskStates(cluster, jobId)).toEqual(['Running']);
  await start('backup backup.tar.gz');
  clock.step(seconds);
  await start('restore backup.tar.gz --replace');
  const wide = await cluster.submit([{ commandLine: 'true', size: cores(4) }]);
  const leftMs = async () =>
    (await cluster.api('jobs.get', { jobId: wide })).expectedStart - Date.now() - seconds * 1000;
  await expect.poll(leftMs).toSatisfy((ms) => ms > someTimeMs / 2 && ms < someTimeMs + 2000);
  await cluster.api('jobs.cancel', { jobId: wide });
  openGate(cluster, 'go');

  const { usage } = await cluster.ended(jobId);
  const { startTime, endTime } = await cluster.api('tasks.get', { jobId, task: 1 });
  const { totalHours } = await reportOf(cluster, 'availability');
  for (const ms of [usage.coreMs, endTime - startTime, (totalHours * hour * 1000) / 4])
    expect(ms).toBeLessThan(someTimeMs);
  expect(usage.coreMs).toBe(heldMs(cluster));
  expect(faultyAllocations(cluster)).toEqual([]);
});

test('a step back does not make the head requeue an attempt that was freed of its lease', async (context) => {
  const parameters = { HeartbeatInterval: 1, InactivityCount: 2, TaskCancelGracePeriod: 0 };
  const lease = { TaskLease: 4, TaskLeaseFreedAfter: 1 };
  const { cluster, headClock, relay, jobId } = await aClusterWithNode(context, { ...parameters, ...lease });
  headClock.step(-hour);
  relay.cut();
  await untilJob(cluster, jobId, { pendingReason: expect.stringContaining('unreachable') });
  // Past the time at which a lease would have been given up on.
  await sleep(6000);
  expect(await taskStates(cluster, jobId)).toEqual(['Running']);
  relay.restore();
  openGate(cluster, 'go');
  await cluster.ended(jobId);
  expect(linesOf(cluster, 'runs')).toHaveLength(1);
});

test("a task's times are on the head's clock, however either clock is stepped while it runs", async (context) => {
  const { cluster, headClock, nodeClock, jobId } = await aClusterWithNode(context);
  nodeClock.step(-5 * hour);
  headClock.step(hour);
  openGate(cluster, 'go');
  const job = await cluster.ended(jobId);
  const { startTime, endTime } = await cluster.api('tasks.get', { jobId, task: 1 });
  for (const time of [startTime, endTime]) expect(Math.abs(time - job.endTime)).toBeLessThan(someTimeMs);
});
