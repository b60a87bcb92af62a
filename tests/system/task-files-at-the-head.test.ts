import { expect, onTestFinished, test } from 'vitest';
import { HeadRig } from '../support/head-rig.ts';
import { upTo } from '../support/tasks.ts';

/** Two nodes, which each run one sub-task of job 1. */
async function aSweepOnTwoNodes(settings) {
  const rig = new HeadRig([1, 1]);
  onTestFinished(() => rig.remove());
  for (const wire of rig.wires) rig.connect(wire);
  await rig.exchange();
  await rig.api('jobs.create', {
    settings: {},
    tasks: [{ commandLine: 'x', sweep: upTo(2), ...settings }],
    submit: true,
  });
  await expect.poll(() => rig.exchange().then(() => rig.wires.map(({ node }) => node.running.size))).toEqual([1, 1]);
  return rig;
}

const orderOn = ({ node }) => [...node.running.values()][0].order;

test('one attempt at a time may empty a shared file, also over a restart of the head', async () => {
  const rig = await aSweepOnTwoNodes({ stdout: 'all.txt' });
  const [first, second] = rig.wires;
  async function ask(wire, question) {
    const { id, sharedOutputs } = orderOn(wire);
    wire.node.outbox.push({ type: 'outputTurn', id, output: sharedOutputs.stdout, marksSeen: 0, ...question });
    rig.deliverReports(wire);
    await expect.poll(() => wire.orders.some(({ type }) => type === 'outputTurn')).toBe(true);
    return wire.orders.splice(0).find(({ type }) => type === 'outputTurn');
  }
  expect(await ask(first)).toMatchObject({ granted: true });
  await rig.crash();
  for (const wire of rig.wires) rig.connect(wire);
  await rig.exchange();
  expect(await ask(second)).toMatchObject({ granted: false, marks: [] });
  const mark = { inode: '7', changedNs: '100' };
  expect(await ask(first, { mark })).toMatchObject({ granted: false, marks: [mark] });
  expect(await ask(second)).toMatchObject({ granted: false, marks: [mark] });
  expect(await ask(second, { marksSeen: 1 })).toMatchObject({ granted: true });
});

test.for([
  [30_000, 1],
  [600_000, 0],
])("a crash %i ms after a task's end gives %i warning, which names no other node's task", async ([afterMs, count]) => {
  const rig = await aSweepOnTwoNodes();
  const [, wire] = rig.wires;
  const { index } = orderOn(wire);
  for (const each of rig.wires) each.node.end(orderOn(each).id, 0);
  await rig.exchange();

  const { node } = wire;
  const hello = node.hello.bind(node);
  node.hello = () => {
    hello();
    node.outbox[0].crash = { earliest: Date.now() + afterMs, latest: Date.now() + afterMs };
  };
  rig.disconnect(wire);
  node.reboot();
  rig.connect(wire);
  await rig.exchange();
  const warning = expect.stringContaining(`Node N1 went down just after task 1.1.${index} ended`);
  expect((await rig.api('jobs.get', { jobId: 1 })).warnings).toEqual(Array(count).fill(warning));
});

test("other users see a trace log's path only from the working folder on", async () => {
  const rig = await aSweepOnTwoNodes({ workDirectory: '/work/$TOKEN' });
  const [{ node }] = rig.wires;
  const trace = 'mpi_trace_1.1.1/log.otf2';
  node.end(orderOn({ node }).id, 0);
  node.outbox.at(-1).traces = [{ path: `/work/s3cret/${trace}`, bytes: 1 }];
  await rig.exchange();
  const other = rig.head.apiFor({ ...rig.head.cluster.users.owner, name: 'other', role: 'User' });
  expect(await rig.api('mpi.traces', { jobId: 1 })).toMatchObject([{ path: `/work/s3cret/${trace}` }]);
  expect(await other('mpi.traces', { jobId: 1 })).toMatchObject([{ path: trace }]);
});
