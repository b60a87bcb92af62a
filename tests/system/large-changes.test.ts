/** Large changes take many transactions. Whichever of them the head dies after, each has all of its effect or none. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { TestCluster } from '../support/cluster.ts';
import { HeadRig } from '../support/head-rig.ts';
import { query } from '../support/history.ts';

const settings = { holdUntil: Date.now() + 86_400_000 };
const tasksOf = (length) => Array.from({ length }, (_, index) => ({ commandLine: `solve ${index}` }));
const tasks = tasksOf(3500);

let rig;
beforeEach(async () => {
  rig = new HeadRig([2]);
  rig.connect(rig.wires[0]);
  await settle(() => {
    rig.deliverOrders(rig.wires[0]);
    rig.deliverReports(rig.wires[0]);
    return rig.head.cluster.nodes.find('N0')?.isInService;
  });
});
afterEach(async () => {
  const { errors } = rig;
  await rig.remove();
  assert.equal(errors, '');
});

const count = (rows) => rig.rows(`SELECT count(*) AS n FROM ${rows}`)[0].n;

async function settle(isDone) {
  while (!isDone()) await rig.commit();
}

/** Crashes after the first transaction that makes `isUnderWay` true. */
async function crashDuring(call, isUnderWay) {
  call.catch(() => {});
  await settle(isUnderWay);
  await rig.crash();
}

const stateOf = async (job) => {
  const { state, queued, canceled } = await rig.api('jobs.get', job);
  return { state, queued, canceled, queuedRows: count("tasks WHERE state = 'Queued'") };
};

test('a job is not seen while its tasks are written, and a crash leaves none of them', async () => {
  const input = { settings, tasks, submit: true, requestId: 'one' };
  await crashDuring(rig.api('jobs.create', input), () => count('tasks') > 0);
  expect(count('tasks')).toBeLessThan(tasks.length);
  expect(count('jobs')).toBe(0);
  await settle(() => count('unlisted_jobs') + count('deleted_tasks') === 0);
  expect(count('tasks')).toBe(0);

  const [job, repeat] = await Promise.all([rig.api('jobs.create', input), rig.api('jobs.create', input)]);
  expect(repeat).toEqual(job);
  await settle(() => count('unlisted_jobs') === 0);
  await rig.crash();
  expect(await stateOf(job)).toEqual({ state: 'Queued', queued: 3500, canceled: 0, queuedRows: 3500 });
  expect((await rig.api('jobs.definition', await rig.api('jobs.clone', job))).tasks).toEqual(tasks);
});

test('a large job that is refused uses no id', async () => {
  await expect(rig.api('jobs.create', { tasks: [...tasks, { commandLine: ' ' }] })).rejects.toThrow('Task 3501 has no');
  const submit = (...more) => rig.api('jobs.create', { tasks: [...tasks, ...more], submit: true });
  const prep = { type: 'NodePrep', commandLine: 'prepare' };
  await expect(submit({ commandLine: 'solve', exclusive: true })).rejects.toThrow('Task 3501 is exclusive');
  await expect(submit({ commandLine: 'solve', dependsOn: ['none'] })).rejects.toThrow('Task 3501 depends on "none"');
  await expect(submit(prep, prep)).rejects.toThrow('at most one NodePrep');
  expect(await submit(prep)).toEqual({ jobId: 1 });
});

test('a cancel and a requeue that were cut short are completed', async () => {
  const job = await rig.api('jobs.create', { settings, tasks, submit: true });
  await crashDuring(rig.api('jobs.cancel', job), () => count('tasks WHERE canceled') > 0);
  expect(count('tasks WHERE canceled')).toBeLessThan(3500);
  await rig.api('jobs.wait', { ...job, timeoutMs: 60_000 });
  expect(await stateOf(job)).toEqual({ state: 'Canceled', queued: 0, canceled: 3500, queuedRows: 0 });

  await crashDuring(rig.api('jobs.requeue', job), () => count('tasks WHERE queued') > 0);
  expect(count('tasks WHERE queued')).toBeLessThan(3500);
  await settle(() => count('reopening_jobs') === 0);
  expect(await stateOf(job)).toEqual({ state: 'Queued', queued: 3500, canceled: 0, queuedRows: 3500 });
});

test('a job can be canceled while its tasks are being requeued', async () => {
  const job = await rig.api('jobs.create', { settings, tasks, submit: true });
  await rig.api('jobs.cancel', job);
  const requeue = rig.api('jobs.requeue', job);
  await settle(() => count('tasks WHERE queued') > 1500);
  await Promise.all([rig.api('jobs.cancel', job), requeue]);
  expect(await stateOf(job)).toEqual({ state: 'Canceled', queued: 0, canceled: 3500, queuedRows: 0 });
  expect(count('reopening_jobs')).toBe(0);
});

test('a large job that is being canceled starts nothing more, and after a requeue runs again', async () => {
  const [wire] = rig.wires;
  const exchange = () => (rig.deliverOrders(wire), rig.deliverReports(wire));
  const job = await rig.api('jobs.create', { tasks, submit: true });
  await settle(() => (exchange(), wire.node.running.size === 2));
  const cancel = rig.api('jobs.cancel', { ...job, graceful: true });
  await settle(() => count("jobs WHERE state = 'Canceling'") > 0);
  for (const id of wire.node.running.keys()) wire.node.end(id, 0);
  await settle(() => (exchange(), count("jobs WHERE state = 'Canceled'") > 0));
  await cancel;
  expect(count('subtasks')).toBe(2);

  await rig.api('jobs.requeue', job);
  await settle(() => (exchange(), wire.node.running.size === 2));
  expect([...wire.node.running.values()].map(({ launch }) => launch.commandLine)).toEqual(['solve 2', 'solve 3']);
});

test('the failed sub-tasks of a large sweep are requeued and canceled whole across crashes', async () => {
  const sweep = { commandLine: 'solve *', sweep: { start: 1, end: 1600, step: 1 } };
  const job = await rig.api('jobs.create', { settings, tasks: [sweep], submit: true });
  await rig.api('jobs.cancel', job);
  const counts = '(failed, canceled) = (1600, 0)';
  rig.head.cluster.services.store.cluster.exec(`
    WITH RECURSIVE series (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < 1600)
    INSERT INTO subtasks (task_id, number, state, change_time, attempt_id, nodes, message, output_cut)
      SELECT 1, n, 'Failed', 0, n, 'N0', '', 0 FROM series;
    UPDATE tasks SET cursor = 1601, ${counts}; UPDATE jobs SET ${counts}`);

  await crashDuring(rig.api('jobs.requeue', job), () => count("subtasks WHERE state = 'Queued'") > 0);
  await settle(() => count('reopening_jobs') === 0);
  expect([count("subtasks WHERE state = 'Queued'"), count('past_attempts')]).toEqual([1600, 1600]);
  await crashDuring(rig.api('jobs.cancel', job), () => count("subtasks WHERE state = 'Skipped'") > 0);
  expect(await rig.api('jobs.wait', { ...job, timeoutMs: 60_000 })).toMatchObject({
    state: 'Canceled',
    canceled: 1600,
  });
  expect(count("subtasks WHERE state = 'Skipped'")).toBe(1600);
});

test('expired jobs go at once, and their tasks and output follow across a crash', async () => {
  const job = await rig.api('jobs.create', { tasks });
  await rig.api('jobs.cancel', job);
  const { store } = rig.head.cluster.services;
  store.cluster.exec('UPDATE jobs SET end_time = 1');
  const addChunk = store.output.prepare(
    'INSERT INTO chunks (job_id, attempt_id, end_offset, bytes) VALUES (?, ?, 1, zeroblob(1000000))',
  );
  for (let attempt = 1; attempt <= 10; attempt++) addChunk.run(job.jobId, attempt);
  const chunks = () => rig.head.cluster.services.store.output.column('SELECT count(*) FROM chunks').get();
  await rig.crash();
  await settle(() => count('jobs') === 0);
  expect(chunks()).toBeGreaterThan(0);
  await rig.crash();
  await settle(() => count('unlisted_jobs') + count('deleted_tasks') === 0);
  expect([chunks(), count('tasks')]).toEqual([0, 0]);
});

test('a call on many jobs that was cut short is completed, and changes no job twice', async () => {
  const create = () => rig.api('jobs.create', { settings, tasks: tasksOf(1), submit: true });
  const jobIds = (await Promise.all(Array.from({ length: 350 }, create))).map(({ jobId }) => jobId);
  await crashDuring(rig.api('jobs.hold', { jobIds }), () => count('jobs WHERE hold NOTNULL') > 100);
  expect(count('jobs WHERE hold NOTNULL')).toBeLessThan(350);
  await settle(() => count('bulk_calls') === 0);
  expect(count('jobs WHERE hold NOTNULL')).toBe(350);
  expect(count("log_entries WHERE message LIKE 'Held by%'")).toBe(350);

  expect(await rig.api('jobs.cancelMany', { jobIds })).toEqual({ done: jobIds, refused: [] });
  await crashDuring(rig.api('jobs.requeueMany', { jobIds }), () => count('jobs WHERE requeue_count') > 0);
  await settle(() => count('bulk_calls') === 0);
  expect(count("jobs WHERE state = 'Queued' AND requeue_count = 1")).toBe(350);
});

test('a requeue of many jobs starts the oldest first, and keeps their order', async () => {
  const create = () => rig.api('jobs.create', { tasks: tasksOf(1) });
  const jobIds = (await Promise.all(Array.from({ length: 210 }, create))).map(({ jobId }) => jobId);
  for (const parent of [3, 4]) {
    await rig.api('jobs.submit', { jobId: parent, settings });
    await rig.api('jobs.submit', { jobId: parent + 2, settings: { parentJobIds: [parent] } });
    await rig.api('jobs.cancel', { jobId: parent });
  }
  await rig.api('jobs.cancelMany', { jobIds });
  await rig.api('jobs.requeueMany', { jobIds });
  const jobs = rig.head.cluster.jobs.registry.active().sort((a, b) => a.order - b.order);
  expect(jobs.map(({ id }) => id)).toEqual(jobIds);
  expect(jobs.filter(({ state }) => state === 'Running').map(({ id }) => id)).toEqual([1, 2]);
});

test('only lines that no task uses count against the limit of their owner', async () => {
  const write = (id) => rig.api('inputs.write', { id, first: 1, lines: ['a'] });
  const [inputs, other] = [crypto.randomUUID(), crypto.randomUUID()];
  await write(inputs);
  rig.head.cluster.services.store.cluster.exec(`UPDATE input_sets SET characters = ${2 ** 30}`);
  await expect(write(other)).rejects.toThrow('at most 1024 MB of lines that no task uses');
  await rig.api('jobs.create', { tasks: [{ commandLine: 'echo {}', sweep: { start: 1, end: 1, step: 1, inputs } }] });
  await write(other);
});

test('a head that is killed while it takes in a job has all of the job or none', async ({ onTestFinished }) => {
  const cluster = new TestCluster();
  onTestFinished(() => cluster.remove());
  await cluster.start({ cores: 1 });
  const input = { settings, tasks: tasksOf(20_000), submit: true, requestId: 'one' };
  const first = cluster.api('jobs.create', input).catch(() => null);
  await expect
    .poll(() => query(cluster, 'SELECT 1 FROM tasks LIMIT 1'), { interval: 5, timeout: 60_000 })
    .not.toEqual([]);
  await cluster.kill('head');
  await cluster.start();
  await first;

  await cluster.api('jobs.create', input);
  expect((await cluster.api('jobs.list', {})).rows).toMatchObject([{ state: 'Queued', taskCount: 20_000 }]);
  await expect
    .poll(() => query(cluster, 'SELECT count(*) AS n FROM tasks'), { timeout: 60_000 })
    .toEqual([{ n: 20_000 }]);
});

test('added tasks are not seen while they are written, and a crash or a refusal leaves none of them', async () => {
  const job = await rig.api('jobs.create', { settings, tasks: tasksOf(1), submit: true });
  const untilClean = () => settle(() => count('unlisted_jobs') + count('deleted_tasks') === 0);
  await crashDuring(rig.api('jobs.addTasks', { ...job, tasks }), () => count('tasks') > 1);
  expect(count(`tasks WHERE job_id = ${job.jobId}`)).toBe(1);
  await untilClean();
  const faulty = [...tasks, { commandLine: 'solve', dependsOn: ['missing'] }];
  await expect(rig.api('jobs.addTasks', { ...job, tasks: faulty })).rejects.toThrow('missing');
  await untilClean();
  expect(await stateOf(job)).toEqual({ state: 'Queued', queued: 1, canceled: 0, queuedRows: 1 });
  expect(count('tasks')).toBe(1);
  expect((await rig.api('jobs.create', {})).jobId).toBe(job.jobId + 1);
});

test('many added tasks follow those that the job got meanwhile, and are added once', async () => {
  const job = await rig.api('jobs.create', { settings, tasks: tasksOf(1), submit: true });
  const input = { ...job, tasks, requestId: 'many' };
  const calls = [rig.api('jobs.addTasks', input), rig.api('jobs.addTasks', input)];
  await settle(() => count('tasks') > 1);
  expect(await rig.api('jobs.addTasks', { ...job, tasks: tasksOf(2) })).toEqual({ firstTask: 2 });
  expect(await Promise.all(calls)).toEqual([{ firstTask: 4 }, { firstTask: 4 }]);
  await rig.api('tasks.cancel', { ...job, task: 3503 });
  await settle(() => count('unlisted_jobs') === 0);
  await rig.crash();
  expect(await stateOf(job)).toEqual({ state: 'Queued', queued: 3502, canceled: 1, queuedRows: 3502 });
  expect((await rig.api('jobs.definition', job)).tasks).toEqual([...tasksOf(1), ...tasksOf(2), ...tasks]);
});

test('many added tasks that a filter rewrites are written once', async ({ onTestFinished }) => {
  const cluster = new TestCluster();
  onTestFinished(() => cluster.remove());
  await cluster.start({ cores: 1 });
  const job = await cluster.api('jobs.create', { settings, tasks: tasksOf(1), submit: true });
  const program = path.join(cluster.scratch, 'filter');
  writeFileSync(program, '#!/bin/sh\nsed -i s/solve/löse/ "$1"\nexit 1\n', { mode: 0o755 });
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: program });

  expect(await cluster.api('jobs.addTasks', { ...job, tasks })).toEqual({ firstTask: 2 });
  const rewritten = tasks.map((_, index) => ({ commandLine: `löse ${index}` }));
  expect((await cluster.api('jobs.definition', job)).tasks).toEqual([...tasksOf(1), ...rewritten]);
  expect(query(cluster, 'SELECT max(id) AS id FROM tasks')[0].id).toBeLessThan(2 * tasks.length);
});

test('many tasks that are added to a canceled job wait for it to be requeued', async () => {
  const job = await rig.api('jobs.create', { settings, tasks: tasksOf(1), submit: true });
  await rig.api('jobs.cancel', job);
  await rig.api('jobs.addTasks', { ...job, tasks });
  expect(await stateOf(job)).toEqual({ state: 'Canceled', queued: 0, canceled: 3501, queuedRows: 0 });
});

test.each([
  { maxMs: Infinity, transactions: 1 },
  { maxMs: 0, transactions: 5 },
])('callers that connect one a turn take $transactions commits if they may wait $maxMs ms', async (example) => {
  const { journal } = rig.head.cluster.services;
  const calls = [];
  while (calls.length < 5) {
    rig.head.deferCommit(example.maxMs);
    calls.push(journal.change(() => journal.sequence));
    await rig.commit();
  }
  expect(new Set(await Promise.all(calls)).size).toBe(example.transactions);
});
