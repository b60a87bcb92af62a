import { expect, onTestFinished, test } from 'vitest';
import { HeadRig } from '../support/head-rig.ts';

const megabyte = 2 ** 20;

async function aRig() {
  const rig = new HeadRig([1]);
  onTestFinished(() => rig.remove());
  const [wire] = rig.wires;
  async function settle() {
    for (let round = 0; round < 4; round++) {
      await rig.commit();
      rig.deliverOrders(wire);
      rig.deliverReports(wire);
    }
  }
  async function flood(id) {
    const base64 = Buffer.alloc(700_000, 'x').toString('base64');
    for (let offset = 0; offset < 3 * megabyte; offset += 700_000)
      wire.node.outbox.push({ type: 'output', id, offset, base64 });
    wire.node.end(id, 0);
    await settle();
  }
  rig.connect(wire);
  await settle();
  return { rig, wire, settle, flood };
}

test('the head cuts output at the limit that the attempt was sent with', async () => {
  const { rig, wire, settle, flood } = await aRig();
  await rig.api('cluster.setParameters', { TaskOutputLimit: 2 });
  const { jobId } = await rig.api('jobs.create', { tasks: [{ commandLine: 'loud' }], submit: true });
  await settle();
  await rig.api('cluster.setParameters', { TaskOutputLimit: 1 });
  await rig.crash();
  rig.connect(wire);
  await flood(...wire.node.running.keys());
  const output = await rig.api('tasks.output', { jobId, task: 1, length: 0 });
  expect(output).toMatchObject({ size: 2 * megabyte, cut: true, complete: true });
});

test("the head cuts a system command's output", async () => {
  const { rig, wire, settle, flood } = await aRig();
  const { systemCommands, nodes, services } = rig.head.cluster;
  const { promise, resolve } = Promise.withResolvers();
  services.journal.post(() =>
    systemCommands.send(nodes.get('N0'), { commandLine: 'loud', runTimeSeconds: 60 }, resolve),
  );
  await settle();
  await flood(...wire.node.running.keys());
  expect((await promise).output.length).toBe(megabyte);
});

test('a step that is called off while its node is disconnected is stopped when the node is back', async () => {
  const { rig, wire, settle } = await aRig();
  await rig.api('nodeTemplates.create', { name: 'Slow', steps: [{ type: 'command', commandLine: 'install' }] });
  await rig.api('nodes.assignTemplate', { names: ['N0'], template: 'Slow' });
  await settle();
  rig.disconnect(wire);
  await rig.api('nodes.takeOffline', { names: ['N0'], force: true });
  rig.connect(wire);
  await settle();
  expect([...wire.node.running.values()]).toMatchObject([{ stopping: true }]);
});

test('a node that repeats its hardware or its hello is cut off, and fills no log by dialing', async () => {
  const { rig, wire, settle } = await aRig();
  wire.node.hello();
  const [hello] = wire.node.outbox;
  for (const report of [hello, { type: 'hardware', hardware: hello.hardware }]) {
    wire.node.outbox = Array(200).fill(report);
    await settle();
    expect(wire.connection).toBeNull();
    rig.connect(wire);
    await settle();
  }
  for (let dials = 0; dials < 200; dials++) rig.connect(wire);
  await settle();
  expect(rig.rows("SELECT 1 FROM operations WHERE name LIKE 'Discovering%'").length).toBeLessThan(30);
  expect(await rig.api('nodes.get', { name: 'N0' })).toMatchObject({ state: 'Online', health: 'OK' });
});

test('a system command that comes back unstarted counts as stopped, so that its sender may start it again', async () => {
  const { rig, wire, settle } = await aRig();
  const { systemCommands, nodes, services } = rig.head.cluster;
  const { promise, resolve } = Promise.withResolvers();
  services.journal.post(() => systemCommands.resume(nodes.get('N0'), -1000, resolve));
  await settle();
  wire.node.outbox.push({ type: 'returned', ids: [-1000] });
  await settle();
  expect(await promise).toMatchObject({ stopped: true });
});
