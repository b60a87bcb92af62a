import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { gate, linesOf, openGate, taskStates, untilJob, upTo } from '../support/tasks.ts';

test('see why a job failed, fix the command for one group, and requeue another', async (context) => {
  const cluster = await aCluster();
  const commandLine = 'case * in 1|2|3) solver;; 4|5) cat input-*;; esac';
  const jobId = await cluster.submit([{ commandLine, sweep: upTo(6) }]);
  await cluster.ended(jobId);
  const ui = await aBrowserConsole(context, cluster);
  await ui.row('Jobs', 'Failed').click();
  await ui.detail.getByRole('button', { name: 'See Why' }).waitFor();
  await ui.detail.getByRole('button', { name: 'See Why' }).click();
  const groups = ui.detail.getByRole('list', { name: 'Failures' }).getByRole('listitem');
  await expect
    .poll(() => groups.allTextContents())
    .toEqual([
      expect.stringMatching(/^3 failed with exit code 127 on \S+: solver: command not found/),
      expect.stringMatching(/^2 failed with exit code 1 on \S+, such as: cat: input-4: No such file/),
    ]);
  await ui.expectAccessible();

  await groups.first().getByRole('button', { name: 'View Example' }).click();
  await expect.poll(() => ui.dialog.getByRole('log').innerText()).toContain('solver: command not found');
  await ui.press('Close');

  await groups.first().getByRole('button', { name: 'Fix Command' }).click();
  await ui.dialog.getByLabel('Command Line').fill('echo fixed-*');
  await ui.press('Save and Requeue');
  await expect.poll(() => groups.allTextContents()).toEqual([expect.stringMatching(/^2 failed/)]);
  await untilJob(cluster, jobId, { state: 'Failed', finished: 4, failed: 2 });

  await groups.getByRole('button', { name: 'View Example' }).click();
  await ui.dialog.getByText('case 4 in').waitFor();
  await ui.dialog.getByText('echo fixed-4').waitFor();
  await ui.press('Close');
  await groups.getByRole('button', { name: 'Requeue These' }).click();
  await untilJob(cluster, jobId, { state: 'Finished', finished: 6 });

  await ui.openTabOfView('Tasks');
  await ui.row('Tasks', 'fixed-1').dblclick();
  await ui.choose('Attempt', 'Attempt 1 of 2');
  await ui.dialog.getByText('case 1 in').waitFor();
  await ui.press('Requeue Task');
  await ui.dialog.getByText('1 finished task will run again').waitFor();
  await ui.press('Requeue Task');
  await untilJob(cluster, jobId, { state: 'Finished', requeueCount: 3 });
  expect((await cluster.api('tasks.get', { jobId, task: 1, subtask: 1 })).attempts).toHaveLength(3);
});

test('Requeue Job spares the running tasks, and a graceful cancel is made firm', async (context) => {
  const cluster = await aCluster({ cores: 2 });
  const jobId = await cluster.submit([
    { commandLine: `echo healthy >>runs; ${gate('never')}` },
    { commandLine: 'test -e fixed' },
  ]);
  await untilJob(cluster, jobId, { running: 1, failed: 1 });
  openGate(cluster, 'fixed');
  const ui = await aBrowserConsole(context, cluster);
  await ui.row('Jobs', 'Running').click();
  await ui.act('Requeue Job');
  await ui.dialog.getByText('Restart the running tasks too').waitFor();
  await ui.press('Requeue Job');
  await expect.poll(() => taskStates(cluster, jobId)).toEqual(['Running', 'Finished']);
  expect(linesOf(cluster, 'runs')).toEqual(['healthy']);

  await ui.act('Cancel Job');
  await ui.dialog.getByLabel('Let the running tasks complete.').check();
  await ui.press('Cancel Job');
  await ui.row('Jobs', 'Canceling').waitFor();
  await ui.act('Cancel Job');
  await ui.dialog.getByLabel('Kill them at once').check();
  expect(await ui.dialog.getByRole('radio').count()).toBe(2);
  await ui.press('Cancel Job');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Canceled' });
});

test("a passed run time is raised from its row, be it the job's or a task's", async (context) => {
  const cluster = await aCluster();
  const commandLine = `echo started; ${gate('go')}`;
  await cluster.submit([{ commandLine }], { name: 'Whole', runTime: 1 });
  const fit = { name: 'fit', commandLine, runTime: 1 };
  await cluster.submit([fit, { name: 'plot', commandLine: 'true', dependsOn: ['fit'] }], { name: 'Part' });
  await Promise.all([cluster.ended(1), cluster.ended(2)]);
  openGate(cluster, 'go');
  const ui = await aBrowserConsole(context, cluster);
  async function raise(intro) {
    await ui.detail.getByRole('button', { name: 'Change Run Time' }).click();
    await ui.dialog.getByText(intro).waitFor();
    await ui.dialog.getByLabel('Run Time', { exact: true }).fill('10');
    await ui.press('Save and Requeue');
  }

  await ui.row('Jobs', 'Whole').click();
  await ui.act('Requeue Job');
  await ui.dialog.getByText('Job 1 was stopped by a run time').waitFor();
  await ui.press('Go Back');
  await ui.openTabOfView('Progress');
  await raise('All that the job did not finish');
  await untilJob(cluster, 1, { state: 'Finished', requeueCount: 1, settings: { runTime: 600 } });

  await ui.row('Jobs', 'Part').click();
  await ui.openTabOfView('Results');
  await ui.detail.getByText('[Task 2.1 failed]').waitFor();
  await ui.openTabOfView('Progress');
  await ui.detail.getByText(/^1 failed on \S+ \(The task passed its run time/).waitFor();
  await ui.detail.getByText('Task 2.2 (plot) was canceled.').waitFor();
  await raise('and so will the canceled tasks that depend on it');
  await untilJob(cluster, 2, { state: 'Finished', finished: 2 });

  await ui.row('Jobs', /Part.*Finished/).dblclick();
  await ui.dialog.getByRole('button', { name: 'Copy Job' }).waitFor();
  expect(await ui.dialog.getByRole('button', { name: 'Delete Output' }).count()).toBe(0);
  await ui.press('Close');
  await ui.goTo('Node Management');
  await ui.row('Nodes', 'HEAD').dblclick();
  await ui.openTab('All Logs');
  await ui.dialog.getByRole('searchbox').or(ui.dialog.getByRole('textbox')).fill('Job 2: Started');
  await expect
    .poll(() => ui.dialog.locator('td:last-of-type').allInnerTexts())
    .toEqual(Array(2).fill('Job 2: Started on HEAD with 1 core'));
});
