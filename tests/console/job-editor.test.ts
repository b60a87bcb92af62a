import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { cores, gate, taskStates, untilJob, upTo } from '../support/tasks.ts';

async function modify(ui, row, tab) {
  await ui.row('Jobs', row).click();
  await ui.act('Modify Job');
  await ui.dialog.getByRole('tab', { name: tab }).click();
}

test('Modify Job saves whole or not at all, and never over what changed meanwhile', async (context) => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([
    { name: 'first', commandLine: 'echo kept' },
    { name: 'second', commandLine: 'exit 3', sweep: upTo(2), dependsOn: ['first'] },
    { name: 'third', commandLine: 'exit 4' },
  ]);
  await cluster.ended(jobId);
  const before = await cluster.api('jobs.definition', { jobId });
  const ui = await aBrowserConsole(context, cluster);
  const pick = (name) => ui.dialog.getByRole('menuitem', { name }).click();

  await modify(ui, 'Failed', 'Environment Variables');
  await ui.press('Add to Environment Variables');
  await ui.dialog.getByLabel('Name 1').fill('TRIED');
  await ui.dialog.getByLabel('Value 1').fill('1');
  await ui.openTab('Edit Tasks');
  await ui.press('Remove Task');
  await ui.press('Submit');
  await ui.dialog.locator('[data-field=dependsOn]').getByText('depends on "first"').waitFor();
  await ui.press('Cancel');
  await ui.press('Discard');
  expect(await cluster.api('jobs.definition', { jobId })).toEqual(before);
  expect(await taskStates(cluster, jobId)).toEqual(['Finished', 'Failed', 'Failed', 'Failed']);
  expect(await cluster.output({ jobId, task: 1 })).toBe('kept\n');

  await modify(ui, 'Failed', 'Edit Tasks');
  await pick('second');
  await ui.dialog.getByLabel('Command Line').fill('echo meant for second');
  await cluster.api('jobs.edit', { jobId, removeTasks: [1], tasks: [{ task: 2, settings: { dependsOn: [] } }] });
  await ui.press('Submit');
  await ui.dialog.getByText('Job 1 changed after you began to edit').waitFor();
  expect(await cluster.api('tasks.get', { jobId, task: 2 })).toMatchObject({ commandLine: 'exit 4' });
  // Only a task was edited, and leaving still asks.
  await ui.page.keyboard.press('Escape');
  await ui.press('Discard');

  await modify(ui, 'Configuring', 'Edit Tasks');
  await ui.dialog.getByLabel('Command Line').fill('true');
  await expect.poll(() => ui.dialog.getByLabel('End', { exact: true }).isDisabled()).toBe(true);
  await pick('third');
  await ui.dialog.getByLabel('Command Line').fill('true');
  await ui.press('Submit');
  await expect.poll(() => taskStates(cluster, jobId)).toEqual(['Finished', 'Finished', 'Finished']);
});

test('a command keeps its lines, and after a lost reply only the same job counts as a repeat', async (context) => {
  const cluster = await aCluster();
  const ui = await aBrowserConsole(context, cluster);
  const command = ui.dialog.getByLabel('Command Line');
  async function loseReply(button) {
    const deliver = (route) => cluster.api('jobs.create', route.request().postDataJSON()).then(() => route.abort());
    await ui.page.route('**/jobs.create', deliver, { times: 1 });
    await ui.press(button);
    await ui.dialog.getByText('The head node does not answer').waitFor();
  }

  await ui.act('New Job…');
  await ui.openTab('Edit Tasks');
  await ui.press('Remove Task');
  await ui.press('Submit');
  await ui.dialog.getByText('The job has no tasks. Add one, or').waitFor();
  await ui.press('Add Task');
  await command.fill('echo old');
  await loseReply('Save for Later');

  await command.fill('');
  await ui.page.keyboard.insertText('echo one\necho two');
  await command.press('Enter');
  await ui.page.keyboard.type('echo three');
  await loseReply('Submit');
  await command.press('Control+Enter');
  await ui.page.getByText('Job 2 was submitted.').waitFor();
  await cluster.ended(2);
  expect(await cluster.output({ jobId: 2, task: 1 })).toBe('one\ntwo\nthree\n');
  expect((await cluster.api('jobs.list', {})).rows.map(({ state }) => state)).toEqual(['Configuring', 'Finished']);
});

test("Modify Job shows the chosen template's limits, and the job shows that template's pool", async (context) => {
  const cluster = await aCluster();
  await cluster.api('pools.create', { name: 'Physics', weight: 10 });
  await cluster.api('templates.create', { name: 'Short', items: { RuntimeSeconds: { max: 600 } } });
  await cluster.api('jobs.create', { settings: { template: 'Short', name: 'Moved' } });
  const ui = await aBrowserConsole(context, cluster);

  await ui.goTo('Configuration', 'Job Templates');
  await ui.act('New Job Template');
  await ui.dialog.getByLabel('Name', { exact: true }).fill('Pooled');
  await ui.dialog.getByLabel('Add a property').fill('Pool');
  await ui.page.getByRole('option', { name: 'Pool', exact: true }).click();
  await ui.choose('Pool: Default', 'Physics');
  await ui.press('Save');
  await ui.row('Job Templates', 'Pooled').waitFor();

  await ui.goTo('Job Management');
  await modify(ui, 'Moved', 'Job Details');
  const runTime = ui.dialog.getByLabel('Run Time');
  expect(await runTime.inputValue()).toBe('0:10');
  await ui.choose('Template', 'Pooled');
  await expect.poll(() => runTime.inputValue()).not.toBe('0:10');
  expect(await ui.dialog.innerText()).not.toContain('Under Short');
  await ui.press('Save for Later');
  await ui.openTabOfView('Details');
  await ui.detail.getByText('Physics').waitFor();
  expect(await cluster.api('jobs.get', { jobId: 1 })).toMatchObject({ settings: { runTime: null } });
});

test('one number sizes a single task, and lowering it lets the waiting job start', async (context) => {
  const cluster = await aCluster({ cores: 4 });
  await untilJob(cluster, await cluster.submit([{ commandLine: gate('never') }]), { running: 1 });
  const ui = await aBrowserConsole(context, cluster);
  await ui.act('New Single-Task Job');
  await ui.dialog.getByLabel('Minimum').fill('4');
  await ui.dialog.getByLabel('Command Line').fill('echo $CCP_NUMCPUS $OMP_NUM_THREADS');
  await ui.dialog.getByLabel('Project Name').fill('Thesis');
  await ui.press('Submit');
  await modify(ui, 'Queued', 'Job Details');
  await ui.dialog.getByLabel('Minimum').fill('2');
  await ui.press('Apply');
  expect(await cluster.ended(2)).toMatchObject({ state: 'Finished', settings: { project: 'Thesis' } });
  expect(await cluster.output({ jobId: 2, task: 1 })).toBe('2 2\n');

  const size = { ...cores(4), max: null };
  const jobId = await cluster.submit([{ commandLine: 'true', size, workDirectory: '/' }], {
    name: 'Wide',
    size: cores(2, 4),
  });
  await ui.row('Jobs', 'Wide').click();
  await ui.detail.getByText("Task 3.1 asks for 4 cores, which is more than the job's minimum.").waitFor();
  await expect.poll(() => ui.column('Tasks', 'minUnits')).toEqual(['4-*']);
  await ui.act('Modify Job');
  await ui.openTab('Edit Tasks');
  await ui.dialog.getByText('the job is submitted again').waitFor();
  await ui.dialog.getByLabel('Minimum').fill('2');
  await ui.press('Add Task');
  expect(await ui.dialog.getByLabel('Working Directory').inputValue()).toBe('/');
  await ui.dialog.getByLabel('Command Line').fill('true');
  await ui.press('Apply');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 2 });

  await modify(ui, 'Running', 'Edit Tasks');
  await ui.dialog.getByText('The job has started. To change this task').waitFor();
  const edit = { jobId: 1, tasks: [{ task: 1, settings: { name: 'late' } }], submit: true };
  await expect(cluster.api('jobs.edit', edit)).rejects.toThrow('Job 1 is Running.');
  await ui.press('Cancel');
  await cluster.api('nodes.takeOffline', { names: ['HEAD'] });
  await ui.page.getByText('1 of 1 core busy').waitFor();
});
