import { readFileSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { methods } from '../../core/contract/api.ts';
import { readMembership } from '../../core/host/folder/membership.ts';
import { roles } from '../../core/model/roles.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { gate, untilJob } from '../support/tasks.ts';
import { aUser, overTls, password } from '../support/users.ts';

const me = os.userInfo().username;
const codeOf = (call) =>
  call.then(
    () => 'done',
    ({ code }) => code,
  );
const submit = async (api, commandLine, settings = {}) =>
  (await api('jobs.create', { settings, tasks: [{ commandLine, workDirectory: '/' }], submit: true })).jobId;

test('each role may do what it should to the jobs of others, and only administrators change the cluster', async () => {
  const cluster = await aCluster();
  const environment = { KEY: 'secret' };
  const analyst = await aUser(cluster, { name: 'analyst', role: 'User' });
  const { jobId: usersJob } = await analyst('jobs.create', {});
  const allowed = {};
  for (const role of roles) {
    const api = await aUser(cluster, { name: `a${role}`, role });
    const jobId = await cluster.submit([{ commandLine: gate('never'), environment }], { environment });
    await untilJob(cluster, jobId, { state: 'Running' });
    const tries = {
      view: () => api('jobs.get', { jobId }),
      submit: async () => api('tasks.output', { jobId: await submit(api, 'true'), task: 1 }),
      output: () => api('tasks.output', { jobId, task: 1 }),
      export: () => api('jobs.definition', { jobId }),
      modify: () => api('jobs.modify', { jobId: usersJob, settings: { name: 'Mine' } }),
      runAsOwner: () => api('jobs.addTasks', { jobId, tasks: [{ commandLine: 'true' }] }),
      cancel: () => api('jobs.cancel', { jobId, force: true }),
      invite: () => api('invitations.create', {}),
    };
    allowed[role] = [];
    for (const [name, attempt] of Object.entries(tries)) {
      const code = await codeOf(attempt());
      expect(['done', 'forbidden']).toContain(code);
      if (code === 'done') allowed[role].push(name);
    }
    const seesVariables = JSON.stringify(await api('tasks.get', { jobId, task: 1 })).includes('secret');
    expect(JSON.stringify(await api('jobs.get', { jobId })).includes('secret')).toBe(seesVariables);
    if (seesVariables) allowed[role].push('variables');
    await codeOf(cluster.api('jobs.cancel', { jobId, force: true }));

    const administrative = Object.keys(methods).filter((name) => methods[name].permission === 'administer');
    for (const name of role === 'Administrator' ? [] : administrative)
      expect([name, await codeOf(api(name, {}))]).toEqual([name, 'forbidden']);
  }
  expect(allowed).toEqual({
    User: ['view', 'submit'],
    JobOperator: ['view', 'submit', 'cancel'],
    JobAdministrator: ['view', 'submit', 'output', 'export', 'modify', 'cancel', 'variables'],
    Administrator: ['view', 'submit', 'output', 'export', 'modify', 'runAsOwner', 'cancel', 'invite', 'variables'],
    Reporter: ['view'],
  });
});

test('only an administrator sees what clusrun ran', async () => {
  const cluster = await aCluster();
  const { jobId } = await cluster.api('clusrun.start', { nodes: ['HEAD'], command: { commandLine: 'echo hunter2' } });
  await cluster.ended(jobId);
  const inputs = [{}, { jobId }, { jobId, task: 1, timeoutMs: 0 }, { node: 'HEAD' }, { name: 'HEAD' }];
  const readers = Object.keys(methods).filter(
    (name) => methods[name].permission === 'view' && !/^(session|logons)\./.test(name),
  );
  async function telling(api) {
    const names = new Set();
    for (const name of readers)
      for (const input of inputs)
        if (JSON.stringify((await api(name, input).catch(String)) ?? '').includes('hunter2')) names.add(name);
    return [...names];
  }
  expect(await telling(cluster.api)).toEqual(expect.arrayContaining(['jobs.list', 'jobs.get', 'tasks.list']));
  const api = await aUser(cluster, { role: 'JobAdministrator' });
  expect(await telling(api)).toEqual([]);
  const guess = { column: 'name', operator: 'contains', value: 'hunter' };
  expect(await api('jobs.list', { filters: [guess] })).toEqual({ rows: [], total: 0 });
  expect(await codeOf(api('jobs.clone', { jobId }))).toBe('forbidden');
});

test("a node's credential, and the owner's session, open no call on the network", async () => {
  const cluster = await aCluster();
  const { credential } = readMembership((await aNode(cluster)).folder);
  const { token } = await cluster.api('session.redeem', { code: await cluster.api('session.code', {}) });
  const guarded = Object.keys(methods).filter((name) => methods[name].permission !== 'none');
  for (const api of [await overTls(cluster, credential), await overTls(cluster, token)])
    for (const name of guarded) expect([name, await codeOf(api(name, {}))]).toEqual([name, 'unauthenticated']);
});

test('one login, to a certificate that was checked, lets the command line reach a remote head', async () => {
  const cluster = await aCluster();
  const { address, fingerprint } = await cluster.api('network.listen', { address: '127.0.0.1:0' });
  const added = await cluster.shell(
    `printf '${password}\\r\\n' | drover user add analyst --run-as ${me} --password-stdin`,
  );
  expect(added.stdout).toContain('can do anything to the cluster');
  const desk = aStoppedCluster();
  const login = (more) =>
    desk.shell(`echo '${password}' | drover login ${address} --user Analyst --password-stdin ${more}`);

  expect((await desk.shell(`job list /scheduler:${address}`)).stderr).toContain(`drover login ${address}`);
  expect((await login('')).stderr).toContain(`shows the certificate ${fingerprint}`);
  expect((await login(`--fingerprint ${'0'.repeat(64)}`)).stderr).toContain('a different certificate');
  expect((await login(`--fingerprint ${fingerprint}`)).stdout).toContain('Logged in to HEAD as analyst (User).');
  expect((await desk.shell('job list')).stderr).toContain(`set CCP_SCHEDULER=${address}`);
  const file = path.join(desk.scratch, '.config/drover/logins.json');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toContain(password);

  await cluster.kill('head');
  await cluster.start();
  const ran = await desk.shell(
    'export CCP_SCHEDULER=head; job submit /workdir:/ echo hello; job wait 1; task output 1.1',
  );
  expect(ran.stdout).toContain('hello\n');
  expect(await cluster.api('jobs.get', { jobId: 1 })).toMatchObject({ owner: 'analyst' });
  expect((await desk.shell(`drover user list /scheduler:https://${address}/`)).stderr).toContain('has the role User');

  await cluster.shell('drover user modify analyst --role JobOperator');
  expect((await desk.shell('job list /scheduler:127.0.0.1')).stderr).toContain('Your session has ended');
  expect((await login('')).stdout).toContain('(JobOperator)');
  const [{ token }] = JSON.parse(readFileSync(file, 'utf8'));
  expect(await desk.shell('drover logout HEAD')).toMatchObject({ code: 0, stderr: '' });
  expect(await codeOf((await overTls(cluster, token))('jobs.list', {}))).toBe('unauthenticated');
});

test('a new password, or removal, ends sessions and unused codes; removal also cancels jobs', async () => {
  const cluster = await aCluster();
  const stranger = await overTls(cluster);
  const first = await aUser(cluster);
  const code = await first('session.code', {});
  expect(await codeOf(first('users.changePassword', { current: 'a guess', password: 'another one' }))).toBe(
    'unauthenticated',
  );
  await first('users.changePassword', { current: password, password: 'another one' });
  expect(await codeOf(first('jobs.list', {}))).toBe('unauthenticated');
  expect(await codeOf(stranger('session.redeem', { code }))).toBe('unauthenticated');
  expect(await codeOf(stranger('session.login', { name: 'user1', password }))).toBe('unauthenticated');

  const { token } = await stranger('session.login', { name: 'user1', password: 'another one' });
  const second = await overTls(cluster, token);
  const jobId = await submit(second, 'sleep 600');
  expect((await cluster.shell('drover user remove USER1')).stdout).toBe(`Canceled job ${jobId}.\n`);
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Canceled' });
  expect(await codeOf(stranger('session.login', { name: 'user1', password: 'another one' }))).toBe('unauthenticated');
  await aUser(cluster);
  expect(await codeOf(second('jobs.list', {}))).toBe('unauthenticated');
});

test('nobody is named like the owner or given an account unasked, and failed logins are slowed and logged', async () => {
  const cluster = await aCluster();
  for (const name of [me, me.toUpperCase(), `${me}@site`, `SITE\\${me}`, `${me} `, 'System'])
    await expect(cluster.api('users.add', { name, role: 'User', runAs: 'nobody', password })).rejects.toMatchObject({
      field: 'name',
    });
  expect((await cluster.shell('echo long-enough | drover user add analyst --password-stdin')).stderr).toContain(
    '--run-as',
  );
  await expect(cluster.api('users.add', { name: 'analyst', role: 'User', password })).rejects.toMatchObject({
    field: 'runAs',
  });
  await cluster.shell('echo long-enough | drover user add books --role Reporter --password-stdin');
  expect(await cluster.api('users.modify', { name: 'books', role: 'User' })).toMatchObject({ runAs: 'nobody' });
  expect((await cluster.shell('echo | drover user add analyst --run-as nobody --password-stdin')).stderr).toContain(
    'at least 8',
  );

  const stranger = await overTls(cluster);
  const messages = await Promise.all(
    Array.from({ length: 12 }, (_, n) => stranger('session.login', { name: me, password: `wrong ${n}` }).catch(String)),
  );
  expect(messages).toContainEqual(expect.stringContaining('too many failed logins'));
  expect((await cluster.shell('drover logs events --channel Cluster')).stdout).toContain(
    `A login as ${me} from 127.0.0.1 failed.`,
  );
});

test("a user's tasks run as their account, and one that no node has harms no node", async ({ skip }) => {
  skip(process.getuid() !== 0, 'only root can switch accounts');
  const cluster = await aCluster();
  await aNode(cluster);
  const api = await aUser(cluster, { runAs: 'nobody' });
  const jobId = await submit(api, `id -un; cat ${cluster.folder.file('head.json')}`);
  await cluster.ended(jobId);
  expect(await cluster.output({ jobId, task: 1 })).toMatch(/^nobody\n.*Permission denied/);

  const warningFor = async (account) => (await cluster.shell(`drover user modify user1 --run-as ${account}`)).stderr;
  expect(await warningFor('daemon')).toBe('');
  expect(await warningFor('nobody')).toContain('Cannot use the working folder');
  expect(await warningFor('no-such-account')).toContain('failed on NODE1. The node has no account named');
  const failed = await cluster.ended(await submit(api, 'true'));
  expect((await api('tasks.get', { jobId: failed.id, task: 1 })).errorMessage).toContain(
    'no account named no-such-account',
  );
  expect((await cluster.api('nodes.list', {})).rows.map(({ health }) => health)).not.toContain('Error');
});
