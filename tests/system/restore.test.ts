import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { printed } from '../support/shell-checks.ts';
import { cores, gate, linesOf, openGate, untilJob } from '../support/tasks.ts';

const hour = 3_600_000;
/** Long enough to stand out from the time that passes between a test's steps being noted and being done. */
const gapMs = 2000;

const backUp = (cluster) => printed(cluster, 'drover backup backup.tar.gz');
const restore = async (cluster) => JSON.parse(await printed(cluster, 'drover restore backup.tar.gz --replace --json'));
const rows = async (cluster, sql) => JSON.parse(await printed(cluster, `drover sql --json "${sql}"`));

async function running(cluster, tasks, settings) {
  const jobId = await cluster.submit(tasks, settings);
  await expect.poll(() => cluster.api('tasks.get', { jobId, task: 1 })).toMatchObject({ state: 'Running' });
  return jobId;
}

async function totalOf(cluster, report) {
  const range = { range: 'Custom', from: '2020-01-01', to: `${new Date().getFullYear() + 1}-01-01` };
  return (await cluster.api('reports.read', { report, ...range }, AbortSignal.timeout(30_000))).total;
}

test('reports and diagnostic runs pass over the gap in the ids', async () => {
  const cluster = await aCluster();
  const diagnose = async () => {
    const { runId } = await cluster.api('diagnostics.start', { test: 'disk', nodes: ['HEAD'] });
    await expect.poll(async () => (await cluster.api('diagnostics.get', { runId })).endTime).not.toBeNull();
    return runId;
  };
  const runId = await diagnose();
  await cluster.ended(await cluster.submit([{ commandLine: 'true' }]));
  await backUp(cluster);
  await restore(cluster);
  await cluster.api('backup.release', {});
  await cluster.ended(await cluster.submit([{ commandLine: 'true' }]));

  expect(await totalOf(cluster, 'throughput')).toMatchObject({ finished: 2 });
  await diagnose();
  expect(await cluster.api('diagnostics.get', { runId })).toMatchObject({ id: runId });
});

test('of the time between a backup and its restore, only that of tasks which survive is counted', async () => {
  const cluster = await aCluster({ cores: 4 });
  await cluster.api('cluster.setParameters', { EnablePools: true });
  const gone = await running(cluster, [{ commandLine: gate('gone'), size: cores(2), rerunnable: false }]);
  const endsUnheard = await running(cluster, [{ commandLine: `${gate('unheard')}; echo >> ended` }]);
  const survives = await running(cluster, [{ commandLine: gate('survives') }]);
  await backUp(cluster);
  const backedUp = Date.now();
  await sleep(gapMs);
  openGate(cluster, 'gone');
  await cluster.ended(gone);
  await cluster.kill('head');
  openGate(cluster, 'unheard');
  await expect.poll(() => linesOf(cluster, 'ended')).toHaveLength(1);
  await sleep(gapMs);
  const restoreBegan = Date.now();
  await restore(cluster);
  openGate(cluster, 'survives');
  for (const jobId of [gone, endsUnheard, survives]) await cluster.ended(jobId);

  const held = await rows(
    cluster,
    'SELECT job_id AS jobId, min(start_time) AS first, max(end_time) AS last, sum(end_time - start_time) AS ms FROM allocations GROUP BY 1 ORDER BY 1',
  );
  expect(held[0].last).toBeLessThanOrEqual(backedUp);
  for (const { jobId, first, last, ms } of held.slice(1)) {
    expect(last).toBe((await cluster.api('tasks.get', { jobId, task: 1 })).endTime);
    expect(ms).toBe(last - first);
  }
  for (const { jobId, ms } of held) expect((await cluster.api('jobs.get', { jobId })).usage.coreMs).toBe(ms);
  const heldHours = held.reduce((sum, { ms }) => sum + ms, 0) / hour;
  for (const report of ['chargeback', 'usage', 'pools'])
    expect((await totalOf(cluster, report)).coreHours).toBeCloseTo(heldHours, 10);
  expect((await totalOf(cluster, 'utilization')).usedHours).toBeCloseTo(heldHours, 10);

  const inGap = `start_time < ${restoreBegan} AND coalesce(end_time, 9e15) > ${backedUp}`;
  expect(await rows(cluster, `SELECT * FROM node_periods WHERE reachable AND ${inGap}`)).toEqual([]);
  expect(await rows(cluster, `SELECT * FROM pool_periods WHERE ${inGap}`)).toEqual([]);
  expect(await rows(cluster, 'SELECT guaranteed_cores FROM pool_periods WHERE end_time IS NULL')).toEqual([
    { guaranteed_cores: 4 },
  ]);
  const { availableHours, totalHours } = await totalOf(cluster, 'availability');
  expect(availableHours).toBeGreaterThanOrEqual(heldHours);
  expect((totalHours - availableHours) * hour).toBeGreaterThanOrEqual(2 * (restoreBegan - backedUp));
});

test('the time since the backup does not count against the run time of a job', async () => {
  const cluster = await aCluster();
  const jobId = await running(cluster, [{ commandLine: gate('go') }], { runTime: 3600 });
  const runningSince = async () => (await rows(cluster, 'SELECT running_since AS time FROM jobs'))[0].time;
  const before = await runningSince();
  await backUp(cluster);
  await sleep(100);
  await restore(cluster);
  expect(await runningSince()).toBeGreaterThanOrEqual(before + 100);
  await untilJob(cluster, jobId, { state: 'Running' });
});

test("a held job's release task runs only on a node where a task of it has survived", async () => {
  const cluster = await aCluster({ cores: 4 });
  const aJob = (name) =>
    running(cluster, [
      { commandLine: gate(name) },
      { commandLine: `echo prep >> ${name}.log`, type: 'NodePrep' },
      { commandLine: `echo release >> ${name}.log`, type: 'NodeRelease' },
    ]);
  const [ended, survives] = [await aJob('ended'), await aJob('survives')];
  await backUp(cluster);
  openGate(cluster, 'ended');
  await cluster.ended(ended);
  await restore(cluster);

  await untilJob(cluster, ended, { cores: 0, running: 0 });
  expect(linesOf(cluster, 'ended.log')).toEqual(['prep', 'release']);
  expect(JSON.stringify(await cluster.api('logs.activity', { jobId: ended }))).toContain(
    'The node release task did not run',
  );
  openGate(cluster, 'survives');
  await cluster.ended(survives);
  expect(linesOf(cluster, 'survives.log')).toEqual(['prep', 'release']);

  await cluster.api('backup.release', {});
  await cluster.ended(ended);
  expect(linesOf(cluster, 'ended.log')).toEqual(['prep', 'release', 'prep', 'release']);
});

test('output that only the lost head had is marked, in the middle or at the end', async () => {
  const cluster = await aCluster({ cores: 4 });
  const start = `seq 1 3; ${gate('a')}; seq 4 6; ${gate('b')}`;
  const tasks = [`${start}; seq 7 8; ${gate('c')}; echo 9`, start, `seq 1 3; ${gate('b')}; echo 4`];
  const jobId = await cluster.submit(tasks.map((commandLine) => ({ commandLine })));
  const untilOutput = (task, end) => expect.poll(() => cluster.output({ jobId, task })).toMatch(end);
  for (const task of [1, 2, 3]) await untilOutput(task, /3\n$/);
  await backUp(cluster);
  openGate(cluster, 'a');
  for (const task of [1, 2]) await untilOutput(task, /6\n$/);
  await restore(cluster);
  openGate(cluster, 'b');
  await untilOutput(1, /8\n$/);
  await cluster.kill('head');
  await cluster.start();
  openGate(cluster, 'c');
  await cluster.ended(jobId);

  const note = '\n[Drover lost 6 bytes of output here, to a restore or a damaged database.]\n';
  const outputOf = (task) => cluster.shell(`task output ${jobId}.${task}`);
  expect(await outputOf(1)).toMatchObject({ code: 1, stdout: `1\n2\n3\n${note}7\n8\n9\n` });
  expect(await outputOf(2)).toMatchObject({
    code: 1,
    stdout: `1\n2\n3\n${note}`,
    stderr: expect.stringContaining('restore'),
  });
  expect(await outputOf(3)).toMatchObject({ code: 0, stdout: '1\n2\n3\n4\n' });
});

test('a task that the lost head had stopped names the restore', async () => {
  const cluster = await aCluster();
  const commandLine = `leave() { echo >> asked; ${gate('go')}; exit; }; trap leave INT; echo >> began; ${gate('never')}`;
  await cluster.api('cluster.setParameters', { TaskCancelGracePeriod: 600 });
  const jobId = await running(cluster, [{ commandLine, rerunnable: false }]);
  await expect.poll(() => linesOf(cluster, 'began')).toHaveLength(1);
  await backUp(cluster);
  await cluster.api('jobs.cancel', { jobId });
  await expect.poll(() => linesOf(cluster, 'asked')).toHaveLength(1);
  await restore(cluster);
  openGate(cluster, 'go');
  await cluster.ended(jobId);
  expect((await cluster.api('tasks.get', { jobId, task: 1 })).errorMessage).toContain('an order that the backup lacks');
});

test('the review names the jobs that failed by the restore, and the tasks that it stopped', async () => {
  const cluster = await aCluster();
  const once = await running(cluster, [{ commandLine: gate('go'), rerunnable: false }]);
  const child = await cluster.submit([{ commandLine: 'true' }], { parentJobIds: [once] });
  await backUp(cluster);
  openGate(cluster, 'go');
  await cluster.ended(child);
  const later = await running(cluster, [{ commandLine: 'sleep 600' }]);
  await restore(cluster);

  const stopped = { task: `${later}.1`, node: 'HEAD', commandLine: 'sleep 600', outcome: 'It was stopped.' };
  await expect
    .poll(() => cluster.api('backup.review', {}))
    .toMatchObject({
      jobs: [],
      failedJobs: [
        { id: once, state: 'Failed', message: expect.stringContaining('restored from a backup') },
        { id: child, state: 'Canceled' },
      ],
      unknownTasks: [stopped],
    });
  expect(await printed(cluster, 'drover restore --review')).toMatch(
    /Failed.*no longer has the task[^]*sleep 600 +It was/,
  );

  await printed(cluster, `task modify ${once}.1 /rerunnable:true && job requeue ${once}`);
  expect(await cluster.api('backup.review', {})).toMatchObject({ jobs: [{ id: once }, { id: child }], failedJobs: [] });
  await cluster.api('backup.release', {});
  expect(await cluster.ended(once)).toMatchObject({ state: 'Finished' });
  expect(await printed(cluster, 'drover logs operations')).toContain(`Task ${later}.1 (sleep 600) started on HEAD`);
});
