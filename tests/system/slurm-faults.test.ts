import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { skipFor } from '../support/programs.ts';
import { aSlurmCluster } from '../support/slurm-cluster.ts';
import { freePorts } from '../support/free-ports.ts';
import { gate, linesOf, openGate, untilJob } from '../support/tasks.ts';

test("a partition follows its node template's renaming, and prevents its deletion", async (context) => {
  const { cluster, add } = await aSlurmCluster(context);
  await cluster.api('nodeTemplates.create', { name: 'Old' });
  await add({ template: 'Old' });
  await cluster.api('nodeTemplates.replace', { name: 'Old', template: { name: 'New' } });
  await expect(cluster.api('nodeTemplates.delete', { name: 'New' })).rejects.toThrow('Slurm partition main names');
  await cluster.api('slurm.remove', { name: 'main' });
  await cluster.api('nodeTemplates.delete', { name: 'New' });
});

test('what Slurm would never grant is refused, and failures back off in its own words', async (context) => {
  const { cluster, add, allocations } = await aSlurmCluster(context);
  await expect(add({ partition: 'nope' })).rejects.toThrow('Slurm has no partition nope');
  await expect(add({ cores: 3 })).rejects.toThrow('at most 2 cores');
  await expect(add({ sbatchOptions: '--array=1-3' })).rejects.toThrow('cannot be submitted with --array');
  await add({ sbatchOptions: '--constraint=nonesuch' });

  const jobId = await cluster.submit([{ commandLine: 'true' }]);
  await untilJob(cluster, jobId, { pendingReason: expect.stringContaining('Invalid feature specification') });
  await expect.poll(allocations).toHaveLength(2);
  const [first, second] = await allocations();
  expect(second!.submitTime - first!.endTime!).toBeGreaterThanOrEqual(2000);
  await cluster.shell('drover slurm set main --max-allocations 0');

  await cluster.shell('drover slurm set main --sbatch-options "" --install-folder /nowhere');
  const broken = await cluster.shell('drover slurm check');
  expect(broken).toMatchObject({ code: 1, stdout: expect.stringMatching(/not work.*not installed in \/nowhere/) });
  await cluster.shell('drover slurm set main --install-folder ""');
  const fixed = await cluster.shell('drover slurm check main');
  expect(fixed).toMatchObject({ code: 0, stdout: expect.stringContaining('Partition main works.') });
  await cluster.shell('drover slurm set main --max-allocations 1');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
  expect(await cluster.shell('drover slurm remove main && drover group list')).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining('Slurm'),
  });
});

test("Slurm's commands run on a login node through ssh", async (context) => {
  if (!existsSync('/usr/sbin/sshd')) skipFor(context, 'sshd is not installed');
  const { cluster, add, allocations } = await aSlurmCluster(context);
  const file = (name: string): string => path.join(cluster.scratch, name);
  const [port] = await freePorts(1);
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-qt', 'ed25519', '-N', '', '-f', file(key)]);
  const write = (name: string, ...lines: string[]): void => writeFileSync(file(name), `${lines.join('\n')}\n`);
  write('known', `[127.0.0.1]:${port} ${readFileSync(file('host.pub'), 'utf8')}`);
  write(
    'ssh_config',
    'HostName 127.0.0.1',
    `Port ${port}`,
    `IdentityFile ${file('user')}`,
    'IdentitiesOnly yes',
    `UserKnownHostsFile ${file('known')}`,
  );
  write(
    'sshd_config',
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host')}`,
    `AuthorizedKeysFile ${file('user.pub')}`,
    'StrictModes no',
    'AuthenticationMethods publickey',
    'PidFile none',
    'SetEnv SQUEUE_PARTITION=other',
  );
  const route = { loginNode: 'login', sshConfig: file('ssh_config'), idleTime: 1 };
  await expect(add(route)).rejects.toThrow(/cannot be asked on login.*Connection refused/);

  // sshd needs this folder, which its service would have made.
  mkdirSync('/run/sshd', { recursive: true });
  const sshd = spawn('/usr/sbin/sshd', ['-D', '-f', file('sshd_config')], { stdio: 'ignore' });
  onTestFinished(() => void sshd.kill());
  await expect.poll(() => add(route)).toMatchObject({ cores: 2 });
  expect(await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).toMatchObject({ state: 'Finished' });
  await expect.poll(allocations).toMatchObject([{ state: 'Ended', reason: 'It had no work for 1 second.' }]);
});

test('an allocation whose sbatch outlived the head is neither leaked nor doubled', async (context) => {
  const { slurm, cluster, add, allocations } = await aSlurmCluster(context);
  await add({ idleTime: 1 });
  // sbatch tries again for some seconds while nothing answers.
  await slurm.stopController();
  const jobId = await cluster.submit([{ commandLine: 'true' }]);
  const logFolder = path.join(cluster.scratch, 'slurm logs');
  await expect.poll(() => existsSync(logFolder)).toBe(true);
  await cluster.kill('head');
  await slurm.startController();
  await expect.poll(() => slurm.jobs()).toHaveLength(1);

  await cluster.start();
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
  await expect.poll(allocations).toMatchObject([{ slurmJobId: '1', state: 'Ended' }]);
  expect(await slurm.jobs()).toEqual([]);
});

test('a node manager that is killed takes its tasks with it, even while Slurm is down', async (context) => {
  const { slurm, cluster, add, allocations } = await aSlurmCluster(context);
  await add();
  const commandLine = `exec 9>lock; flock -n 9 || echo >>twice; echo $CCP_DATA >>folders; ${gate('go')}`;
  const jobId = await cluster.submit([{ commandLine }]);
  await expect.poll(() => linesOf(cluster, 'folders')).toHaveLength(1);
  const [folder = ''] = linesOf(cluster, 'folders');
  const pid = Number(/-(\d+)-\w+\/$/.exec(folder)![1]);
  expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8') + readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain(
    'drover1.',
  );

  await slurm.stopController();
  process.kill(pid, 'SIGKILL');
  await expect
    .poll(async () => (await cluster.api('slurm.partitions', {})).rows[0]?.problem)
    .toContain('Unable to contact slurm controller');
  expect(await allocations()).toMatchObject([{ state: 'Running' }]);
  await slurm.startController();
  await expect.poll(() => linesOf(cluster, 'folders')).toHaveLength(2);
  openGate(cluster, 'go');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
  expect(linesOf(cluster, 'twice')).toEqual([]);
  expect(existsSync(folder)).toBe(false);
});

test('the wall time costs a retry of a task that had most of it, and none of one that came late', async (context) => {
  const { slurm, cluster, add, allocations } = await aSlurmCluster(context);
  await cluster.api('cluster.setParameters', { TaskRetryCount: 0, TaskCancelGracePeriod: 60 });
  await add({ wallTime: 600, maxAllocations: 1 });
  const endless = await cluster.submit([{ commandLine: 'echo >>endless; exec sleep 600' }]);
  await expect.poll(() => linesOf(cluster, 'endless')).toHaveLength(1);
  await sleep(8000);
  const late = await cluster.submit([{ commandLine: 'echo >>late; [ $CCP_RETRY_COUNT = 1 ] || exec sleep 600' }]);
  await expect.poll(() => linesOf(cluster, 'late')).toHaveLength(1);

  await slurm.run('scontrol', 'update', 'JobId=1', 'TimeLimit=1');
  // That is less than it takes to drain. A head that starts asks Slurm at once.
  await cluster.kill('head');
  await cluster.start();
  await untilJob(cluster, endless, {
    state: 'Failed',
    errorMessage: expect.stringMatching(/about to reach its wall time.*longer wall time/),
  });
  expect(await cluster.ended(late)).toMatchObject({ state: 'Finished' });
  expect(await allocations()).toHaveLength(2);
});

test('a template that fails ends the allocation with its cause, and with no advice to retry the node', async (context) => {
  const { cluster, add, allocations } = await aSlurmCluster(context);
  await cluster.api('nodeTemplates.create', { name: 'Broken', steps: [{ type: 'command', commandLine: 'exit 3' }] });
  await add({ template: 'Broken' });
  expect(await cluster.shell('drover slurm check main')).toMatchObject({ code: 1 });
  const [allocation] = await allocations();
  expect(allocation!.reason).toMatch(/did not come Online\. Provisioning failed at step 1 .* exited with code 3\.$/);
});
