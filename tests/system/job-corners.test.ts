import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { gate, openGate, untilJob } from '../support/tasks.ts';

test('a job that failed is mended, task and all, and requeued', async () => {
  const cluster = await aCluster();
  const { stdout, stderr } = await cluster.shell(`
    job new /numcores:1; job add 1 /name:first true; job add 1 /depend:frist 'exit 3'
    job submit /id:1 || { task modify 1.2 /depend:first; job submit /id:1; }
    job wait 1 || task modify 1.1 false
    job modify 1 /numcores:2; task modify 1.2 /numcores:2 'echo "$CCP_NUMCPUS cores"'
    job requeue 1; job wait 1; task output 1.2`);
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringContaining('depends on "frist"'),
    expect.stringContaining('Job 1 ended as Failed'),
    expect.stringContaining('Task 1.1 is Finished and will not run again'),
  ]);
  expect(stdout).toMatch(/\n2 cores\n$/);
});

test('a prep task makes its job ask for nothing more, and reads Finished once it has run', async () => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([{ commandLine: 'true', type: 'NodePrep' }, { commandLine: gate('go') }]);
  await untilJob(cluster, jobId, { finished: 1, running: 1, usage: { peakCores: 1 } });
  expect(await cluster.api('tasks.get', { jobId, task: 1 })).toMatchObject({ state: 'Finished' });
  openGate(cluster, 'go');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
});

test('one number per node is a minimum, and a hold in the past is a mistake', async () => {
  const cluster = await aCluster({ cores: 2 });
  const { stdout, stderr } = await cluster.shell(`
    job submit /corespernode:1 /memorypernode:1 true
    job submit /corespernode:1-1 true || job submit /holduntil:2020-01-01 true`);
  expect(stdout).toBe('Job has been submitted. ID: 1.\n');
  expect(stderr).toMatch(/limits on cores per node.*\n.*has passed/);
});

test('a task that runs again does not show how its last attempt ended', async () => {
  const cluster = await aCluster();
  const commandLine = `[ $CCP_RETRY_COUNT = 1 ] || exit 4; touch retried; ${gate('go')}`;
  const jobId = await cluster.submit([{ commandLine }], { taskRetryLimit: 1 });
  await expect.poll(() => existsSync(path.join(cluster.scratch, 'retried'))).toBe(true);
  expect(await cluster.api('tasks.get', { jobId, task: 1 })).toMatchObject({ exitCode: null, errorMessage: '' });
  openGate(cluster, 'go');
});
