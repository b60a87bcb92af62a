import { expect, test } from 'vitest';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { gate, untilJob } from '../support/tasks.ts';

test('help needs no cluster, and other commands say how to start one', async () => {
  const cluster = aStoppedCluster();
  expect(await printed(cluster, 'drover --help; job "/?"; drover help job add')).toMatch(
    /Usage: drover[^]*listtasks[^]*\/foreach[^]*Examples:/,
  );
  for (const script of ['job list', 'job new', 'job wait 1'])
    expect(await complaint(cluster, script)).toMatch(/holds no cluster.*To make a new one, run "drover start"/);
});

test('the services start, report, refuse to stop under a task, and stop', async () => {
  const cluster = aStoppedCluster();
  expect(await printed(cluster, 'drover start --name Lab --cores 3')).toContain('3 cores');
  expect(JSON.parse(await printed(cluster, 'drover status --json'))).toMatchObject({
    headPid: expect.any(Number),
    nodeManagerPid: expect.any(Number),
    reportingDatabase: cluster.folder.database,
    logFolder: cluster.folder.logs,
  });
  for (const script of ['drover status', 'drover status --json', 'drover start --json'])
    expect(await printed(cluster, script)).not.toContain('code=');
  await printed(cluster, 'job submit sleep 600');
  await expect.poll(() => printed(cluster, 'task view 1.1')).toMatch(/State +: Running/);
  await complaint(cluster, 'drover stop');
  await printed(cluster, 'drover stop --force');
  expect(await cluster.shell('drover status')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Head +: Stopped/),
  });
  expect(await complaint(cluster, 'job list')).toContain('Start it with "drover start"');
});

test('where no window opens, console says why and prints the address', async () => {
  const cluster = await aCluster();
  expect(await printed(cluster, 'drover console')).toMatch(/^.*there is no display.*\nhttp\S+\n$/);
  const dying = 'ln -s /bin/false electron; DISPLAY=:unused ELECTRON_OVERRIDE_DIST_PATH=$PWD drover console';
  expect(await printed(cluster, dying)).toMatch(/^.*Electron did not start \(exit code 1\).*\nhttp\S+\n$/);
});

test('wait and follow outlive the head', async () => {
  const cluster = await aCluster();
  await cluster.submit([{ commandLine: 'echo before; until [ -e go ]; do sleep 0.05; done; echo after' }]);
  const watching = printed(cluster, 'job wait 1 & task output 1.1 --follow > seen; wait $!; cat seen');
  await expect.poll(async () => (await cluster.shell('job view 1 > /dev/null; cat seen')).stdout).toBe('before\n');
  await cluster.kill('head');
  await printed(cluster, 'touch go; drover start');
  expect(await watching).toBe('before\nafter\n');
});

test('parameters and variables are set in any case, all or none', async () => {
  const cluster = await aCluster();
  await printed(
    cluster,
    'cluscfg setparams ttlcompletedjobs=9 SchedulingMode=balanced; cluscfg setenvs "A=x y" B=1; cluscfg setenvs B=',
  );
  expect(await complaint(cluster, 'cluscfg setparams TtlCompletedJobs=1 HeartbeatIntervl=5')).toContain(
    'HeartbeatInterval?',
  );
  expect(await complaint(cluster, 'cluscfg setparams ttlcompletedjobs=0')).toContain('TtlCompletedJobs: ');
  expect(await printed(cluster, 'cluscfg listparams')).toMatch(
    /SchedulingMode +: Balanced\n[^]*TtlCompletedJobs +: 9\n/,
  );
  expect(await printed(cluster, 'cluscfg listenvs')).toMatch(/^A=x y\n(?!B)/m);
});

test('a node goes offline and back, and the logs tell of it', async () => {
  const cluster = await aCluster();
  await printed(cluster, 'drover node pause head');
  await expect
    .poll(() => printed(cluster, 'drover node view HEAD /detailed'))
    .toMatch(/State +: Offline\nReachable +: True\nNumCores +: 4\n/);
  expect(await complaint(cluster, 'drover node offline HEAD')).toContain('Offline');
  await printed(cluster, String.raw`drover node set head /description:"Solver node" '/location:\East\R1'`);
  expect(await printed(cluster, 'drover node view HEAD /detailed')).toMatch(
    /Description +: Solver node\nLocation +: \\East\\R1\n/,
  );
  await printed(cluster, 'drover node online /all; job submit true; job wait 1');
  for (const script of [
    'logs operations --search offline',
    'node view HEAD /history /lastdays:1',
    'node list /history /lastdays:1',
  ]) {
    expect(await printed(cluster, `drover ${script}`)).toMatch(/offline/i);
  }
  expect(JSON.parse(await printed(cluster, 'drover logs provisioning --lines 2 --json'))).toHaveLength(2);
  expect(await printed(cluster, 'drover logs events --level Error')).toBe('');
  const follow =
    'drover logs events --follow | grep -m1 -i "job 2" & while kill -0 $! 2> /dev/null; do job submit true > /dev/null; done; job submit true > /dev/null';
  expect(await printed(cluster, follow)).toMatch(/job 2/i);
});

test('a drain names the job that it waits for, and can be waited for', async () => {
  const cluster = await aCluster();
  await untilJob(cluster, await cluster.submit([{ commandLine: gate('go') }]), { running: 1 });
  const drain = async () => {
    const waiting = cluster.shell('drover node offline HEAD --wait');
    await expect.poll(() => printed(cluster, 'drover node view HEAD')).toMatch(/Waiting For +: job 1/);
    return { waiting };
  };
  const calledOff = await drain();
  await printed(cluster, 'drover node online HEAD');
  expect(await calledOff.waiting).toMatchObject({ code: 1, stderr: expect.stringContaining('called off') });

  expect(await printed(cluster, 'drover node offline HEAD')).toContain(
    'HEAD is Draining, and will be Offline after the tasks of job 1.',
  );
  await printed(cluster, 'drover node online HEAD');
  const { waiting } = await drain();
  await printed(cluster, 'touch go');
  expect(await waiting).toMatchObject({ code: 0 });
  expect(await printed(cluster, 'drover node list /nodegroup:HeadNodes')).toMatch(/HEAD +Offline/);
  await printed(cluster, 'drover node online HEAD');
  await cluster.kill('manager');
  await expect.poll(() => printed(cluster, 'drover node list')).toMatch(/HEAD +Online +4 +0 +0 /);
});

test('a report goes back by whole ranges', async () => {
  const cluster = await aCluster();
  expect(await printed(cluster, 'drover report chargeback --date 2024-03 --ago 1')).toContain(
    '2024-02-01 to 2024-02-29',
  );
});
