import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aSlapd, password } from '../support/directory.ts';
import { aCluster } from '../support/fixtures.ts';

test('the console sets up the directory, tests and links a user, and removes it', async (context) => {
  const [{ settings }, cluster] = await Promise.all([aSlapd(context), aCluster()]);
  await cluster.api('users.add', { name: 'local', role: 'User', runAs: 'nobody', password: 'a local password' });
  const ui = await aBrowserConsole(context, cluster);
  await ui.goTo('Configuration', 'Users');
  const actions = ui.page
    .getByRole('complementary')
    .getByRole('button', { name: /^(Test|Remove) Directory/, disabled: true });
  await expect.poll(() => actions.count()).toBe(2);
  await ui.act('Set Up Directory…');
  await ui.choose('Kind', 'LDAP');
  const { servers, base, bindName, authority } = settings;
  const typed = {
    Servers: servers,
    Base: base,
    'Bind name': bindName,
    'Bind password': password,
    'User groups': 'hpc',
    'CA certificates': authority,
  };
  for (const [label, text] of Object.entries(typed)) await ui.dialog.getByLabel(label, { exact: true }).fill(text);
  await ui.press('Save');
  await ui.dialog.waitFor({ state: 'detached' });

  await ui.act('Test Directory User…');
  await ui.dialog.getByLabel('Name', { exact: true }).fill('outsider');
  await ui.press('Test');
  await ui.dialog.getByText('in no group').first().waitFor();
  await ui.dialog.getByLabel('Name', { exact: true }).fill('ann');
  await ui.press('Test');
  await ui.page.getByText('They get the role User').waitFor();

  await ui.row('Users', 'local').click();
  await ui.act('Link to Directory…');
  await ui.press('Link');
  await ui.row('Users', 'local').getByText('From the directory').waitFor();

  const { address } = (await cluster.api('network.listen', { address: '127.0.0.1:0' }))!;
  const { page } = await aBrowserConsole(context, cluster, `https://${address}/`);
  await page.getByLabel('User name').fill('EXAMPLE\\Ann');
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
  await page.getByText('Signed in as ann').waitFor();

  await ui.act('Remove Directory…');
  await ui.press('Remove');
  await page.getByLabel('User name').waitFor();
  await ui.row('Users', 'local').getByText('Denied by the directory').waitFor();
  await ui.expectFit('Users');
  expect((await cluster.api('directory.get', {})).settings).toBeNull();
});
