import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { gate, openGate, untilJob } from '../support/tasks.ts';
import { aUser } from '../support/users.ts';

const operation = (cluster, name) =>
  cluster.api('logs.operations', { filters: [{ column: 'name', operator: 'startsWith', value: name }] });

async function aSmallDarkConsole(context, cluster) {
  const ui = await aBrowserConsole(context, cluster);
  await ui.page.emulateMedia({ colorScheme: 'dark' });
  await ui.page.setViewportSize({ width: 1024, height: 700 });
  return ui;
}

test('provision a node, group it and run a command on the group', async (context) => {
  const cluster = await aCluster();
  const file = (name) => path.join(cluster.scratch, name);
  const step = (commandLine) => [{ type: 'command' as const, commandLine }];
  await aNode(cluster);
  await cluster.api('nodeTemplates.create', {
    name: 'Solver',
    steps: step(`cat ${file('package')}`),
    maintenanceSteps: step(`echo >>${file('patches')}`),
  });
  const ui = await aSmallDarkConsole(context, cluster);

  await ui.goTo('Node Management');
  await ui.row('Nodes', 'NODE1').click();
  await ui.act('Assign Template');
  await ui.choose('Node template', 'Solver');
  await ui.expectAccessible();
  await ui.press('Assign');
  const retry = ui.detail.getByRole('button', { name: 'Retry Provisioning' });
  await retry.waitFor();
  await ui.expectAccessible();
  await ui.act('Bring Online');
  await ui.dialog.getByText('unfinished on NODE1').waitFor();
  await ui.press('Go Back');
  writeFileSync(file('package'), '');
  await retry.click();
  await ui.row('Nodes', /NODE1.*Online.*OK/).waitFor();
  await ui.act('Maintain');
  await ui.press('Maintain');
  await expect
    .poll(() => operation(cluster, 'Performing maintenance'))
    .toMatchObject({ rows: [{ state: 'Committed' }] });

  await ui.act('Groups…');
  await ui.dialog.getByLabel('New group').fill('Rack7');
  await ui.expectAccessible();
  await ui.press('Save');
  await ui.goTo('Node Management', 'Rack7');
  await expect.poll(() => ui.column('Nodes', 'name')).toEqual(['NODE1']);
  await ui.page.getByRole('button', { name: 'Edit Group' }).click();
  await ui.dialog.getByLabel('Name', { exact: true }).fill('Rack8');
  await ui.dialog.getByLabel('Nodes').fill('NODE1,HEAD');
  await ui.press('Save');
  await expect.poll(() => ui.column('Nodes', 'name')).toEqual(['HEAD', 'NODE1']);

  await ui.row('Nodes', 'NODE1').click();
  await ui.act('Run Command');
  await ui.choose('Nodes', 'Group Rack8 (2 nodes)');
  await ui.dialog
    .getByLabel('Command Line')
    .fill(`echo '<b>early</b>'; until [ -e ${file('go')} ]; do sleep 0.1; done; mkdir ${file('won')}`);
  await ui.press('Run');
  for (const name of ['HEAD', 'NODE1'])
    await ui.dialog.getByRole('group', { name }).getByText('<b>early</b>').waitFor();
  await ui.dialog.getByText('2 running').waitFor();
  writeFileSync(file('go'), '');
  await expect.poll(() => ui.dialog.getByRole('status').innerText()).toMatch(/1 finished\s+1 failed/);
  await ui.expectAccessible();
  await ui.press('Close');
  await ui.page.getByRole('button', { name: 'Delete Group' }).click();
  await ui.press('Delete Group');
  await ui.page.getByRole('tree').getByText('Rack8').waitFor({ state: 'detached' });
});

test("read a node's logs and metrics, restart it and give it up", async (context) => {
  const cluster = await aCluster();
  const node = await aNode(cluster);
  const rebooted = path.join(cluster.scratch, 'rebooted');
  await cluster.api('cluster.setParameters', { NodeRestartCommand: `touch ${rebooted}` });
  const ui = await aSmallDarkConsole(context, cluster);

  await ui.goTo('Event Viewer', 'Setup Logs');
  await ui.choose('Node', 'NODE1');
  await expect.poll(() => ui.page.getByRole('log', { name: 'NODE1' }).innerText()).toContain('accepted the node NODE1');
  await ui.goTo('Event Viewer', 'Service Logs');
  await ui.page.getByRole('button', { name: 'Change' }).click();
  await ui.choose('TraceLevel', '4: everything');
  await ui.press('Save');
  await ui.page.getByText('TraceLevel 4').waitFor();
  await cluster.ended(
    (await cluster.api('clusrun.start', { nodes: ['NODE1'], command: { commandLine: 'true' } })).jobId,
  );
  await expect.poll(() => ui.page.getByRole('log').innerText()).toContain('Trace');
  await ui.expectAccessible();

  await ui.goTo('Node Management', 'Default');
  await ui.row('Nodes', 'NODE1').dblclick();
  await ui.dialog.getByRole('tab', { name: 'Metrics' }).click();
  await ui.dialog.getByText(/^Processor time: [\d.]+%/).waitFor();
  await ui.expectAccessible();
  await ui.press('Restart…');
  await ui.press('Restart');
  await expect.poll(() => existsSync(rebooted)).toBe(true);
  await node.kill('manager');
  await node.start();
  await expect.poll(() => operation(cluster, 'Restarting')).toMatchObject({ rows: [{ state: 'Committed' }] });
  await ui.press('Close');

  await cluster.api('cluster.setParameters', { HeartbeatInterval: 1, InactivityCount: 2 });
  await node.kill('manager');
  await ui.act('Declare Dead');
  await ui.press('Declare Dead');
  await ui.row('Nodes', /NODE1.*Offline/).waitFor();
  await ui.act('Delete…');
  await ui.expectAccessible();
  await ui.press('Delete');
  await expect.poll(() => ui.column('Nodes', 'name')).toEqual(['HEAD']);
});

test('take back a drain, stop a command, and see a failed restart and a lost connection', async (context) => {
  const cluster = await aCluster();
  const node = await aNode(cluster);
  await cluster.api('cluster.setParameters', { NodeRestartCommand: 'exit 1' });
  const ui = await aSmallDarkConsole(context, cluster);

  await ui.goTo('Node Management');
  await ui.act('Run Command');
  await ui.dialog.getByLabel('Command Line').fill('echo begun; sleep 600');
  await ui.press('Run');
  for (const name of ['HEAD', 'NODE1']) await ui.dialog.getByRole('group', { name }).getByText('begun').waitFor();
  await ui.press('Stop…');
  await ui.press('Stop');
  await ui.dialog.getByText('2 canceled').waitFor();
  await ui.press('Close');

  const jobId = await cluster.submit([{ commandLine: gate('go') }], { requestedNodes: ['NODE1'] });
  await untilJob(cluster, jobId, { running: 1 });
  await cluster.api('nodes.takeOffline', { names: ['NODE1'] });
  await ui.row('Nodes', /NODE1.*Draining/).click();
  await ui.act('Bring Online');
  await ui.row('Nodes', /NODE1.*Online/).waitFor();
  await cluster.api('jobs.cancel', { jobId });

  await ui.act('Restart');
  await ui.press('Restart');
  await ui.detail.getByText('The restart command failed.').waitFor();
  await node.kill('manager');
  await ui.detail.getByText('Disconnected', { exact: true }).waitFor();
  await ui.detail.getByRole('button', { name: 'Declare Dead' }).waitFor();
  await ui.expectAccessible();
});

test('a plain user is offered nothing that the head would refuse', async (context) => {
  const cluster = await aCluster();
  await cluster.api('groups.create', { name: 'Rack7', nodes: ['HEAD'] });
  await cluster.submit([{ commandLine: 'false' }, { commandLine: 'sleep 600' }], { name: 'Not mine' });
  const api = await aUser(cluster);
  await api('jobs.create', { settings: { name: 'My own' }, tasks: [{ commandLine: 'true' }] });
  const ui = await aBrowserConsole(context, cluster, await api('session.consoleAddress', {}));
  const refused: string[] = [];
  ui.page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  const offered = () => ui.page.getByRole('complementary').locator('button:enabled').allInnerTexts();
  async function visitEveryTab(within) {
    await within.getByRole('tab').first().waitFor();
    for (const tab of await within.getByRole('tab').all()) await tab.click();
  }

  await ui.row('Jobs', 'My own').click();
  await expect.poll(offered).toContain('Submit Job');
  await ui.row('Jobs', 'Not mine').click();
  await ui.row('Tasks', 'Failed').click();
  expect((await offered()).filter((label) => !label.startsWith('New '))).toEqual([
    'View Job',
    'Go to Nodes',
    'View Task',
  ]);
  await ui.act('View Task');
  await visitEveryTab(ui.dialog);
  await ui.press('Close');
  await visitEveryTab(ui.detail);

  await ui.goTo('Node Management', 'Rack7');
  await ui.row('Nodes', 'HEAD').click();
  await expect.poll(offered).toEqual(['View Node', 'Go to Jobs']);
  expect(await ui.page.getByRole('button', { name: /Group…|Diagnostics|Event Viewer/ }).count()).toBe(0);
  await visitEveryTab(ui.detail);
  await ui.expectAccessible();
  expect(refused).toEqual([]);
});

test('see why a node is set aside, bring it back, and take it offline with a reason', async (context) => {
  const cluster = await aCluster();
  await cluster.api('cluster.setParameters', { NodeHealthProgram: 'echo "<b>no scratch</b>"; false' });
  const ui = await aSmallDarkConsole(context, cluster);
  await ui.goTo('Node Management');
  await ui.row('Nodes', /HEAD.*Online.*Error/).click();
  await ui.detail.getByText('<b>no scratch</b>').waitFor();
  await ui.detail.getByRole('button', { name: 'Bring Online' }).click();
  await ui.row('Nodes', /HEAD.*Online.*OK/).waitFor();

  await ui.act('Take Offline');
  await ui.dialog.getByLabel('Reason').fill('New disk');
  await ui.press('Take Offline');
  await ui.detail.getByText('New disk').waitFor();
  expect(await cluster.api('nodes.get', { name: 'HEAD' })).toMatchObject({ offlineReason: 'New disk' });
});

test('maintain nodes one at a time, and stop the rollout', async (context) => {
  const cluster = await aCluster();
  await aNode(cluster);
  const maintenanceSteps = [{ type: 'command', commandLine: `cd ${cluster.scratch}; ${gate('go')}` }];
  await cluster.api('nodeTemplates.replace', { name: 'Default', template: { name: 'Default', maintenanceSteps } });
  const ui = await aSmallDarkConsole(context, cluster);
  await ui.goTo('Node Management');
  await ui.row('Nodes', 'HEAD').click();
  await ui.row('Nodes', 'NODE1').click({ modifiers: ['Control'] });
  await ui.act('Maintain');
  expect(await ui.dialog.getByLabel('Nodes at a time').inputValue()).toBe('1');
  await ui.expectAccessible();
  await ui.press('Maintain');
  await ui.page.getByText('Maintaining 2 nodes, 1 at a time: 0 done, now NODE1.').waitFor();
  await ui.page.getByRole('button', { name: 'Stop Rollout…' }).click();
  await ui.press('Stop Rollout');
  await ui.page.getByText(/now NODE1\. It was stopped by/).waitFor();
  openGate(cluster, 'go');
  await expect.poll(() => operation(cluster, 'Maintaining')).toMatchObject({ rows: [{ state: 'FailedToExecute' }] });
  expect(await operation(cluster, 'Performing')).toMatchObject({ rows: [{ node: 'NODE1', state: 'Committed' }] });
});
