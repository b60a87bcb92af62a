import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { TestCluster } from '../support/cluster.ts';
import { aCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { cores, gate, linesOf, openGate, untilJob, upTo } from '../support/tasks.ts';

function aFilter(cluster: TestCluster, script: string, name = 'the filter'): string {
  const file = path.join(cluster.scratch, name);
  writeFileSync(file, `#!/bin/bash\ncd "$(dirname "$0")"\n${script}\n`, { mode: 0o755 });
  return file;
}

test('a submission filter accepts, rejects or rewrites, and the template has the last word', async () => {
  const cluster = await aCluster();
  const script = `
    grep -q forbidden "$1" && { echo "Not on this cluster."; exit 7; }
    grep -q 'Name="slow"' "$1" && sleep 60
    grep -q 'Name="broken"' "$1" && { echo '<Job Priority="9000"/>' > "$1"; exit 1; }
    grep -q 'Name="raise"' "$1" && { sed -i 's/<Job /<Job Priority="Highest" /' "$1"; exit 1; }
    grep -q 'Name="crash"' "$1" && { echo "No licence server." >&2; exit 1; }
    grep -q 'Name="lower"' "$1" && { sed -i 's/<Job /<Job ExpandedPriority="500" /' "$1"; echo Lowered.; exit 1; }
    grep -q draft "$1" && { sed -i s/draft/final/g "$1"; exit 1; }
    grep -q Owner= "$1"`;
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: aFilter(cluster, script) });
  await printed(cluster, 'jobtemplate set Default Priority /max:Normal');
  expect(await complaint(cluster, 'job submit echo forbidden')).toMatch(/rejected.*code 7.*"Not on this cluster."/);
  await expect(cluster.submit([], { name: 'broken' })).rejects.toThrow('left a job that is not valid');
  await expect(cluster.submit([], { name: 'raise' })).rejects.toThrow('Priority must be at most Normal');

  await printed(cluster, 'job new /jobname:draft; job add 1 echo draft; job submit /id:1; job wait 1');
  expect(await cluster.ended(1)).toMatchObject({ name: 'final' });
  expect(await cluster.output({ jobId: 1, task: 1 })).toBe('final\n');
  expect(await complaint(cluster, 'task requeue 1.1 echo forbidden')).toContain('rejected');
  await printed(cluster, 'task requeue 1.1 echo second draft; job wait 1');
  expect(await cluster.output({ jobId: 1, task: 1 })).toBe('second final\n');

  const jobId = await cluster.submit([{ commandLine: gate('go') }]);
  for (const change of ['job add 2 echo forbidden', 'job modify 2 /jobname:forbidden'])
    expect(await complaint(cluster, change)).toContain('rejected');
  await untilJob(cluster, jobId, { name: '', taskCount: 1 });
  await Promise.all(
    [1, 2, 3].map(() => cluster.api('jobs.addTasks', { jobId, tasks: [{ commandLine: 'echo draft' }] })),
  );
  expect(await cluster.api('tasks.get', { jobId, task: 4 })).toMatchObject({ commandLine: 'echo final' });
  await printed(cluster, 'job new /jobname:forbidden; job cancel 3');
  expect(await complaint(cluster, 'job requeue 3')).toContain('rejected');

  const crash = await cluster.submit([{ commandLine: 'true' }], { name: 'crash' });
  expect(await printed(cluster, `job view ${crash} /history`)).toMatch(/changed nothing.*"No licence server."/);
  const lower = await cluster.api('jobs.create', {
    settings: { name: 'lower', priority: 1000 },
    tasks: [{ commandLine: 'true' }],
  });
  expect(await printed(cluster, `job submit /id:${lower.jobId}; job view ${lower.jobId} /history`)).toContain(
    '"Lowered."',
  );
  expect(await cluster.ended(lower.jobId)).toMatchObject({ priority: 500 });

  await cluster.api('cluster.setParameters', { SubmissionFilterTimeout: 1 });
  await expect(cluster.submit([], { name: 'slow' })).rejects.toThrow('It ran out of time.');
  expect(readdirSync(cluster.folder.file('filters'))).toEqual([]);
});

test('what a filter takes out of a job does not get in by a later change', async () => {
  const cluster = await aCluster();
  const script = `sed -i -E 's/ Priority="[^"]*"//; s/draft/final/' "$1"; exit 1`;
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: aFilter(cluster, script) });
  const given = { priority: 4000, environment: { OLD: '1' }, holdUntil: Date.now() + 3_600_000 };
  const jobId = await cluster.submit([{ commandLine: 'true' }], given);
  const settings = { priority: 4000, environment: { OLD: '', NEW: 'draft' }, progressMessage: 'Half' };
  await cluster.api('jobs.modify', { jobId, settings });
  const { priority, environment, progressMessage } = (await cluster.api('jobs.get', { jobId })).settings;
  expect([priority, environment, progressMessage]).toEqual([2000, { NEW: 'final' }, 'Half']);
});

test("a filter that inserts or removes a task neither repeats one of the job's nor loses a new one", async () => {
  const cluster = await aCluster();
  const script = `
    grep -q 'echo drop' "$1" && sed -i '/echo one/d' "$1"
    grep -q 'echo two' "$1" && ! grep -q 'echo setup' "$1" && sed -i 's|<Tasks>|&<Task CommandLine="echo setup"/>|' "$1"
    exit 1`;
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: aFilter(cluster, script) });
  const jobId = await cluster.submit([{ commandLine: 'echo one' }], { holdUntil: Date.now() + 3_600_000 });
  const add = (commandLine) => cluster.api('jobs.addTasks', { jobId, tasks: [{ commandLine }] });
  await add('echo two');
  const { tasks } = await cluster.api('jobs.definition', { jobId });
  expect(tasks.map(({ commandLine }) => commandLine)).toEqual(['echo one', 'echo setup', 'echo two']);
  await expect(add('echo drop')).rejects.toThrow('the new ones cannot be told apart');
});

test("a rewrite that loses a task's lines, script or worker is refused", async () => {
  const cluster = await aCluster();
  const script = `
    grep -q 'Name="wrap"' "$1" && { sed -i 's/CommandLine="/&nice /' "$1"; exit 1; }
    lost=$(grep -oP 'Name="lose \\K\\w+' "$1")
    sed -i -E "s/ $lost=\\"[^\\"]*\\"//; /<$lost[ >]/d" "$1"; exit 1`;
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: aFilter(cluster, script) });
  const inputs = crypto.randomUUID();
  await cluster.api('inputs.write', { id: inputs, first: 1, lines: ['a'] });
  const tasks = [{ commandLine: 'run', script: 'true', worker: true, sweep: { start: 1, end: 1, step: 1, inputs } }];
  for (const name of ['InputsId', 'Script', 'Worker'])
    await expect(cluster.submit(tasks, { name: `lose ${name}` })).rejects.toThrow(`dropped a task's ${name}`);
  await expect(cluster.submit(tasks, { name: 'wrap' })).rejects.toThrow('before the name of a stored script');
  expect(await cluster.submit(tasks, { name: 'lose Nothing' })).toBe(1);
});

test("a template's filter sees only its own jobs, and one that cannot start lets none in", async () => {
  const cluster = await aCluster();
  const missing = path.join(cluster.scratch, 'missing');
  const template = { name: 'Checked', items: { SubmissionFilters: { default: [missing] } } };
  await expect(cluster.api('templates.create', template)).rejects.toThrow(`cannot run ${missing}`);
  aFilter(cluster, 'true', 'missing');
  await cluster.api('templates.create', template);
  rmSync(missing);
  await cluster.api('templates.update', { ...template, description: 'Its filter is gone.' });
  await expect(cluster.submit([], { template: 'Checked' })).rejects.toThrow(missing);
  expect(await cluster.submit([{ commandLine: 'true' }])).toBe(1);
  expect(await complaint(cluster, 'cluscfg setparams SubmissionFilterProgram=check')).toContain('absolute path');
});

test("a queued job cannot move to a template and so escape its filter's rewrite", async () => {
  const cluster = await aCluster();
  const filter = aFilter(cluster, 'sed -i s/draft/final/g "$1"; exit 1');
  await cluster.api('templates.create', { name: 'Checked', items: { SubmissionFilters: { default: [filter] } } });
  const held = { holdUntil: Date.now() + 3_600_000 };
  for (const commandLine of ['echo draft', 'echo other']) await cluster.submit([{ commandLine }], held);
  expect(await complaint(cluster, 'job modify 1 /jobtemplate:Checked')).toContain('changes the tasks of job 1');
  await printed(cluster, 'job modify 2 /jobtemplate:Checked');
  await printed(cluster, 'job cancel 1; job modify 1 /jobtemplate:Checked; job requeue 1');
  expect(await cluster.api('tasks.get', { jobId: 1, task: 1 })).toMatchObject({ commandLine: 'echo final' });
});

test('the lab passes the submission filter like any other job', async () => {
  const cluster = await aCluster();
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: aFilter(cluster, 'echo "No labs."; exit 2') });
  await expect(cluster.api('cluster.runLab', {})).rejects.toThrow('No labs.');
  expect((await cluster.api('jobs.list', {})).rows).toEqual([]);
});

test("a filter written for HPC Pack finds the attributes that it expects, and Default's filter sees every job", async () => {
  const cluster = await aCluster();
  const script = `cp "$1" seen.xml; grep -q ' MaxCores="2"' "$1" && sed -i 's/JobTemplate="Default"/JobTemplate="Large"/' "$1"; exit 1`;
  const filters = { SubmissionFilters: { default: [aFilter(cluster, script)] } };
  await cluster.api('templates.update', { name: 'Default', items: filters });
  await cluster.api('templates.create', { name: 'Large', items: { UnitType: { default: 'Node' } } });
  const settingsOf = async (given) =>
    (await cluster.api('jobs.get', { jobId: await cluster.submit([{ commandLine: 'true' }], given) })).settings;
  expect(await settingsOf({ size: cores(2) })).toMatchObject({ template: 'Large' });
  expect(await settingsOf({ template: 'Large', name: 'second' })).toMatchObject({ size: { unit: 'Node' } });
  expect(readFileSync(path.join(cluster.scratch, 'seen.xml'), 'utf8')).toMatch(/<Job .* Project="" .* Name="second"/);
});

/** Exits with the code in the file that is named for the job. */
async function aFilteredCluster() {
  const cluster = await aCluster();
  const script = `name=$(grep -o '<Job [^>]*' "$1" | sed 's/.* Name="\\([^"]*\\)".*/\\1/')
    echo "$name $3 $4 $5" >> asked; echo "No licence"; exit $(cat "code-$name" 2>/dev/null || echo 0)`;
  await cluster.api('cluster.setParameters', {
    ActivationFilterProgram: aFilter(cluster, script),
    ActivationFilterInterval: 1,
  });
  const answer = (name: string, code: number) => writeFileSync(path.join(cluster.scratch, `code-${name}`), `${code}`);
  const submit = (name: string, count: number) =>
    cluster.submit([{ commandLine: 'true', size: cores(count) }], { name });
  const until = (id: number, words: string) =>
    untilJob(cluster, id, { state: 'Queued', pendingReason: expect.stringContaining(words) });
  return { cluster, answer, submit, until };
}

test('an activation filter blocks the queue with 1, and keeps the cores with 2', async () => {
  const { cluster, answer, submit, until } = await aFilteredCluster();
  answer('first', 1);
  const first = await submit('first', 3);
  await until(first, 'and the queue behind it. It said "No licence"');
  expect(linesOf(cluster, 'asked')[0]).toBe('first 1 false 3');
  const narrow = await submit('narrow', 1);
  await until(narrow, `stopped the queue at job ${first}`);

  answer('first', 2);
  expect(await cluster.ended(narrow)).toMatchObject({ state: 'Finished' });
  const wide = await submit('wide', 2);
  await until(wide, 'only 1 is free');
  await until(first, 'its resources are kept');

  await cluster.kill('head');
  await cluster.start();
  await until(first, 'its resources are kept');
  answer('first', 0);
  for (const id of [first, wide]) expect(await cluster.ended(id)).toMatchObject({ state: 'Finished' });
});

test('a job that a user holds gives up the cores that an activation filter keeps for it', async () => {
  const { cluster, answer, submit, until } = await aFilteredCluster();
  answer('first', 1);
  const first = await submit('first', 4);
  await until(first, 'and the queue behind it');
  const second = await submit('second', 4);
  await cluster.api('jobs.hold', { jobIds: [first] });
  expect(await cluster.ended(second)).toMatchObject({ state: 'Finished' });
  answer('first', 0);
  expect(await cluster.api('jobs.get', { jobId: first })).toMatchObject({ state: 'Queued', startTime: null });
  await cluster.api('jobs.release', { jobIds: [first] });
  expect(await cluster.ended(first)).toMatchObject({ state: 'Finished' });
});

test('both filters see the Id that a task runs with, and its State', async () => {
  const cluster = await aCluster();
  const seen = path.join(cluster.scratch, 'seen');
  const filter = aFilter(cluster, `grep -o '<Task Id="[0-9]*" [^ ]* State="[A-Za-z]*"' "$1" >> '${seen}'`);
  await cluster.api('cluster.setParameters', { SubmissionFilterProgram: filter, ActivationFilterProgram: filter });
  const tasks = [{ commandLine: 'echo $CCP_TASKSYSTEMID' }];
  const { jobId } = await cluster.api('jobs.create', { settings: {}, tasks: [...tasks, ...tasks], submit: false });
  await cluster.api('jobs.edit', { jobId, settings: {}, tasks: [], removeTasks: [1], submit: true });
  await cluster.ended(jobId);
  const id = (await printed(cluster, `job output ${jobId}`)).trim();
  for (const state of ['Submitted', 'Queued'])
    expect(readFileSync(seen, 'utf8')).toContain(`<Task Id="${id}" ParentJobId="${jobId}" State="${state}"`);
});

test('a child passes the submission filter again when it comes back with its parent', async () => {
  const cluster = await aCluster();
  await cluster.api('cluster.setParameters', {
    SubmissionFilterProgram: aFilter(cluster, 'grep -q forbidden "$1" && exit 7; true'),
  });
  const parent = await cluster.submit([{ commandLine: gate('go') }]);
  const aChild = () => cluster.submit([{ commandLine: 'true' }], { parentJobIds: [parent] });
  const [changed, unchanged] = [await aChild(), await aChild()];
  await cluster.api('jobs.cancel', { jobId: parent, force: true });
  await cluster.ended(changed);
  await cluster.api('jobs.modify', { jobId: changed, settings: { name: 'forbidden' } });
  openGate(cluster, 'go');
  await cluster.api('jobs.requeue', { jobId: parent });
  await untilJob(cluster, unchanged, { state: 'Finished' });
  await expect
    .poll(() => printed(cluster, `job view ${changed} /history`))
    .toMatch(/Not requeued with its parent.*rejected/);
  expect(await cluster.ended(changed)).toMatchObject({ state: 'Canceled' });
});

test('an activation filter holds a job with 3, fails it with 4, and starts none by failing itself', async () => {
  const { cluster, answer, submit, until } = await aFilteredCluster();
  for (const [name, code] of Object.entries({ held: 3, failed: 4, odd: 9 })) answer(name, code);
  const [held, failed, odd] = [await submit('held', 4), await submit('failed', 4), await submit('odd', 4)];
  await until(held, 'holds it until');
  expect(await cluster.ended(failed)).toMatchObject({
    state: 'Failed',
    errorMessage: expect.stringContaining('No licence'),
  });
  await until(odd, 'It exited with code 9.');
  await cluster.api('jobs.cancel', { jobId: odd });
  answer('held', 0);
  await printed(cluster, `job modify ${held} /holduntil:`);
  expect(await cluster.ended(held)).toMatchObject({ state: 'Finished' });

  const ActivationFilterProgram = aFilter(cluster, 'sleep 60', 'slow');
  await cluster.api('cluster.setParameters', { ActivationFilterProgram, ActivationFilterTimeout: 1 });
  const late = await submit('late', 1);
  await until(late, 'It ran out of time.');
  await cluster.api('cluster.setParameters', { ActivationFilterProgram: '' });
  expect(await cluster.ended(late)).toMatchObject({ state: 'Finished' });
});

test('an activation filter is asked before a job grows', async () => {
  const { cluster, answer } = await aFilteredCluster();
  const other = await cluster.submit([{ commandLine: gate('other'), size: cores(3) }], { name: 'other' });
  const sweep = await cluster.submit([{ commandLine: gate('go'), sweep: upTo(4) }], { name: 'sweep' });
  await untilJob(cluster, sweep, { cores: 1 });
  answer('sweep', 1);
  openGate(cluster, 'other');
  await cluster.ended(other);
  await untilJob(cluster, sweep, { cores: 1, pendingReason: expect.stringContaining('does not let it grow') });
  answer('sweep', 0);
  await untilJob(cluster, sweep, { cores: 4 });
});
