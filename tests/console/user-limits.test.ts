import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { aUser } from '../support/users.ts';

test("the console sets a user's limits, shows their use, makes room and disables them", async (context) => {
  const cluster = await aCluster();
  const user = await aUser(cluster);
  const submit = async (name, commandLine) => {
    const tasks = [{ commandLine, workDirectory: cluster.scratch }];
    return (await user('jobs.create', { settings: { name }, tasks, submit: true })).jobId;
  };
  const ui = await aBrowserConsole(context, cluster);
  await ui.goTo('Configuration', 'Users');
  await ui.row('Users', 'user1').click();
  await ui.act('Set Weight and Limits…');
  await ui.dialog.getByLabel('Stored output limit', { exact: true }).fill('1');
  await ui.press('Save');
  await ui.row('Users', 'user1').getByText('0 of 1 MB').waitFor();

  await cluster.ended(await submit('Loud', 'head -c 1572864 /dev/zero'));
  const waiting = await submit('Quiet', 'true');
  await ui.row('Users', 'user1').getByText('1.5 of 1 MB').waitFor();
  await ui.expectFit('Users');
  await ui.act('View Usage');
  await ui.dialog.getByText('job 1 (1.5 MB)').waitFor();
  await ui.press('Close');

  await ui.page.evaluate(`location.hash = '#/jobs'`);
  await ui.row('Jobs', 'Loud').click();
  await ui.act('Delete Output…');
  await ui.press('Delete Output');
  expect(await cluster.ended(waiting)).toMatchObject({ state: 'Finished' });

  await ui.goTo('Configuration', 'Users');
  await ui.row('Users', 'user1').click();
  await ui.act('Disable User…');
  await ui.press('Disable');
  await ui.row('Users', 'user1').getByText('Disabled').waitFor();

  await ui.page.getByRole('menuitem', { name: 'File', exact: true }).click();
  await ui.page.getByRole('menuitem', { name: 'My Usage' }).click();
  await ui.dialog.getByText("10,240 MB (the cluster's default)").waitFor();
});
