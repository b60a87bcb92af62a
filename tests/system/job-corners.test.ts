import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { servicePid } from '../../core/host/services/start-stop.ts';
import { isBuiltIn } from '../../core/model/variables/built-in.ts';
import { aCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { cores, gate, linesOf, openGate, untilJob, upTo } from '../support/tasks.ts';

test('a job that failed is fixed, task and all, and requeued', async () => {
  const cluster = await aCluster();
  const { stdout, stderr } = await cluster.shell(`
    job new /numcores:1; job add 1 /name:first true; job add 1 /depend:frist 'exit 3'
    job submit /id:1 || { task modify 1.2 /depend:first; job submit /id:1; }
    job wait 1 || task modify 1.1 false
    job modify 1 /numcores:2; task modify 1.2 /numcores:2 'echo "$CCP_NUMCPUS cores"'
    job requeue 1; job wait 1; task output 1.2`);
  expect(stderr.trimEnd().split('\n')).toEqual([
    expect.stringContaining('depends on "frist"'),
    expect.stringContaining('1 failed with exit code 3'),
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

test('a built-in variable, a wrong address and a wait for a job that is not submitted are refused', async () => {
  const cluster = await aCluster();
  await printed(cluster, `job new '/emailaddress:"Desk, Front" <desk@example.org>; root@localhost'`);
  for (const [line, words] of Object.entries({
    'job submit /env:CCP_JOBID=7 true': '/env: Environment Variables must not set CCP_JOBID',
    'job modify 1 /jobenv:CCP_NODES=7': 'must not set CCP_NODES',
    'cluscfg setenvs CCP_SCHEDULER=other': 'Variables must not set CCP_SCHEDULER',
    'job new /emailaddress:foo': '/emailaddress: Email Address holds "foo", which is no address',
    'job new /emailaddress:a@example.org,b': 'holds "b"',
    'job wait 1': 'Job 1 has not been submitted. Submit it with "job submit /id:1".',
    'job list /scheduler:http://localhost': 'Write https://HOST:PORT.',
  }))
    expect(await complaint(cluster, line)).toContain(words);
  expect(await printed(cluster, 'job view 1 /scheduler:https://HEAD/')).toContain('Configuring');
});

test('every variable that Drover gives a task is one that cannot be set', async () => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([{ commandLine: 'env >&2', size: cores(2), stdin: '/dev/null', stdout: 'out' }]);
  await cluster.ended(jobId);
  const names = (await cluster.output({ jobId, task: 1 })).match(/^CCP_\w+/gm);
  expect(names).toContain('CCP_JOBID');
  expect(names.filter((name) => !isBuiltIn(name))).toEqual([]);
});

test('no requeue runs a sub-task again that is not rerunnable, though it runs those that never ran', async () => {
  const cluster = await aCluster({ cores: 1 });
  const commandLine = `echo * >> ran; [ * != 1 ] || [ -e fixed ] || exit 1; ${gate('go')}`;
  const jobId = await cluster.submit([{ commandLine, sweep: upTo(4), rerunnable: false }]);
  await expect.poll(() => linesOf(cluster, 'ran')).toEqual(['1', '2']);
  for (const id of ['1.1', '1.1.1', '1.1.2'])
    expect(await complaint(cluster, `task requeue ${id}`)).toContain('is not rerunnable');
  await printed(cluster, 'task cancel 1.1.4; task requeue 1.1.4');
  expect(await complaint(cluster, 'job requeue 1 /restart')).toContain('no failed or skipped task that can run again');
  await printed(cluster, 'job cancel 1 /force');
  await cluster.ended(jobId);
  openGate(cluster, 'go');
  await printed(cluster, 'job requeue 1');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Failed', failed: 2, finished: 2 });
  expect(linesOf(cluster, 'ran').toSorted()).toEqual(['1', '2', '3', '4']);

  expect(await complaint(cluster, 'job requeue 1')).toContain('task modify 1.1 /rerunnable:true');
  await printed(cluster, 'touch fixed; task modify 1.1 /rerunnable:true; job requeue 1; job wait 1');
  expect(linesOf(cluster, 'ran')).toHaveLength(6);
});

test('a graceful end spares a task that its node has started unknown to the head', async () => {
  const cluster = await aCluster({ cores: 1 });
  const commandLine = `echo >>runs; case * in 10) ${gate('first')};; 11) ${gate('second')};; esac`;
  const jobId = await cluster.submit([{ commandLine, sweep: upTo(100) }]);
  await untilJob(cluster, jobId, { finished: 9 });
  // Once this is back, the runner has what was sent ahead before it.
  await cluster.shell('clusrun true');
  const manager = await servicePid(cluster.folder, 'manager');
  process.kill(manager, 'SIGSTOP');
  try {
    openGate(cluster, 'first');
    await expect.poll(() => linesOf(cluster, 'runs')).toHaveLength(11);
    await cluster.api('jobs.cancel', { jobId, graceful: true });
  } finally {
    process.kill(manager, 'SIGCONT');
  }
  await cluster.shell('clusrun true');
  openGate(cluster, 'second');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Canceled', finished: 11, failed: 0, canceled: 89 });
});
