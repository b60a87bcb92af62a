import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestCluster } from '../support/cluster.ts';
import { complaint, printed } from '../support/shell-checks.ts';

const cluster = new TestCluster();
const sh = (script: string) => printed(cluster, script);
const idOf = async (script: string) => Number(await sh(`${script} | tr -dc 0-9`));
const outputOf = (id: number) => sh(`job wait ${id}; task output ${id}.1`);
const inScratch = (name: string) => path.join(cluster.scratch, name);
const rowsOf = async (jobId: number) => (await cluster.api('tasks.list', { jobId, expand: true })).rows;

beforeAll(() => cluster.start({ name: 'HEAD', cores: 4 }));
afterAll(() => cluster.remove());

test('each line reaches its step as it is, also in a clone and an export', async () => {
  const lines = ['a  b', "it's", '$(touch x) `y`', 'é"q\\', '*', '{} {name}', ' %HOME% <&> '];
  writeFileSync(inScratch('lines.txt'), lines.join('\r\n'));
  const id = await idOf(`job submit /inputs:lines.txt /env:L={} 'printf "%s|" {} "{}" "$L" "$DROVER_INPUT" "*"'`);
  const expected = lines.map((line) => `${line}|`.repeat(4) + '*|').join('');
  expect(await outputOf(id)).toBe(expected);
  expect((await rowsOf(id)).map(({ input }) => input)).toEqual(lines);

  const clone = await idOf(`job submit /id:$(job clone ${id} | tr -dc 0-9)`);
  expect(await outputOf(clone)).toBe(expected);
  expect(await sh(`job export ${id} | tee job.xml`)).not.toContain('InputsId');
  expect(await outputOf(await idOf('job submit /jobfile:job.xml'))).toBe(expected);
});

test('lines name files, a failure shows its line, and a requeue runs that line again', async () => {
  writeFileSync(inScratch('$HOME.in'), 'one');
  const id = await idOf(`printf '%s\\n' '$HOME.in' b.in | job submit /inputs:- /workdir:. /stdout:{stem}.out cat {}`);
  await cluster.api('jobs.wait', { jobId: id, timeoutMs: 60_000 });
  expect(await sh(`job view ${id}`)).toContain(`[task ${id}.1.2, input b.in]`);
  expect(await sh(`task view ${id}.1.2`)).toMatch(/^Input +: b\.in$/m);
  expect(await sh(`job listtasks ${id} /expand /state:Failed /format:table`)).toContain('b.in');
  await sh(`printf two > b.in; job requeue ${id}; job wait ${id}`);
  expect(['$HOME.out', 'b.out'].map((name) => readFileSync(inScratch(name), 'utf8'))).toEqual(['one', 'two']);

  const onto = await idOf('echo b.in | job submit /inputs:- /workdir:. /stdout:{} cat {}');
  await cluster.api('jobs.wait', { jobId: onto, timeoutMs: 60_000 });
  expect(readFileSync(inScratch('b.in'), 'utf8')).toBe('two');
});

test('a list runs its indexes in order, and {*} is an asterisk', async () => {
  const id = await idOf(`job submit /parametric:7,1-5:2,9-10 'echo "** {*}"'`);
  const texts = ['07', '01', '03', '05', '09', '10'].map((index) => `${index} *`);
  expect(await outputOf(id)).toBe(texts.map((text) => `${text}\n`).join(''));
  const commands = texts.map((text) => `echo "${text}"`);
  const copy = await idOf(`job export ${id} > list.xml; job new /jobfile:list.xml`);
  for (const each of [id, copy]) expect((await rowsOf(each)).map((row) => row.commandLine)).toEqual(commands);
});

test("a caret keeps an asterisk, and in a service or a node task * is the sub-task's number", async () => {
  const id = await idOf('job new /numcores:2');
  await sh(`job add ${id} /type:NodePrep /workdir:. /stdout:'prep*.log' 'echo "** ^* {*}"'
    job add ${id} /type:Service /workdir:. 'touch service*; sleep 600'
    job add ${id} /type:NodeRelease 'echo "release*"'
    job submit /id:${id}
    until [ -e service1 -a -e service2 ]; do sleep 0.05; done; job finish ${id}`);
  await cluster.ended(id);
  expect(readFileSync(inScratch('prep1.log'), 'utf8')).toBe('01 * *\n');
  expect(await sh(`task output ${id}.3.1`)).toBe('release1\n');
  expect((await rowsOf(id)).map((row) => row.commandLine)).toEqual([
    'echo "01 * *"',
    'touch service1; sleep 600',
    'touch service2; sleep 600',
    'echo "release1"',
  ]);
});

test('a task that was written for Windows fails on Linux before it can misplace its results', async () => {
  const tasks = [
    { commandLine: 'echo * > r_%CCP_TASKINSTANCEID%.txt', sweep: { start: 1, end: 1, step: 1 } },
    { commandLine: 'echo %MESH%', environment: { MESH: 'wing' } },
    { commandLine: 'true', stdout: String.raw`\\files\maps\o.txt` },
    { commandLine: 'true', stderr: 'D:/o.txt' },
    { commandLine: 'date +%H%M%S; echo %""CCP_JOBID%', environment: { H: '1' } },
    { commandLine: 'job new /jobname:%CCP_JOBID%' },
    { commandLine: 'echo %SEED% | sed "s/%SEED%/$SEED/" | grep -x 7', environment: { SEED: '7' } },
  ];
  const id = await cluster.submit(tasks);
  await cluster.ended(id);
  expect((await rowsOf(id)).map(({ state, errorMessage }) => `${state} ${errorMessage}`)).toEqual([
    expect.stringMatching(/^Failed .* Write \$\{CCP_TASKINSTANCEID\}/),
    expect.stringMatching(/^Failed .* does not expand %MESH%/),
    expect.stringMatching(/^Failed .*o.txt is a Windows path/),
    expect.stringMatching(/^Failed .*o.txt is a Windows path/),
    'Finished ',
    'Finished ',
    'Finished ',
  ]);

  writeFileSync(inScratch(String.raw`a\b.odd`), 'kept');
  await sh(`job wait ${await idOf("job submit /foreach:'*.odd' /workdir:. /stdout:{stem}.copy cat {}")}`);
  expect(readFileSync(inScratch(String.raw`a\b.copy`), 'utf8')).toBe('kept');
});

test('a worker reads the lines, and its own braces stay', async () => {
  const worker = `'while read -r step; do echo "{} $step"; echo $DROVER_DONE 0; done'`;
  const lines = await idOf(`printf '%s\\n' 'a $b' "it's" | job submit /worker /inputs:- ${worker}`);
  expect(await outputOf(lines)).toBe("{} a $b\n{} it's\n");
  const files = await idOf(`touch 'w 1.dat' w2.dat; job submit /worker /foreach:'w*.dat' ${worker}`);
  expect(await outputOf(files)).toBe(`{} ${inScratch('w 1.dat')}\n{} ${inScratch('w2.dat')}\n`);
  expect(await outputOf(await idOf(`job submit /worker /parametric:9,2-3 ${worker}`))).toBe('{} 9\n{} 2\n{} 3\n');
});

test('long sweeps list and search their lines and indexes', async () => {
  const jobId = await idOf('job new');
  await sh(
    `seq -f 'n%g' 12000 | job add ${jobId} /inputs:- 'ls {}/*'; job add ${jobId} /parametric:1-3000,5000 'ls *{*}'`,
  );
  const find = async (column: string, value: string) =>
    (await cluster.api('tasks.list', { jobId, expand: true, filters: [{ column, operator: '=', value }] })).rows;
  expect(await find('input', 'n10001')).toMatchObject([{ task: 1, subtask: 10_001, commandLine: 'ls {}/*' }]);
  expect(await find('commandLine', 'ls 5000*')).toMatchObject([{ task: 2, subtask: 3001, input: null }]);
});

test('stored lines never change, and a task needs all of its own', async () => {
  const id = randomUUID();
  const write = (first: number, ...lines: string[]) => cluster.api('inputs.write', { id, first, lines });
  await write(1, 'a', 'b');
  await write(2, 'b', 'c');
  await expect(write(1, 'x')).rejects.toThrow('cannot be changed');
  await expect(write(5, 'x')).rejects.toThrow('Line 4 comes next');
  expect(await cluster.api('inputs.read', { id, first: 1 })).toEqual(['a', 'b', 'c']);
  const tasks = [{ commandLine: 'echo {}', sweep: { start: 1, end: 4, step: 1, inputs: id } }];
  await expect(cluster.api('jobs.create', { settings: {}, tasks })).rejects.toThrow('only 3 lines');
});

test.each([
  ['job submit /inputs:none.txt echo {}', 'Cannot read'],
  ['echo a | job submit /inputs:- /parametric:3 echo {}', 'both repeat the task'],
  ['job submit /parametric:1-5,3 echo', 'an index twice'],
  ['job submit /parametric:1,000 echo', 'is not a sweep'],
  ['job submit /memory:2G echo', 'The unit is MB'],
  ['job cancel /user:nobdy', 'no user named nobdy'],
  ['job cancel 9999 /dryrun > /dev/null', '9999'],
])('%s is refused', async (script, cause) => {
  expect(await complaint(cluster, script)).toContain(cause);
});

test('/dryrun with ids lists those jobs and changes nothing', async () => {
  const jobId = await idOf('job new /jobname:spared');
  expect(await sh(`job cancel ${jobId} /dryrun`)).toContain('spared');
  expect((await cluster.api('jobs.get', { jobId })).state).toBe('Configuring');
});
