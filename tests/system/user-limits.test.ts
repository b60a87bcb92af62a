import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestCluster } from '../support/cluster.ts';
import { runSql } from '../support/damage.ts';
import { cores, gate, openGate, untilJob, upTo } from '../support/tasks.ts';
import { aUser, overTls, password } from '../support/users.ts';
import { basic, openWebServices } from '../support/web-services.ts';

const cluster = new TestCluster();
const { api } = cluster;
const megabyte = 2 ** 20;

beforeAll(() => cluster.start({ name: 'HEAD', cores: 4 }));
afterAll(() => cluster.remove());

async function submit(user, task, settings = {}) {
  const tasks = [{ workDirectory: cluster.scratch, ...task }];
  return (await user('jobs.create', { settings, tasks, submit: true })).jobId;
}
const sweepOf = (end, commandLine) => ({ type: 'ParametricSweep', sweep: upTo(end), commandLine });
const oneAtATime = { size: cores(1) };
const storedBy = async (name) => (await api('users.get', { name })).outputBytes;

async function restartAfter(file, sql) {
  await cluster.kill('head');
  runSql(cluster.folder.file(file), sql);
  await cluster.start();
}

test('a user at their limit of jobs is refused another, and nobody else is', async () => {
  const [ann, ben] = [await aUser(cluster, { name: 'ann' }), await aUser(cluster, { name: 'ben' })];
  await api('cluster.setParameters', { MaxJobsPerUser: 2 });
  const later = { holdUntil: Date.now() + 3_600_000 };
  const queue = (user) => submit(user, { commandLine: 'true' }, later);
  const [first] = [await queue(ann), await queue(ann)];
  const refusal = 'ann has 2 jobs queued or running, and the limit MaxJobsPerUser is 2.';
  await expect(queue(ann)).rejects.toThrow(refusal);
  await queue(ben);

  await ann('jobs.modify', { jobId: first, settings: { name: 'Still allowed' } });
  const { jobId: draft } = await ann('jobs.create', { tasks: [{ commandLine: 'true' }], settings: later });
  await expect(ann('jobs.submit', { jobId: draft })).rejects.toThrow(refusal);
  await ann('jobs.cancel', { jobId: first });
  await ann('jobs.submit', { jobId: draft });
  await expect(ann('jobs.requeue', { jobId: first })).rejects.toThrow(refusal);

  expect((await cluster.shell('drover user modify ann --max-jobs 0 --weight 3')).stdout).toContain(
    'Weight: 3. Core limit: none. Job limit: none. Stored output limit: 10,240 MB.',
  );
  await ann('jobs.requeue', { jobId: first });
  expect(await ann('users.get', {})).toMatchObject({
    name: 'ann',
    share: 60,
    recentUse: 0,
    jobs: 3,
    limits: { jobs: null },
  });
  const { stdout } = await cluster.shell('drover user modify ann --max-jobs=; drover user view ann; drover user list');
  expect(stdout).toMatch(/Job limit +: 2 \(the cluster's default\)/);
  expect(stdout).toMatch(/^ann .* 3 of 2 +0 of 10,240 MB$/m);

  await expect(ann('users.get', { name: 'ben' })).rejects.toThrow('has the role User');
  await expect(ann('users.modify', { name: 'ann', settings: { maxJobs: 0 } })).rejects.toThrow('has the role User');
  await expect(api('users.modify', { name: 'ann', settings: { weight: 0 } })).rejects.toThrow('Weight must be');
  await api('cluster.setParameters', { MaxJobsPerUser: 0 });
});

test("a job that could never fit in its owner's limit on cores is refused", async () => {
  const user = await aUser(cluster, { name: 'narrow' });
  await api('users.modify', { name: 'narrow', settings: { maxCores: 1 } });
  const queue = (unit, min, more = {}) =>
    submit(user, { commandLine: 'true' }, { size: { unit, min, max: null }, ...more });
  const refusal = 'The job could never start. User narrow may hold 1 core at once';
  await expect(queue('Core', 2)).rejects.toThrow(refusal);
  await expect(queue('Node', 1)).rejects.toThrow(refusal);
  await expect(queue('Core', 1, { exclusive: true })).rejects.toThrow(refusal);
  await user('jobs.cancel', { jobId: await queue('Core', 1, { holdUntil: Date.now() + 3_600_000 }) });
});

test("the data folder's owner has limits too, but cannot be disabled", async () => {
  const { name } = await api('users.get', {});
  await expect(api('users.modify', { name, disabled: true, settings: { weight: 9 } })).rejects.toThrow('owns the data');
  expect(await api('users.modify', { name, settings: { maxJobs: 7 } })).toMatchObject({ weight: 1, maxJobs: 7 });
});

test('at the limit of output a sweep waits and loses nothing, and goes on when room is made', async () => {
  const cat = await aUser(cluster, { name: 'cat', settings: { maxOutput: 1 } });
  const dan = await aUser(cluster, { name: 'dan' });
  // A job that stops at a failure sends no task ahead, so the count is exact.
  const jobId = await submit(cat, sweepOf(4, 'head -c 400000 /dev/zero'), { ...oneAtATime, failOnTaskFailure: true });
  await untilJob(cluster, jobId, { state: 'Queued', finished: 3 });
  expect((await cluster.shell(`job why ${jobId}`)).stdout).toMatch(/output that cat has stored .* limit of 1 MB/);
  expect(await cat('tasks.output', { jobId, task: 1, subtask: 3 })).toMatchObject({ size: 400_000, cut: false });
  expect(await cat('users.get', {})).toMatchObject({
    cores: 0,
    recentUse: 100,
    largestOutputs: [{ jobId, bytes: 1_200_000 }],
  });
  const next = await submit(cat, { commandLine: 'printf abc' });
  expect(await cluster.ended(await submit(dan, { commandLine: 'echo hello' }))).toMatchObject({ state: 'Finished' });
  await untilJob(cluster, next, { state: 'Queued', pendingReason: expect.stringContaining('limit of 1 MB') });

  await expect(dan('tasks.deleteOutput', { jobId })).rejects.toThrow('belongs to cat');
  expect((await cluster.shell(`job deleteoutput ${jobId}`)).stdout).toBe('Deleted 1.1 MB of output.\n');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 4 });
  await cluster.ended(next);
  expect(await storedBy('cat')).toBe(400_003);
  for (const id of [`${jobId}.1.1`, `${jobId}.1`])
    expect(await cluster.shell(`task output ${id}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('deleted'),
    });
});

test('a running task keeps its output up to twice the limit, and its job says what was cut', async () => {
  const eve = await aUser(cluster, { name: 'eve', settings: { maxOutput: 1 } });
  const jobId = await submit(eve, { commandLine: `printf abc; ${gate('eve')}; head -c 5000000 /dev/zero` });
  await expect.poll(() => storedBy('eve')).toBe(3);
  expect(await eve('tasks.deleteOutput', { jobId })).toEqual({ freedBytes: 0 });
  openGate(cluster, 'eve');
  expect((await cluster.ended(jobId)).warnings).toEqual([expect.stringContaining('eve had stored twice their limit')]);
  expect(await eve('tasks.output', { jobId, task: 1 })).toMatchObject({ size: 2 * megabyte, cut: true });
  expect(await storedBy('eve')).toBe(2 * megabyte);
});

test('a disabled user is shut out everywhere, and their jobs wait until they are enabled', async () => {
  const fay = await aUser(cluster, { name: 'fay', role: 'Administrator' });
  const jobId = await submit(fay, sweepOf(2, `${gate('fay')}; job list 2>&1; true`), oneAtATime);
  await untilJob(cluster, jobId, { running: 1 });
  await expect(fay('users.modify', { name: 'fay', disabled: true })).rejects.toThrow('cannot disable yourself');
  expect((await cluster.shell('drover user modify fay --disable')).stdout).toContain('They are disabled');

  const refusal = 'The user fay is disabled.';
  await expect(fay('jobs.list', {})).rejects.toThrow('session has ended');
  const login = async (secret) => (await overTls(cluster))('session.login', { name: 'fay', password: secret });
  await expect(login(password)).rejects.toThrow(refusal);
  await expect(login('a wrong guess')).rejects.toThrow('password is wrong');
  const { send } = await openWebServices(cluster, { portal: 'Administrator' });
  for (const headers of [basic('fay'), { ...basic('portal'), 'x-ms-as-user': 'fay' }])
    expect(await send('GET', '/hpc/jobs', undefined, headers)).toMatchObject({
      status: 403,
      text: expect.stringContaining(refusal),
    });

  openGate(cluster, 'fay');
  await untilJob(cluster, jobId, {
    state: 'Queued',
    finished: 1,
    pendingReason: expect.stringContaining('fay is disabled'),
  });
  expect(await cluster.output({ jobId, task: 1, subtask: 1 })).toContain(refusal);
  await cluster.shell('drover user modify fay --enable');
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 2 });
  await login(password);
});

test('limits, totals and holds survive a crash and a restore, and retention makes room', async () => {
  const gus = await aUser(cluster, { name: 'gus', settings: { maxOutput: 1 } });
  const { id: old } = await cluster.ended(await submit(gus, { commandLine: 'head -c 1500000 /dev/zero' }));
  const waiting = await submit(gus, { commandLine: 'printf abc' });
  await aUser(cluster, { name: 'hal' });
  await api('users.modify', { name: 'hal', disabled: true });
  async function expectUnchanged() {
    expect(await api('users.get', { name: 'gus' })).toMatchObject({ maxOutput: 1, jobs: 1, outputBytes: 1_500_000 });
    expect(await api('users.get', { name: 'hal' })).toMatchObject({ disabled: true });
    await untilJob(cluster, waiting, { state: 'Queued', pendingReason: expect.stringContaining('limit of 1 MB') });
  }

  await cluster.kill('head');
  await cluster.start();
  await expectUnchanged();
  const restore = 'drover backup b.tar.gz && drover restore b.tar.gz --replace && drover restore --release';
  expect(await cluster.shell(restore)).toMatchObject({ code: 0 });
  await expectUnchanged();

  await restartAfter('cluster.db', `UPDATE jobs SET end_time = 1 WHERE id = ${old}`);
  expect(await cluster.ended(waiting)).toMatchObject({ state: 'Finished' });
  expect(await storedBy('gus')).toBe(3);
});

test('a user who stores more than the disk has free waits, unless they have no limit', async () => {
  const ida = await aUser(cluster, { name: 'ida', settings: { maxOutput: 2 ** 31 - 1 } });
  const { id } = await cluster.ended(await submit(ida, { commandLine: 'printf abc' }));
  await restartAfter('output.db', `UPDATE job_totals SET bytes = ${10 ** 15} WHERE job_id = ${id}`);
  const { token } = await (await overTls(cluster))('session.login', { name: 'ida', password });
  const jobId = await submit(await overTls(cluster, token), { commandLine: 'true' });
  await untilJob(cluster, jobId, {
    state: 'Queued',
    pendingReason: expect.stringContaining('than its disk has room left for'),
  });
  await api('users.modify', { name: 'ida', settings: { maxOutput: 0 } });
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished' });
});

test('short tasks that were sent ahead are recalled at the limit, and none is lost', async () => {
  const joe = await aUser(cluster, { name: 'joe', settings: { maxOutput: 1 } });
  const jobId = await submit(joe, sweepOf(400, 'head -c 20000 /dev/zero'), oneAtATime);
  await untilJob(cluster, jobId, {
    state: 'Queued',
    running: 0,
    pendingReason: expect.stringContaining('limit of 1 MB'),
  });
  await api('users.modify', { name: 'joe', settings: { maxOutput: null } });
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 400, warnings: [] });
  expect(await storedBy('joe')).toBe(400 * 20_000);
});

test('output that takes several steps to delete goes whole, and is counted once', async () => {
  const kim = await aUser(cluster, { name: 'kim' });
  const jobId = await submit(kim, sweepOf(40, `head -c ${megabyte} /dev/zero`));
  await cluster.ended(jobId);
  const results = await Promise.all([1, 2].map(() => kim('tasks.deleteOutput', { jobId })));
  expect(results[0].freedBytes + results[1].freedBytes).toBe(40 * megabyte);
  expect(await storedBy('kim')).toBe(0);
  expect(await kim('tasks.output', { jobId, task: 1, subtask: 40 })).toMatchObject({ size: 0, cut: true });
});
