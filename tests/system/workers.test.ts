import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { protocolVersion } from '../../core/contract/node-protocol.ts';
import { installed } from '../../core/host/installation.ts';
import { TestCluster } from '../support/cluster.ts';
import { HeadRig } from '../support/head-rig.ts';
import { living } from '../support/node-fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { gate, linesOf, openGate, taskStates, untilJob, upTo } from '../support/tasks.ts';

const cluster = new TestCluster();
beforeAll(() => cluster.start({ name: 'HEAD', cores: 2 }));
afterAll(() => cluster.remove());

const oneCore = { size: { unit: 'Core', min: 1, max: 1 } } as const;
const done = 'echo $DROVER_DONE 0';
const loop = (body) => `while read -r n; do ${body}; ${done}; done`;
const worker = (commandLine, steps, more = {}) => ({ commandLine, worker: true, sweep: upTo(steps), ...more });
const outputOf = (jobId, subtask) => cluster.output({ jobId, task: 1, subtask });
const stepOf = (jobId, subtask) => cluster.api('tasks.get', { jobId, task: 1, subtask });
const pidsIn = (name) => linesOf(cluster, name).map(Number);

async function run(task, settings = {}) {
  const jobId = await cluster.submit([task], { ...oneCore, ...settings });
  await cluster.ended(jobId);
  return jobId;
}

test.each([
  ['python3', 'square.py'],
  ['$DROVER_NODE', 'square.mjs'],
  ['bash', 'square.sh'],
])('the example for %s gives each step its own output', async (program, file) => {
  const example = path.join(installed('resources'), 'workers', file);
  const { stdout } = await cluster.shell(`job submit /worker /parametric:1-300 '${program} ${example}'`);
  const jobId = Number(/\d+/.exec(stdout));
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', finished: 300 });
  for (const step of [1, 2, 157, 300]) expect(await outputOf(jobId, step)).toBe(`${step * step}\n`);
});

test.each([true, false])('a worker starts once, and is gone when its job ends (rerunnable: %s)', async (rerunnable) => {
  const log = `once-${rerunnable}`;
  const body = loop('echo "out $n"; printf "err $n" >&2');
  const command = `echo $$ >>${log}; ${body}; sleep 0.2; echo left >>${log}`;
  const jobId = await run(worker(command, 20, { rerunnable }));
  expect(linesOf(cluster, log)).toEqual([expect.any(String), 'left']);
  expect(await outputOf(jobId, 7)).toBe('out 7\nerr 7');
});

test('a task that depends on workers, and the release task, start when they are gone', async () => {
  const command = `${loop('sleep 0.01')}; sleep 0.$((RANDOM % 3)); echo left >>order`;
  const tasks = [
    worker(`echo came >>order; ${command}`, 6, { name: 'steps' }),
    { commandLine: 'echo gathered >>order', dependsOn: ['steps'] },
    { commandLine: 'echo released >>order', type: 'NodeRelease' as const },
  ];
  await cluster.ended(await cluster.submit(tasks));
  expect(linesOf(cluster, 'order').slice(-3)).toEqual(['left', 'gathered', 'released']);
});

test('an exit code or a death fails only its step, and a retry runs it again', async () => {
  const body =
    'case $n in 2) echo $DROVER_DONE 7; continue;; 3) echo dying; kill -9 $$;; 4) mkdir tried && exit 1;; esac';
  const jobId = await run(worker(loop(`${body} 2>/dev/null; echo $n`), 5), { taskRetryLimit: 1 });
  expect(await taskStates(cluster, jobId)).toEqual(['Finished', 'Failed', 'Failed', 'Finished', 'Finished']);
  expect(await stepOf(jobId, 2)).toMatchObject({ exitCode: 7 });
  expect((await stepOf(jobId, 3)).errorMessage).toBe('The worker was ended by SIGKILL before it ended this step.');
  expect([await outputOf(jobId, 3), await outputOf(jobId, 5)]).toEqual(['dying\n', '5\n']);
});

test('a worker reads the lines of /inputs, and the files of /foreach', async () => {
  const submit = (steps) => `job submit /worker /workdir:. ${steps} 'bash echo.sh' | tr -dc 0-9; echo`;
  const { stdout, stderr } = await cluster.shell(`echo '${loop('echo "$n"')}' >echo.sh; touch 'a *.dat'
    printf '%s\\n' first '$(é) "{}" *' | ${submit('/inputs:-')}; ${submit("'/foreach:*.dat'")}`);
  expect(stderr).toBe('');
  const [lines, files] = stdout.split('\n').map(Number);
  for (const jobId of [lines, files]) await cluster.ended(jobId!);
  expect(await outputOf(lines, 2)).toBe('$(é) "{}" *\n');
  expect(await outputOf(files, 1)).toBe(`${path.join(cluster.scratch, 'a *.dat')}\n`);
});

test("a worker's command keeps its asterisks, as it runs and as it is shown", async () => {
  const commandLine = loop('echo $((n * n))');
  const jobId = await run(worker(commandLine, 3));
  expect(await outputOf(jobId, 3)).toBe('9\n');
  expect(await stepOf(jobId, 3)).toMatchObject({ commandLine, attempts: [{ commandLine }] });
  expect((await cluster.api('tasks.list', { jobId, expand: true })).rows).toMatchObject(Array(3).fill({ commandLine }));
});

test('a worker may exit between steps', async () => {
  const jobId = await run(worker(`read -r n; echo $n; ${done}`, 6));
  expect(await cluster.api('jobs.get', { jobId })).toMatchObject({ state: 'Finished' });
  expect(await outputOf(jobId, 6)).toBe('6\n');
});

test('stray lines shift no answer', async () => {
  const twice = 'if ((n == 3)); then echo $DROVER_DONE 1; fi';
  const jobId = await run(worker(`set -x; ${loop(`env | grep DONE; ${twice}; echo "answer $n"`)}`, 5));
  expect(await taskStates(cluster, jobId)).toEqual(['Finished', 'Finished', 'Failed', 'Finished', 'Finished']);
  expect((await stepOf(jobId, 3)).errorMessage).toContain('ended this step twice');
  for (const step of [2, 4, 5]) expect((await outputOf(jobId, step)).match(/^answer.*/gm)).toEqual([`answer ${step}`]);
});

test('a second ending that comes late fails the step that waits, or else warns the job', async () => {
  const unread = 'until read -t 0; do sleep 0.01; done';
  const late = (when) => `read -r n; ${done}; read -r n; ${done}; ${when}; ${done}; sleep 60`;
  const [waiting, last] = await Promise.all([
    run(worker(`if [ -e late-ending ]; then ${loop(':')}; else touch late-ending; ${late(unread)}; fi`, 4)),
    run(worker(`${loop(':')}; ${done}`, 2)),
  ]);
  expect(await taskStates(cluster, waiting)).toEqual(['Finished', 'Finished', 'Failed', 'Finished']);
  expect((await stepOf(waiting, 3)).errorMessage).toContain('ended more steps than it read');
  expect(JSON.stringify(await cluster.api('jobs.get', { jobId: last }))).toContain('ended more steps than it read');
});

test('a worker that never starts, or does not flush, is told what to do', async () => {
  const unflushed = `python3 -c 'import os, sys\nfor line in sys.stdin: print("kept back\\n" + os.environ["DROVER_DONE"], 0)'`;
  const environment = { PYTHONUNBUFFERED: '' };
  const [missing, silent] = await Promise.all([
    run(worker('no-such-program', 1)),
    run(worker(unflushed, 1, { environment })),
  ]);
  expect((await stepOf(missing, 1)).errorMessage).toContain('exited with code 127 before it read its first step');
  expect(await outputOf(missing, 1)).toContain('command not found');
  expect((await stepOf(silent, 1)).errorMessage).toMatch(/waits for more input.*flush/);
  expect(await outputOf(silent, 1)).toBe('kept back\n');
});

test('a cancel, a run time and a memory limit each end one step', async () => {
  const hog = `python3 -c 'import time; x = b"x" * 200_000_000; time.sleep(60)'`;
  const hang = (step, command) => loop(`if ((n == ${step})); then ${command}; fi`);
  const limited = [worker(hang(2, 'sleep 60'), 3, { runTime: 2 }), worker(hang(2, hog), 3, { memory: 50 })];
  const canceled = await cluster.submit([worker(hang(2, 'echo $$ >held; sleep 60'), 3)], oneCore);
  const ends = Promise.all(limited.map((task) => run(task)));
  await expect.poll(() => pidsIn('held')).toHaveLength(1);
  await cluster.shell(`task cancel ${canceled}.1.2`);
  await cluster.ended(canceled);
  expect(living(pidsIn('held'))).toEqual([]);
  const [late, large] = await ends;
  for (const jobId of [canceled, late, large])
    expect(await taskStates(cluster, jobId)).toEqual(['Finished', 'Failed', 'Finished']);
  expect((await stepOf(late, 2)).errorMessage).toContain('run time');
  expect((await stepOf(large, 2)).errorMessage).toContain('50 MB');
});

test('workers leave for a job of higher priority, which starts when they are gone', async () => {
  const command = `echo came >>yield; ${loop('sleep 0.02')}; sleep 0.1; echo left >>yield`;
  const jobId = await cluster.submit([worker(command, 100_000)]);
  await expect.poll(() => linesOf(cluster, 'yield')).toEqual(['came', 'came']);
  await cluster.shell(`job submit /priority:highest /numcores:2 /workdir:. 'echo urgent >>yield'`);
  await expect.poll(() => linesOf(cluster, 'yield').slice(2, 5)).toEqual(['left', 'left', 'urgent']);
  await cluster.api('jobs.cancel', { jobId });
  await cluster.ended(jobId);
});

test('a worker outlives its head and its node manager, and each step runs once', async () => {
  const body = loop(`echo $n >>steps; if ((++count == 20)); then ${gate('resume')}; fi`);
  const jobId = await cluster.submit([worker(`echo $$ >>survivor; ${body}`, 40)], oneCore);
  await expect.poll(() => linesOf(cluster, 'steps')).toHaveLength(20);
  await Promise.all([cluster.kill('head'), cluster.kill('manager')]);
  openGate(cluster, 'resume');
  await cluster.start();
  await untilJob(cluster, jobId, { state: 'Finished' });
  expect(pidsIn('steps').sort((a, b) => a - b)).toEqual(Array.from({ length: 40 }, (_, index) => index + 1));
  expect(pidsIn('survivor')).toHaveLength(1);
  expect(living(pidsIn('survivor'))).toEqual([]);
});

test('a joined node drains once its workers are gone', async () => {
  await aNode(cluster, { name: 'NODE1', cores: 1 });
  const command = `echo came >>drain; ${loop('sleep 0.02')}; sleep 0.2; echo left >>drain`;
  const jobId = await cluster.submit([worker(command, 100_000)], { requestedNodes: ['NODE1'] });
  await expect.poll(() => linesOf(cluster, 'drain')).toEqual(['came']);
  await cluster.shell('drover node offline NODE1');
  await expect.poll(async () => (await cluster.api('nodes.list', {})).rows).toMatchObject([{}, { state: 'Offline' }]);
  expect(linesOf(cluster, 'drain')).toEqual(['came', 'left']);
  expect(await cluster.api('jobs.get', { jobId })).toMatchObject({ failed: 0 });
  await cluster.api('jobs.cancel', { jobId });
});

test('a node of a release without workers is never sent one', async () => {
  const rig = new HeadRig([1, 1]);
  onTestFinished(() => rig.remove());
  const { node } = rig.wires[1];
  const connectWith = (protocol) => {
    rig.disconnect(rig.wires[1]);
    node.protocol = protocol;
    rig.connect(rig.wires[1]);
    return rig.exchange();
  };
  await connectWith(protocolVersion);
  // The protocol of release 0.1.0.
  await connectWith(1);
  const settings = { requestedNodes: [node.name] };
  const { jobId } = await rig.api('jobs.create', { settings, tasks: [worker('cat', 1)], submit: true });
  await rig.exchange();
  expect(await rig.api('jobs.get', { jobId })).toMatchObject({ state: 'Queued' });
  expect(node.running.size).toBe(0);

  await connectWith(protocolVersion);
  expect([...node.running.values()]).toMatchObject([{ launch: { worker: true } }]);
});

test('a worker that fails as it leaves gives its job a warning', async () => {
  const jobId = await run(worker(`${loop('true')}; exit 3`, 2));
  const { warnings } = await cluster.api('jobs.get', { jobId });
  expect(String(warnings)).toContain('A worker exited with code 3 after its last step.');
});

test('what cannot work with a worker is refused', async () => {
  expect((await cluster.shell('job submit /worker cat')).stderr).toContain('needs steps');
  expect((await cluster.shell('job submit /worker /parametric:3 /stdout:o cat')).stderr).toContain(
    'Leave out the file',
  );
});
