import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { methods } from '../../core/contract/api.ts';
import { runSql } from '../support/damage.ts';
import { aCluster } from '../support/fixtures.ts';
import { HeadRig } from '../support/head-rig.ts';
import { aUser, overTls, password } from '../support/users.ts';
import { basic, openWebServices } from '../support/web-services.ts';

const bearer = (token) => ({ authorization: `Bearer ${token}` });

test("a token has its user's rights of the moment, within its scope, and makes no other credential", async () => {
  const cluster = await aCluster();
  const { send } = await openWebServices(cluster, { analyst: 'User' });
  const admin = await aUser(cluster, { name: 'admin', role: 'Administrator' });
  const make = async (name, scope, user?) => (await admin('tokens.create', { name, scope, user })).token;
  const secrets = {};
  const apis = {};
  for (const scope of ['All', 'Jobs', 'Read', 'Metrics'])
    apis[scope] = await overTls(cluster, (secrets[scope] = await make(scope, scope)));

  expect((await cluster.shell('drover token revoke Read')).stderr).toContain('Add --user admin.');

  const tries = { 'jobs.list': {}, 'preferences.set': { a: 1 }, 'jobs.create': {}, 'users.list': {} };
  const allowed = {};
  for (const [scope, api] of Object.entries(apis)) {
    const outcomes = await Promise.allSettled(Object.entries(tries).map(([name, input]) => api(name, input)));
    allowed[scope] = outcomes.filter(({ status }) => status === 'fulfilled').length;
  }
  expect(allowed).toEqual({ All: 4, Jobs: 3, Read: 1, Metrics: 0 });
  for (const [name, { permission }] of Object.entries(methods))
    if (permission !== 'none') await expect(apis.Metrics(name, {})).rejects.toThrow('has the scope Metrics');

  const issuing = {
    'tokens.create': { name: 'heir' },
    'session.code': {},
    'session.consoleAddress': {},
    'invitations.create': {},
    'users.add': { name: 'heir', role: 'Administrator', runAs: 'nobody', password },
    'users.modify': { name: 'admin', password },
    'users.changePassword': { current: password, password },
  };
  for (const [name, input] of Object.entries(issuing))
    await expect(apis.All(name, input)).rejects.toThrow('A token cannot make');
  const login = await (await overTls(cluster))('session.login', { name: '', password: secrets.All });
  expect(login.token).toBe(secrets.All);

  const asAnalyst = (token) => send('POST', '/hpc/jobs', '[]', { ...bearer(token), 'x-ms-as-user': 'analyst' });
  expect([(await asAnalyst(secrets.Jobs)).status, (await asAnalyst(secrets.Read)).status]).toEqual([200, 403]);

  const own = await make('nightly', 'All', 'analyst');
  const statusWith = async (headers) => (await send('GET', '/hpc/jobs', undefined, headers)).status;
  expect([await statusWith(bearer(own)), await statusWith(basic('anybody', own))]).toEqual([200, 200]);
  const envelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><GetFactoryAttributesDocument
    xmlns="http://schemas.ggf.org/bes/2006/08/bes-factory"/></s:Body></s:Envelope>`;
  for (const headers of [bearer(own), basic('', own)])
    expect((await send('POST', '/HPCBasicProfile', envelope, headers)).status).toBe(200);

  const analyst = await overTls(cluster, own);
  await expect
    .poll(() => analyst('tokens.list', {}))
    .toMatchObject([{ name: 'nightly', creator: 'admin', lastUseTime: expect.any(Number) }]);
  await expect(analyst('tokens.revoke', { name: 'All', user: 'admin' })).rejects.toThrow('has the role User');
  await expect(make('NIGHTLY', 'All', 'analyst')).rejects.toThrow('already has a token');
  await expect(cluster.api('tokens.create', { name: 'mine' })).rejects.toThrow('owns the data folder');
  for (const file of ['secrets.db', 'secrets.db-wal', 'cluster.db-wal'])
    expect(readFileSync(cluster.folder.file(file)).includes(own)).toBe(false);

  await cluster.api('users.modify', { name: 'admin', role: 'User' });
  await expect(apis.All('users.list', {})).rejects.toThrow('has the role User');
  await cluster.api('tokens.revoke', { name: 'all', user: 'admin' });
  await expect(apis.All('jobs.list', {})).rejects.toThrow('has been revoked');
  for (const disabled of [true, false]) await cluster.api('users.modify', { name: 'analyst', disabled });
  expect(await statusWith(bearer(own))).toBe(401);
  await cluster.api('users.remove', { name: 'admin' });
  await aUser(cluster, { name: 'admin' });
  await expect(apis.Jobs('jobs.list', {})).rejects.toThrow('has been revoked');
  expect(await cluster.api('tokens.list', {})).toEqual([]);
});

function aHead() {
  const rig = new HeadRig([]);
  onTestFinished(() => rig.remove());
  return rig;
}

test("an administrator's Jobs token cannot run code as somebody who has every right", async () => {
  const { api, head } = aHead();
  const jobOf = { owner: (await api('jobs.create', {})).jobId };
  const users = { admin: ['Administrator', 'nobody'], rooted: ['User', 'root'], plain: ['User', 'nobody'] };
  for (const [name, [role, runAs]] of Object.entries(users)) {
    await api('users.add', { name, role, runAs, password });
    jobOf[name] = (await head.apiFor({ name, role })('jobs.create', {})).jobId;
  }
  const withScope = async (scope) =>
    head.apiFor(head.callerOf((await api('tokens.create', { name: scope, scope, user: 'admin' })).token)!);
  const [all, jobs] = [await withScope('All'), await withScope('Jobs')];
  const addTask = (as, owner) => as('jobs.addTasks', { jobId: jobOf[owner], tasks: [{ commandLine: 'true' }] });

  for (const owner of ['admin', 'plain']) await addTask(jobs, owner);
  for (const owner of ['owner', 'rooted']) {
    await expect(addTask(jobs, owner)).rejects.toThrow('those who have more rights');
    await addTask(all, owner);
    await jobs('jobs.cancel', { jobId: jobOf[owner] });
  }
});

test('a token ends when the data folder passes to an account with the name of its user', async () => {
  const { head } = aHead();
  const { services, tokens, users } = head.cluster;
  const { name: user } = users.owner;
  const { token } = await services.journal.change(() =>
    tokens.create({ user, name: 'former', scope: 'All', creator: user, expiryTime: null }),
  );
  expect(() => head.callerOf(token)).toThrow('now owns the data folder');
});

test('commands take a token from a variable or a login, until it expires, and a restore holds it', async () => {
  const cluster = await aCluster();
  await aUser(cluster, { name: 'analyst' });
  const { address, fingerprint } = (await cluster.api('network.status', {}))!;
  const { stdout } = await cluster.shell('drover token create nightly --user analyst --days 30');
  expect(stdout).toMatch(/^drover_\S+\n$/);
  const token = stdout.trim();

  const alone = `eval "$(drover env)"; export DROVER_TOKEN=${token};`;
  expect((await cluster.shell(`${alone} job list`)).stderr).toContain('name the head node');
  expect((await cluster.shell(`${alone} job list /scheduler:${address}`)).stderr).toContain('was not sent');
  await cluster.shell(`${alone} CCP_SCHEDULER=${address} DROVER_FINGERPRINT=${fingerprint} job new`);
  await cluster.shell(`drover login ${address} --fingerprint ${fingerprint} --password-stdin <<<${token}`);
  await cluster.shell(`job new /scheduler:${address}`);
  expect((await cluster.api('jobs.list', {})).rows).toMatchObject([{ owner: 'analyst' }, { owner: 'analyst' }]);

  await cluster.shell('drover backup before.tar.gz; drover token revoke nightly --user analyst');
  const list = async () => (await cluster.shell(`job list /scheduler:${address}`)).stderr;
  expect(await list()).toContain('has been revoked');
  const restored = await cluster.shell('drover restore before.tar.gz --replace >/dev/null && drover restore --release');
  expect(restored.stdout).toMatch(/tokens are held[^]*nightly +analyst +All +Held/);
  expect(await list()).toContain('came back with a restored backup');
  expect((await cluster.shell('drover token release --all')).stdout).toBe('Released 1 token.\n');
  expect(await list()).toBe('');

  runSql(cluster.folder.file('secrets.db'), 'UPDATE tokens SET expiry_time = create_time');
  expect(await list()).toContain('has expired');
});
