import { globSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { password } from '../support/users.ts';

const conflict = 'changed after you began to edit';
const passwords = (text) => ({ 'New password': text, 'Repeat password': text });

/**
 * Every form that saves, under its file in renderer/features. It is opened by an `action` or a `button` of a `view`,
 * perhaps on a `row`. It is given `typed` and `edit`, another administrator does `meanwhile`, and `submit` is refused.
 */
// prettier-ignore
const forms = {
  'nodes/add-node.tsx': [
    { view: 'nodes', action: 'Add Node…', typed: { 'Listen on': '127.0.0.1:0', 'Head node addresses': 'head:99999' }, submit: 'Open the Port and Invite', refusal: 'is not an address' },
  ],
  'users/directory-forms.ts': [
    { view: 'users', action: 'Set Up Directory…', typed: { Servers: 'dc1', Base: 'dc=example', 'Bind name': 'reader' }, refusal: 'is not a server' },
  ],
  'network/port-forms.ts': [
    { view: 'network', action: 'Set Address…', typed: { Address: '127.0.0.1:0' }, meanwhile: ['network.listen', { address: '127.0.0.1:0' }], submit: 'Listen', refusal: conflict },
    { view: 'network', action: 'Change Certificate…', typed: { 'Certificate file': import.meta.filename }, submit: 'Use Certificate', refusal: 'holds no certificate' },
  ],
  'nodes/describe-nodes.ts': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Description and Location…', typed: { Location: 'East' }, refusal: 'is not a location' },
  ],
  'nodes/assign-template.tsx': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Assign Template…', edit: (ui) => ui.choose('Node template', 'Retired'), meanwhile: ['nodeTemplates.delete', { name: 'Retired' }], submit: 'Assign', refusal: 'no node template' },
  ],
  'node-groups/membership.tsx': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Groups…', edit: (ui) => ui.dialog.getByLabel('Rack1').check(), typed: { 'New group': 'Rack2' }, refusal: 'already a group' },
  ],
  'node-groups/group-editor.tsx': [
    { view: 'nodes', action: 'New Group…', typed: { Name: 'a b', Nodes: 'HEAD' }, refusal: 'cannot name a group' },
    { view: 'nodes?group=Rack1', button: 'Edit Group…', typed: { Name: 'Rack2', Nodes: 'HEAD' }, refusal: 'already a group' },
    { view: 'nodes?group=Rack1', button: 'Edit Group…', typed: { Description: 'Mine', Nodes: 'HEAD' }, meanwhile: ['groups.modify', { name: 'Rack1', description: 'Theirs' }], refusal: conflict },
  ],
  'node-logs/log-settings.tsx': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Log Settings…', edit: (ui) => ui.choose('TraceLevel', '4: everything'), typed: { Folder: 'here' }, refusal: 'whole path' },
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Log Settings…', edit: (ui) => ui.choose('TraceLevel', '4: everything'), meanwhile: ['logs.configure', { nodes: ['HEAD'], traceLevel: 1 }], refusal: conflict },
  ],
  'run-command/command-form.tsx': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Run Command…', typed: { 'Command Line': 'true', 'Working Directory': 'x'.repeat(5000) }, submit: 'Run', refusal: 'must have at most' },
  ],
  'diagnostics/run-form.tsx': [
    { view: 'nodes', row: ['Nodes', 'HEAD'], action: 'Run Diagnostics…', edit: (ui) => ui.dialog.getByLabel('Clock Skew Test').check().then(() => ui.dialog.getByLabel('Shared Folder Test').check()), submit: 'Run', refusal: 'needs a folder' },
  ],
  'node-templates/template-editor.tsx': [
    { view: 'node-templates', row: ['Node Templates', 'Solver'], action: 'Edit Template…', edit: (ui) => ui.openTab('Provisioning'), typed: { Groups: 'Big,a b' }, refusal: 'Group 2 of step 1' },
    { view: 'node-templates', row: ['Node Templates', 'Solver'], action: 'Edit Template…', typed: { Description: 'Mine' }, meanwhile: ['nodeTemplates.replace', { name: 'Solver', template: { name: 'Solver' } }], refusal: conflict },
  ],
  'job-templates/template-editor.tsx': [
    { view: 'job-templates', row: ['Job Templates', 'Short'], action: 'Edit Template…', typed: { Description: 'Mine' }, meanwhile: ['templates.update', { name: 'Short', items: { MaxCores: { max: 2 } } }], refusal: conflict },
    { view: 'job-templates', row: ['Job Templates', 'Short'], action: 'Copy Template…', typed: { Name: 'Default' }, refusal: 'already' },
  ],
  'job-templates/permissions-dialog.tsx': [
    { view: 'job-templates', row: ['Job Templates', 'Short'], action: 'Set Permissions…', edit: (ui) => ui.choose('Everyone: Edit', 'Allow'), meanwhile: ['templates.permit', { name: 'Short', who: 'User', rights: ['SubmitJob'], granted: false }], refusal: conflict },
  ],
  'pools/index.ts': [
    { view: 'pools', action: 'New Pool…', typed: { Name: 'a,b' }, submit: 'Create', refusal: 'must not hold a comma' },
    { view: 'pools', row: ['Pools', 'Default'], action: 'Change Weight…', typed: { Weight: '7' }, meanwhile: ['pools.update', { name: 'Default', weight: 8 }], refusal: conflict },
  ],
  'slurm/partition-dialog.tsx': [
    { view: 'slurm-partitions', action: 'Add Slurm Partition…', typed: { Partition: 'a b' }, submit: 'Add', refusal: 'Name one Slurm partition' },
  ],
  'settings/settings-view.tsx': [
    { view: 'settings?page=Error+Handling', typed: { 'Task retries': '5', 'Heartbeat interval': '0' }, submit: 'Apply', refusal: 'from 1 to 3600' },
    { view: 'settings?page=Error+Handling', typed: { 'Task retries': '5', 'Heartbeat interval': '20' }, meanwhile: ['cluster.setParameters', { TaskRetryCount: 9 }], submit: 'Apply', refusal: `Task retries ${conflict}` },
  ],
  'settings/mail-status.tsx': [
    { view: 'settings?page=Mail', button: 'Set Password…', typed: { Password: 'x'.repeat(2000) }, refusal: 'must have at most' },
  ],
  'cluster-variables/variables-view.tsx': [
    { view: 'cluster-variables', typed: { 'Value 1': '/mine' }, meanwhile: ['cluster.setEnvironment', { SCRATCH: '/theirs' }], submit: 'Apply', refusal: `SCRATCH ${conflict}` },
  ],
  'reports/rates-dialog.tsx': [
    { view: 'reports', action: 'Charge-Back Rates…', typed: { 'Rate of Rack1': '1', 'Rate of Rack2': '2' }, meanwhile: ['reports.setRates', { Rack2: 3 }], refusal: conflict },
  ],
  'reports/sql/save-query-dialog.tsx': [
    { view: 'sql', button: 'Save…', typed: { Name: ' ' }, refusal: 'The name must not be empty.' },
  ],
  'jobs/editor/quick-job.tsx': [
    { view: 'jobs', action: 'New Parametric Sweep…', typed: { 'Command Line': 'true', Start: '200' }, submit: 'Submit', refusal: 'must not start after its end' },
  ],
  'jobs/editor/job-editor.tsx': [
    { view: 'jobs', row: ['Jobs', 'Draft'], action: 'Modify Job…', typed: { Name: 'Mine' }, meanwhile: ['jobs.modify', { jobId: 1, settings: { project: 'Theirs' } }], submit: 'Submit', refusal: conflict },
  ],
  'jobs/failure-fixes.ts': [
    { view: 'jobs', row: ['Jobs', 'Failed'], button: ['See Why', 'Fix Command…'], typed: { 'Command Line': 'true', 'Working Directory': 'x'.repeat(5000) }, submit: 'Save and Requeue', refusal: 'must have at most' },
    { view: 'jobs', row: ['Jobs', 'Canceled'], button: ['See Why', 'Change Run Time…'], typed: { 'Run Time': '10' }, meanwhile: ['jobs.modify', { jobId: 3, settings: { project: 'Other' } }], submit: 'Save and Requeue', refusal: conflict },
  ],
  'tokens/index.ts': [
    { view: 'tokens', action: 'New Token…', typed: { Name: 'a b' }, submit: 'Create', refusal: 'must be up to 64' },
  ],
  'settings/webhook-status.tsx': [
    { view: 'settings?page=Mail', button: 'Set Webhook…', typed: { URL: 'chat.example.org' }, refusal: 'must begin with' },
  ],
  'users/user-forms.ts': [
    { view: 'users', action: 'Add User…', typed: { Name: 'user2', 'Run as': 'nobody', ...passwords('short') }, submit: 'Add', refusal: 'at least 8' },
    { view: 'users', row: ['Users', 'user1'], action: 'Edit User…', edit: (ui) => ui.choose('Role', 'JobAdministrator'), meanwhile: ['users.modify', { name: 'user1', role: 'JobOperator' }], refusal: conflict },
    { view: 'users', row: ['Users', 'user1'], action: 'Set Weight and Limits…', typed: { Weight: '2' }, meanwhile: ['users.modify', { name: 'user1', settings: { weight: 3 } }], refusal: conflict },
    { view: 'users', row: ['Users', 'user1'], action: 'Reset Password…', typed: passwords('short'), submit: 'Reset', refusal: 'at least 8' },
    { signedInAs: 'user1', view: 'jobs', menu: ['File', 'Change Password…'], typed: { 'Current password': 'wrong', ...passwords(password) }, submit: 'Change', refusal: 'password' },
  ],
};

/** How many forms of a file save nothing: they fetch logs, show an invitation, address or token, or make a test. */
const savingNothing = {
  'node-logs/collect-logs.tsx': 1,
  'nodes/invitation.tsx': 1,
  'reports/export/address-dialog.tsx': 1,
  'settings/mail-status.tsx': 1,
  'tokens/token-dialog.tsx': 1,
  'users/directory-forms.ts': 1,
};

test('every form is listed above', () => {
  const cwd = path.join(import.meta.dirname, '../../renderer/features');
  const unlisted = globSync('**/*.{ts,tsx}', { cwd }).filter((file) => {
    const key = file.replaceAll(path.sep, '/');
    const found = readFileSync(path.join(cwd, file), 'utf8').match(/<Form(Dialog|Page|Frame)\b|\baskFor\(/g) ?? [];
    return found.length > (forms[key]?.length ?? 0) + (savingNothing[key] ?? 0);
  });
  expect(unlisted).toEqual([]);
});

/** All that a form can change, and the log in which the head records its changes. */
function stateOf({ api }) {
  // prettier-ignore
  const lists = [
    'cluster.parameters', 'cluster.environment', 'network.status', 'network.certificate', 'invitations.list', 'groups.list',
    'nodeTemplates.list', 'templates.list', 'pools.list', 'users.list', 'slurm.partitions', 'mail.status', 'reports.rates',
    'sql.saved', 'diagnostics.runs', 'jobs.list', 'logs.operations',
  ];
  const others = [api('logs.settings', { node: 'HEAD' }), api('jobs.definition', { jobId: 1 })];
  return Promise.all([...lists.map((method) => api(method, {})), ...others]);
}

async function signIn(ui, { api }, name) {
  await ui.page.goto(`https://${(await api('network.status', {})).address}/`);
  await ui.signIn(name);
}

async function open(ui, { view, row, action, button, menu }) {
  await ui.page.evaluate(`location.hash = '#/${view}'`);
  if (row) await ui.row(...row).click();
  if (action) await ui.act(action);
  for (const name of [button ?? []].flat()) await ui.page.getByRole('main').getByRole('button', { name }).click();
  for (const name of menu ?? []) await ui.page.getByRole('menuitem', { name, exact: true }).click();
}

test(
  'a refused form changes nothing, says why, and asks before its edits are lost',
  { timeout: 400_000 },
  async (context) => {
    const cluster = await aCluster();
    const { api } = cluster;
    for (const name of ['Rack1', 'Rack2']) await api('groups.create', { name });
    await api('nodeTemplates.create', { name: 'Solver', steps: [{ type: 'groups', groups: ['Big'] }] });
    await api('nodeTemplates.create', { name: 'Retired' });
    await api('templates.create', { name: 'Short' });
    await api('users.add', { name: 'user1', role: 'User', runAs: 'nobody', password });
    await api('cluster.setEnvironment', { SCRATCH: '/scratch' });
    await api('jobs.create', { settings: { name: 'Draft' }, tasks: [{ commandLine: 'true' }] });
    await cluster.ended(await cluster.submit([{ commandLine: 'false' }]));
    await cluster.ended(await cluster.submit([{ commandLine: 'sleep 600' }], { runTime: 1 }));
    const ui = await aBrowserConsole(context, cluster);
    await ui.page.getByRole('navigation').waitFor();
    const form = ui.page.locator('form').last();

    for (const [file, cases] of Object.entries(forms)) {
      for (const { signedInAs, edit, typed = {}, meanwhile, submit = 'Save', refusal, ...way } of cases) {
        if (signedInAs) await signIn(ui, cluster, signedInAs);
        await open(ui, way);
        await edit?.(ui);
        for (const [label, text] of Object.entries(typed)) await form.getByLabel(label, { exact: true }).fill(text);
        if (meanwhile) await api(...meanwhile);

        const state = await stateOf(cluster);
        await form.getByRole('button', { name: submit, exact: true }).click();
        await expect
          .poll(() => form.getByRole('alert').allInnerTexts(), { message: file })
          .toContainEqual(expect.stringContaining(refusal));
        expect(await stateOf(cluster), file).toEqual(state);

        await ui.page.evaluate(`location.hash = '#/pools?left'`);
        await ui.press('Discard');
        await form.waitFor({ state: 'detached' });
      }
    }
  },
);
