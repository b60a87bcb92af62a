import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HeadRig } from '../support/head-rig.ts';
import { propertyRuns } from '../support/property-runs.ts';
import { upTo } from '../support/tasks.ts';

const once = [{ commandLine: 'true', sweep: upTo(60), rerunnable: false }];

function chains(width, count = 40) {
  return Array.from({ length: count }, (_, at) => ({
    commandLine: 'true',
    name: `c${at + 1}`,
    dependsOn: at < width ? [] : [`c${at + 1 - width}`],
  }));
}

/** Time stands still, so that every task is short however busy the machine is. */
function stopTime() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
}

async function exchange(rig) {
  for (const wire of rig.wires) rig.deliverReports(wire);
  await rig.commit();
  for (const wire of rig.wires) rig.deliverOrders(wire);
}

function endAll(rig) {
  for (const { node } of rig.wires) for (const id of Array.from(node.running.keys())) node.end(id, 0);
}

async function runToTheEnd(rig) {
  for (const wire of rig.wires) rig.connect(wire);
  for (let round = 0; round < 500 && rig.rows('SELECT 1 FROM jobs WHERE end_time IS NULL').length > 0; round++) {
    await exchange(rig);
    endAll(rig);
  }
  expect(rig.rows('SELECT id FROM jobs WHERE end_time IS NULL')).toEqual([]);
  expect(rig.errors).toBe('');
}

/** Submits the tasks, and ends the first ones so that the head sends more ahead. */
async function begin(rig, tasks) {
  for (const wire of rig.wires) rig.connect(wire);
  await rig.api('jobs.create', { settings: {}, tasks, submit: true });
  await exchange(rig);
  endAll(rig);
  await exchange(rig);
}

async function begun(tasks) {
  stopTime();
  const rig = new HeadRig([1]);
  onTestFinished(() => rig.remove());
  await begin(rig, tasks);
  return rig;
}

const inState = (rig, state) =>
  rig.rows(`SELECT number FROM subtasks WHERE state = '${state}'`).map((row) => row.number);

const step = fc.record({
  kind: fc.constantFrom(
    ...Array(12).fill('end'),
    ...Array(5).fill('exchange'),
    'reports',
    'orders',
    'connect',
    'connect',
    'fail',
    'disconnect',
    'reboot',
    'crash',
  ),
  pick: fc.nat(1000),
});

test('through crashes and lost messages, a dependent waits for its parent, and a task that is not rerunnable runs once', async () => {
  stopTime();
  let followersStarted = 0;
  const steps = fc.array(step, { minLength: 20, maxLength: 100, size: 'max' });
  const property = fc.asyncProperty(fc.nat(5), steps, async (width, steps) => {
    const rig = new HeadRig([2, 1]);
    const [started, succeeded, returnedIds] = [new Set(), new Set(), new Set()];
    const numberOf = ({ launch, order }) => order.index ?? Number(launch.environment.CCP_TASKID);
    for (const { node } of rig.wires) {
      node.onStart = (attempt) => {
        const number = numberOf(attempt);
        if (width === 0) expect([...started], 'it started twice').not.toContain(number);
        else if (number > width) expect([...succeeded], 'it started before its parent').toContain(number - width);
        started.add(number);
        if (attempt.order.after) followersStarted++;
      };
      node.onReturn = (ids) => ids.forEach((id) => returnedIds.add(id));
      const end = node.end.bind(node);
      node.end = (id, exitCode) => {
        if (node.running.has(id) && exitCode === 0) succeeded.add(numberOf(node.running.get(id)));
        end(id, exitCode);
      };
    }
    try {
      await begin(rig, width === 0 ? once : chains(width));
      for (const { kind, pick } of steps) {
        const wire = rig.wires[pick % 2];
        const running = [...wire.node.running.keys()];
        if (kind === 'end' || kind === 'fail')
          wire.node.end(running[(pick >> 1) % running.length], Number(kind === 'fail'));
        if (kind === 'exchange') await exchange(rig);
        if (kind === 'reports') rig.deliverReports(wire, 1 + (pick % 3));
        if (kind === 'orders') rig.deliverOrders(wire, 1 + (pick % 3));
        if (kind === 'connect') rig.connect(wire);
        if (kind === 'disconnect' || kind === 'reboot') rig.disconnect(wire);
        if (kind === 'reboot') wire.node.reboot();
        if (kind === 'crash') await rig.crash();
        await rig.commit();
        const early = `SELECT t.number FROM tasks t JOIN tasks parent ON parent.number = t.number - ${width}
          WHERE t.state IN ('Running', 'Finished', 'Failed') AND parent.state != 'Finished'`;
        if (width > 0) expect(rig.rows(early), 'it is shown before its parent').toEqual([]);
      }
      await runToTheEnd(rig);
      // A start mark also covers the earlier attempts whose return was lost with the node.
      const lostAhead = rig.rows("SELECT number, attempt_id FROM subtasks WHERE message LIKE '%may have started%'");
      expect(lostAhead.filter((row) => !started.has(row.number) && !returnedIds.has(row.attempt_id))).toEqual([]);
    } finally {
      await rig.remove();
    }
  });
  await fc.assert(property, propertyRuns({ seed: 1, numRuns: 30, endOnFailure: true }));
  expect(followersStarted).toBeGreaterThan(0);
});

test('a power cut fails only what had started of tasks that are not rerunnable', async () => {
  const rig = await begun(once);
  expect(inState(rig, 'Ahead').length).toBeGreaterThan(5);
  endAll(rig);
  endAll(rig);
  rig.disconnect(rig.wires[0]);
  rig.wires[0].node.reboot();
  await runToTheEnd(rig);
  expect(inState(rig, 'Failed')).toEqual([2, 3, 4]);
  expect(inState(rig, 'Finished')).toHaveLength(57);
});

test('a power cut that loses a return fails the returned task too, once a later one has started', async () => {
  const rig = await begun(once);
  const [wire] = rig.wires;
  const [runningId] = wire.node.running.keys();
  wire.node.obey({ type: 'stop', id: runningId + 1, graceMs: 0 });
  endAll(rig);
  rig.disconnect(wire);
  wire.node.reboot();
  await runToTheEnd(rig);
  expect(rig.rows("SELECT number FROM subtasks WHERE message LIKE '%may have started%'")).toEqual([
    { number: 3 },
    { number: 4 },
  ]);
});

test('without its start marks, all that waited on a node may have run', async () => {
  const rig = await begun(once);
  const ahead = inState(rig, 'Ahead');
  rig.disconnect(rig.wires[0]);
  rig.wires[0].node.reboot();
  rig.wires[0].node.startMarks = undefined;
  await runToTheEnd(rig);
  expect(inState(rig, 'Failed')).toEqual([2, ...ahead]);
});

test('a follower waits for a task that is added under the name of its parent, even if it has run by then', async () => {
  const rig = await begun(chains(1, 4));
  expect(inState(rig, 'Ahead')).toHaveLength(2);
  await rig.api('jobs.addTasks', { jobId: 1, tasks: [{ commandLine: 'true', name: 'c2' }] });
  endAll(rig);
  endAll(rig);
  const order = [];
  rig.wires[0].node.onStart = ({ launch }) => order.push(launch.environment.CCP_TASKID);
  await runToTheEnd(rig);
  expect(order).toEqual(['5', '3', '4']);
});
