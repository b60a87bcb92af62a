import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { joinCluster } from '../../core/host/client/join.ts';
import type { TestCluster } from '../support/cluster.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { anInvitation, aNode } from '../support/nodes.ts';
import { gate, linesOf, openGate, untilJob } from '../support/tasks.ts';

const names = ['HEAD'];

function run(cluster: TestCluster, commandLine: string) {
  return { type: 'command' as const, commandLine: `cd ${cluster.scratch}; ${commandLine}` };
}

async function untilNode(cluster: TestCluster, facts: object) {
  await expect.poll(() => cluster.api('nodes.get', { name: 'HEAD' })).toMatchObject(facts);
}

async function operation(cluster: TestCluster, start: string) {
  const filters = [{ column: 'name', operator: 'startsWith' as const, value: start }];
  return (await cluster.api('logs.operations', { filters })).rows[0];
}

test('a template runs its steps in order, stops at a failure, and is retried from there', async () => {
  const cluster = await aCluster();
  const [source, copies] = [path.join(cluster.scratch, 'tool'), path.join(cluster.scratch, 'opt', 'bin/')];
  writeFileSync(source, randomBytes(700_000), { mode: 0o750 });
  const template = {
    name: 'Solver',
    steps: [
      { type: 'variables', variables: { SOLVER: 'v1', TIER: 'node' } },
      { type: 'copy', source, destination: copies },
      run(cluster, 'echo $SOLVER >>steps'),
      { ...run(cluster, 'exit 9'), continueOnFailure: true },
      { ...run(cluster, 'cat licence'), description: 'Check the licence' },
      { type: 'groups', groups: ['Solvers'] },
    ],
    maintenanceSteps: [run(cluster, 'echo maintained >>steps')],
  };
  writeFileSync(path.join(cluster.scratch, 'solver.json'), `\uFEFF${JSON.stringify(template)}`);
  const failed = await cluster.shell('drover nodetemplate import solver.json && drover node assign solver head --wait');
  expect(failed).toMatchObject({ code: 1, stderr: '', stdout: expect.stringContaining('licence: No such file') });
  const healthMessage = expect.stringContaining('step 5 (Check the licence). It exited with code 1.');
  await untilNode(cluster, { state: 'Offline', health: 'Error', template: 'Solver', healthMessage, canRetry: true });
  expect(readFileSync(`${copies}tool`).equals(readFileSync(source))).toBe(true);
  expect(statSync(`${copies}tool`).mode & 0o777).toBe(0o750);

  openGate(cluster, 'licence');
  expect(await cluster.shell('drover node retry HEAD --wait')).toMatchObject({ code: 0 });
  await untilNode(cluster, { state: 'Online', health: 'OK', groups: expect.stringContaining('Solvers') });
  expect(linesOf(cluster, 'steps')).toEqual(['v1', 'maintained']);
  expect((await cluster.shell('drover logs provisioning')).stdout).not.toContain('No such file');

  const jobId = await cluster.submit([{ commandLine: 'echo $SOLVER $TIER >seen' }], { environment: { TIER: 'job' } });
  await cluster.ended(jobId);
  expect(linesOf(cluster, 'seen')).toEqual(['v1 job']);

  await expect(cluster.api('groups.delete', { name: 'Solvers' })).rejects.toThrow('node template Solver');
  await cluster.api('groups.modify', { name: 'Solvers', newName: 'Fast' });
  expect((await cluster.shell('drover nodetemplate export Solver')).stdout).toContain('"Fast"');
  await expect(cluster.api('nodeTemplates.delete', { name: 'Solver' })).rejects.toThrow('in use by HEAD');
  await expect(cluster.api('nodeTemplates.delete', { name: 'Default' })).rejects.toThrow('not deleted');
  await expect(cluster.api('nodes.retry', { names })).rejects.toThrow('none to retry');
  const misspelled = await cluster.shell(`echo '{"name":"A","step":[]}' >a.json; drover nodetemplate import a.json`);
  expect(misspelled).toMatchObject({ code: 1, stderr: expect.stringContaining('"step"') });
});

test('maintenance drains the node, outlasts the head, and can be called off', async () => {
  const cluster = await aCluster();
  const maintenanceSteps = [run(cluster, 'echo one >>steps'), run(cluster, `echo two >>steps; ${gate('patched')}`)];
  await cluster.api('nodeTemplates.replace', { name: 'Default', template: { name: 'Default', maintenanceSteps } });
  const jobId = await cluster.submit([{ commandLine: gate('go') }]);
  await untilJob(cluster, jobId, { running: 1 });
  await cluster.api('nodes.maintain', { names });
  await cluster.kill('head');
  await cluster.start();
  await untilNode(cluster, { state: 'Draining' });
  expect(linesOf(cluster, 'steps')).toEqual([]);

  openGate(cluster, 'go');
  await expect.poll(() => linesOf(cluster, 'steps')).toEqual(['one', 'two']);
  await cluster.kill('head');
  await cluster.start();
  openGate(cluster, 'patched');
  await untilNode(cluster, { state: 'Online' });
  expect(linesOf(cluster, 'steps')).toEqual(['one', 'two']);
  expect(await operation(cluster, 'Performing maintenance')).toMatchObject({ state: 'Committed', node: 'HEAD' });

  // A forced stop ends the step, which then starts again.
  await cluster.shell('rm patched steps; drover node maintain HEAD');
  await expect.poll(() => linesOf(cluster, 'steps')).toEqual(['one', 'two']);
  await cluster.shell('drover stop --force; drover start; touch patched');
  await untilNode(cluster, { state: 'Online' });
  expect(linesOf(cluster, 'steps')).toEqual(['one', 'two', 'two']);

  await cluster.shell('rm patched; drover node maintain HEAD; drover node offline HEAD --force');
  await untilNode(cluster, { state: 'Offline' });
  expect(await operation(cluster, 'Performing maintenance')).toMatchObject({ state: 'FailedToExecute' });
});

test('a drain can be taken back, and provisioning that is called off does not pass for done', async () => {
  const cluster = await aCluster();
  const steps = [run(cluster, `echo >>steps; ${gate('installed')}`)];
  await cluster.api('nodeTemplates.create', { name: 'Slow', steps });
  const jobId = await cluster.submit([{ commandLine: gate('go') }]);
  await untilJob(cluster, jobId, { running: 1 });
  await cluster.api('nodes.takeOffline', { names });
  expect(await cluster.shell('drover node online HEAD')).toMatchObject({ code: 0 });
  await cluster.api('nodes.assignTemplate', { names, template: 'Slow' });
  await cluster.api('nodes.bringOnline', { names });
  await untilNode(cluster, { state: 'Online', health: 'OK', template: 'Default' });
  expect(await operation(cluster, 'Assigning template Slow')).toMatchObject({ state: 'FailedToExecute' });
  expect(await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).toMatchObject({ state: 'Finished' });

  await cluster.api('nodes.assignTemplate', { names, template: 'Slow' });
  await expect(cluster.api('nodeTemplates.delete', { name: 'Slow' })).rejects.toThrow('in use by HEAD');
  await cluster.api('nodeTemplates.replace', { name: 'Slow', template: { name: 'Solver', steps } });
  openGate(cluster, 'go');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
  await expect.poll(() => linesOf(cluster, 'steps')).toHaveLength(1);
  await cluster.api('nodes.takeOffline', { names, force: true });
  const healthMessage = expect.stringMatching(/Provisioning was called off by .* at step 1/);
  await untilNode(cluster, { state: 'Offline', health: 'Error', template: 'Solver', healthMessage, canRetry: true });
  openGate(cluster, 'installed');
  await cluster.api('nodes.retry', { names });
  await untilNode(cluster, { state: 'Online', health: 'OK' });
});

test('failed maintenance is in the provisioning log, and a retry copies a script again only if it changed', async () => {
  const cluster = await aCluster();
  const source = path.join(cluster.scratch, 'patch.sh');
  writeFileSync(source, 'echo no mirror; exit 3');
  const maintenanceSteps = [
    run(cluster, 'echo before >>steps'),
    { type: 'copy' as const, source, destination: `${source}.copy` },
    run(cluster, 'echo after >>steps'),
    run(cluster, 'sh patch.sh.copy'),
  ];
  await cluster.api('nodeTemplates.replace', { name: 'Default', template: { name: 'Default', maintenanceSteps } });
  await cluster.api('nodes.maintain', { names });
  await untilNode(cluster, { canRetry: true });
  expect((await cluster.shell('drover logs provisioning HEAD')).stdout).toContain('no mirror');
  for (const _ of [1, 2]) {
    await cluster.api('nodes.retry', { names });
    await untilNode(cluster, { canRetry: true });
  }
  expect(linesOf(cluster, 'steps')).toEqual(['before', 'after']);

  writeFileSync(source, 'true');
  await cluster.api('nodes.retry', { names });
  await untilNode(cluster, { state: 'Online', health: 'OK' });
  expect(linesOf(cluster, 'steps')).toEqual(['before', 'after', 'after']);
});

test('a retry drops the variables of an edited step, and a copy that fails leaves no part behind', async () => {
  const cluster = await aCluster();
  const [source, copies] = [path.join(cluster.scratch, 'tool'), path.join(cluster.scratch, 'copies')];
  writeFileSync(source, 'tool');
  mkdirSync(path.join(copies, 'tool'), { recursive: true });
  const set = (variables) => ({ type: 'variables' as const, variables });
  const steps = [set({ KEPT: 'a' }), set({ TYPO: 'b' }), { type: 'copy' as const, source, destination: copies }];
  await cluster.api('nodeTemplates.create', { name: 'Tools', steps });
  await cluster.api('nodes.assignTemplate', { names, template: 'Tools' });
  await untilNode(cluster, { canRetry: true });
  expect(readdirSync(copies)).toEqual(['tool']);

  const edited = [steps[0], set({ FIXED: 'c' }), run(cluster, 'echo $KEPT$TYPO$FIXED >steps')];
  await cluster.api('nodeTemplates.replace', { name: 'Tools', template: { name: 'Tools', steps: edited } });
  await cluster.api('nodes.retry', { names });
  await untilNode(cluster, { state: 'Online' });
  expect(linesOf(cluster, 'steps')).toEqual(['ac']);
});

test("a step extends the cluster's variable as a task does, and may not extend an earlier step's", async () => {
  const cluster = await aCluster();
  await cluster.shell("cluscfg setenvs 'LIBS=/site:$LIBS'");
  const extend = { type: 'variables' as const, variables: { LIBS: '/node:$LIBS' } };
  const show = run(cluster, 'echo $LIBS >>seen');
  await expect(cluster.api('nodeTemplates.create', { name: 'Libs', steps: [extend, extend] })).rejects.toThrow(
    'A step extends LIBS, which an earlier step sets.',
  );
  await cluster.api('nodeTemplates.create', { name: 'Libs', steps: [extend, show] });
  await cluster.shell('drover node assign Libs HEAD --wait');
  await cluster.ended(await cluster.submit([{ commandLine: show.commandLine }]));
  expect(linesOf(cluster, 'seen')).toEqual(['/node:/site', '/node:/site']);
});

test("an open invitation follows its template's renaming, and prevents its deletion", async () => {
  const cluster = await aCluster();
  await cluster.api('nodeTemplates.create', { name: 'Old' });
  const invitation = await anInvitation(cluster, { template: 'Old' });
  await cluster.api('nodeTemplates.replace', { name: 'Old', template: { name: 'New' } });
  await expect(cluster.api('nodeTemplates.delete', { name: 'New' })).rejects.toThrow('Open invitations (1)');
  await joinCluster(aStoppedCluster().folder, invitation, { name: 'NODE1', cores: 1 });
  expect(await cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ state: 'Online', template: 'New' });
});

test('a restart drains, reboots once, rediscovers and returns the node to its state', async () => {
  const cluster = await aCluster();
  const restartWith = (commandLine: string, NodeRestartTimeout = 900) =>
    cluster.api('cluster.setParameters', {
      NodeRestartCommand: run(cluster, commandLine).commandLine,
      NodeRestartTimeout,
    });
  await restartWith('echo >>reboots');
  const jobId = await cluster.submit([{ commandLine: gate('go') }]);
  await untilJob(cluster, jobId, { running: 1 });
  await cluster.api('nodes.restart', { names });
  await untilNode(cluster, { state: 'Draining' });
  openGate(cluster, 'go');
  await expect.poll(() => linesOf(cluster, 'reboots')).toHaveLength(1);

  await cluster.kill('head');
  await cluster.start();
  await untilNode(cluster, { state: 'Starting' });
  await cluster.kill('manager');
  await cluster.start({ cores: 2 });
  await untilNode(cluster, { state: 'Online', cores: 2 });
  expect(linesOf(cluster, 'reboots')).toHaveLength(1);
  expect(await operation(cluster, 'Restarting')).toMatchObject({ state: 'Committed' });

  await restartWith('echo not allowed; exit 1');
  const refused = await cluster.shell('drover node restart HEAD --wait');
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('not allowed') });
  const healthMessage = expect.stringContaining('The restart command failed. It exited with code 1.');
  await untilNode(cluster, { state: 'Online', health: 'Warning', healthMessage });

  await restartWith('true', 1);
  await cluster.api('nodes.restart', { names });
  await untilNode(cluster, { state: 'Offline', healthMessage: expect.stringContaining('did not restart in time') });
});

test('declaring a node dead gives up its tasks, but only while it is not connected', async () => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([{ commandLine: gate('go'), rerunnable: false }]);
  await untilJob(cluster, jobId, { running: 1 });
  await expect(cluster.api('nodes.declareDead', { names })).rejects.toThrow('is connected');
  await cluster.kill('manager');
  await untilNode(cluster, { connected: false, reachable: true, health: 'Warning', cpuPercent: null });
  expect(await cluster.shell('drover node declaredead HEAD')).toMatchObject({ code: 0 });
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Failed' });
  await untilNode(cluster, { state: 'Offline', coresInUse: 0 });
  expect(await operation(cluster, 'Declaring')).toMatchObject({ state: 'Committed' });
});

test("a joining node gets its invitation's template, and can be deleted in the middle of a step", async () => {
  const cluster = await aCluster();
  await expect(aNode(cluster, { template: 'Slow' })).rejects.toThrow('no node template named Slow');
  const maintenanceSteps = [run(cluster, `echo >>steps; ${gate('go')}; rm go`)];
  await cluster.api('nodeTemplates.create', { name: 'Slow', maintenanceSteps, bringOnline: false });
  openGate(cluster, 'go');
  await aNode(cluster, { template: 'Slow' });
  expect(await cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ state: 'Offline', health: 'OK' });

  await cluster.api('nodes.maintain', { names: ['NODE1'] });
  await expect.poll(() => linesOf(cluster, 'steps')).toHaveLength(2);
  await cluster.api('nodes.delete', { names: ['NODE1'] });
  await cluster.kill('head');
  await cluster.start();
  expect(await cluster.api('nodes.list', {})).toMatchObject({ total: 1 });
  expect(await operation(cluster, 'Performing maintenance')).toMatchObject({ state: 'FailedToExecute' });
});
