import { expect, onTestFinished, test } from 'vitest';
import { prepareCluster } from '../../core/head/features/backup/prepare-cluster.ts';
import { HeadRig } from '../support/head-rig.ts';

const patch = { type: 'command', commandLine: 'patch' };

/** N0 is the head's node. All four are Online, and then get these maintenance steps. */
async function aRig(maintenanceSteps = [patch]) {
  const rig = new HeadRig([1, 1, 1, 1]);
  onTestFinished(() => rig.remove());
  for (const wire of rig.wires) rig.connect(wire);
  await rig.exchange();
  await rig.api('nodeTemplates.replace', { name: 'Default', template: { name: 'Default', maintenanceSteps } });
  return rig;
}

async function busy(rig) {
  await rig.exchange();
  return rig.wires.filter(({ node }) => node.running.size > 0).map(({ node }) => node.name);
}

function end(rig, index, exitCode = 0) {
  const { node } = rig.wires[index];
  node.end([...node.running.keys()][0], exitCode);
}

function reboot(rig, index) {
  rig.disconnect(rig.wires[index]);
  rig.wires[index].node.reboot();
  rig.connect(rig.wires[index]);
}

const stateOf = (rig, id) => rig.rows(`SELECT state FROM operations WHERE id = ${id}`)[0].state;
const logOf = async (rig, id) =>
  (await rig.api('logs.read', { log: { kind: 'operation', id } })).map(({ message }) => message);

test("a rollout takes a few nodes at a time, goes on after a restart of the head, and leaves the head's node for last", async () => {
  const rig = await aRig();
  const { rolloutId } = await rig.api('nodes.maintain', { names: ['n?'], atATime: 2 });
  expect(await busy(rig)).toEqual(['N1', 'N2']);
  await expect(rig.api('nodes.restart', { names: ['N3'] })).rejects.toThrow(`its turn in rollout ${rolloutId}`);

  await rig.crash();
  for (const wire of rig.wires) rig.connect(wire);
  end(rig, 1);
  expect(await busy(rig)).toEqual(['N2', 'N3']);
  end(rig, 2);
  expect(await busy(rig)).toEqual(['N3']);
  expect(await rig.api('rollouts.list', {})).toMatchObject([{ done: 2, active: ['N3'], waiting: ['N0'] }]);
  end(rig, 3);
  expect(await busy(rig)).toEqual(['N0']);
  end(rig, 0);
  expect(await busy(rig)).toEqual([]);
  expect(stateOf(rig, rolloutId)).toBe('Committed');
  expect(await rig.api('rollouts.list', {})).toEqual([]);
  expect(rig.errors).toBe('');
});

test('the first failure stops a rollout, and the nodes that have begun finish', async () => {
  const rig = await aRig();
  const { rolloutId } = await rig.api('nodes.maintain', { group: 'ComputeNodes', exclude: ['*0'], atATime: 2 });
  await rig.exchange();
  end(rig, 1, 1);
  expect(await busy(rig)).toEqual(['N2']);
  end(rig, 2);
  expect(await busy(rig)).toEqual([]);
  expect(stateOf(rig, rolloutId)).toBe('FailedToExecute');
  expect(await logOf(rig, rolloutId)).toContainEqual(expect.stringMatching(/^Node N1 failed.* Not begun: N3\.$/));
  expect((await rig.api('nodes.list', {})).rows.map(({ state }) => state).join()).toBe('Online,Offline,Online,Online');
});

test('a rollout can be stopped, and leaves out a node that is deleted', async () => {
  const rig = await aRig();
  const { rolloutId } = await rig.api('nodes.restart', { names: ['N3', '*'], atATime: 1 });
  expect(await busy(rig)).toEqual(['N3']);
  await rig.api('nodes.delete', { names: ['N1'] });
  reboot(rig, 3);
  expect(await busy(rig)).toEqual(['N2']);
  await rig.api('rollouts.stop', { id: rolloutId });
  reboot(rig, 2);
  expect(await busy(rig)).toEqual([]);
  expect(await logOf(rig, rolloutId)).toContainEqual(expect.stringMatching(/^It was stopped.* Not begun: N0\.$/));
});

test('a restored rollout lets its nodes finish, and begins no more', async () => {
  const rig = await aRig();
  const { rolloutId } = await rig.api('nodes.maintain', { names: ['*'], atATime: 1 });
  expect(await busy(rig)).toEqual(['N1']);
  prepareCluster(rig.head.cluster.services.store.cluster, { file: 'backup.tar', time: Date.now() }, new Map());
  await rig.crash();
  for (const wire of rig.wires) rig.connect(wire);
  end(rig, 1);
  expect(await busy(rig)).toEqual([]);
  expect(stateOf(rig, rolloutId)).toBe('FailedToExecute');
  expect(await logOf(rig, rolloutId)).toContainEqual(expect.stringMatching(/restored from a backup.* Not begun: N2/));
  expect(rig.errors).toBe('');
});

test('a node that is being upgraded runs no steps, which could reboot it', async () => {
  const rig = await aRig();
  const { nodes, services } = rig.head.cluster;
  await services.journal.change(() => nodes.update(nodes.get('N1'), { version: '0.0.1' }));
  await rig.api('nodes.upgrade', { names: ['N1'] });
  for (const method of ['nodes.assignTemplate', 'nodes.retry', 'nodes.maintain', 'nodes.restart']) {
    const input = { names: ['N1'], ...(method === 'nodes.assignTemplate' && { template: 'Default' }) };
    await expect(rig.api(method, input), method).rejects.toThrow('is being upgraded');
  }
});

test('work that ends as it begins does not hold a rollout up, and a bad choice begins nothing', async () => {
  const rig = await aRig([{ type: 'variables', variables: { A: '1' } }]);
  await expect(rig.api('nodes.maintain', {})).rejects.toThrow('Name the nodes or their group');
  await expect(rig.api('nodes.maintain', { names: ['*'], exclude: ['X*'] })).rejects.toThrow('no node named X*');
  await expect(rig.api('nodes.maintain', { names: ['N1'], group: 'HeadNodes' })).rejects.toThrow('leaves no node');
  const { rolloutId } = await rig.api('nodes.maintain', { names: ['*'], atATime: 1 });
  expect(stateOf(rig, rolloutId)).toBe('Committed');
});

test('the steps after a reboot run once the node is back, even if the head restarted too', async () => {
  const rig = await aRig([{ type: 'reboot' }, { type: 'reboot' }, patch]);
  const started = [];
  rig.wires[1].node.onStart = ({ launch }) => started.push(launch.commandLine === 'patch' ? 'patch' : 'reboot');
  await rig.api('nodes.maintain', { names: ['N1'] });
  await rig.exchange();
  end(rig, 1);
  await rig.exchange();
  await rig.crash();
  expect(await rig.api('nodes.get', { name: 'N1' })).toMatchObject({ state: 'Provisioning', health: 'Transitional' });
  rig.connect(rig.wires[1]);
  await rig.exchange();
  expect(started).toEqual(['reboot']);

  reboot(rig, 1);
  await rig.exchange();
  end(rig, 1, 1);
  await rig.exchange();
  const healthMessage = expect.stringContaining('step 2 (Reboot). The restart command failed.');
  expect(await rig.api('nodes.get', { name: 'N1' })).toMatchObject({ state: 'Offline', healthMessage });

  await rig.api('nodes.retry', { names: ['N1'] });
  await rig.exchange();
  reboot(rig, 1);
  await rig.exchange();
  end(rig, 1);
  await rig.exchange();
  expect(started).toEqual(['reboot', 'reboot', 'reboot', 'patch']);
  expect(await rig.api('nodes.get', { name: 'N1' })).toMatchObject({ state: 'Online', health: 'OK' });
});
