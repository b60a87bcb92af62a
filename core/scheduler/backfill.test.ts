import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { propertyRuns } from '../../tests/support/property-runs.ts';
import { aNode } from './testing/builders.ts';
import { Rig } from './testing/rig.ts';

/** The mean run time is 10 s, so the first in line may be passed for 300 s. */
function aRig({ estimates = {}, runs = 20, policy = {}, nodes = [aNode('A', { cores: 8 })] } = {}) {
  const rig = new Rig(nodes, policy);
  rig.scheduler.setRunTimes({ estimate: (id) => estimates[id] ?? null, cluster: () => ({ runs, mean: 10 }) });
  return rig;
}

/** Job 1 runs on half of the cores, and job 2 waits for `wanted`. */
function blocked(options = {}, runTime: number | null = null, wanted = 8) {
  const rig = aRig(options);
  rig.submit(1, 4, { runTime });
  rig.submit(2, wanted);
  return rig;
}

const started = (decisions) => decisions.map(({ jobId }) => jobId);

describe('with stated run times', () => {
  test('the highest priority goes first, and then the shortest', () => {
    const rig = blocked({}, 100);
    rig.add(3, 2, { runTime: 90 });
    rig.add(4, 2, { runTime: 5, priority: 1000 });
    rig.add(5, 2, { runTime: 50 });
    expect(started(rig.submit(6, 2, { runTime: 10 }))).toEqual([6, 5]);
  });

  test('a job of any length gets the cores that the first in line can spare', () => {
    const rig = blocked({}, 100, 6);
    for (const id of [3, 4, 5]) rig.add(id, 1);
    expect(started(rig.pass())).toEqual([3, 4]);
    expect(started(rig.end(1))).toEqual([2]);
  });

  test('jobs too wide for the idle cores, and jobs that start, do not use up the look-ahead', () => {
    const rig = blocked({ policy: { BackfillLookAhead: 1 } }, 100);
    for (const id of [3, 4]) rig.add(id, 5, { runTime: id });
    for (const id of [5, 6, 7]) rig.add(id, 1, { runTime: id });
    expect(started(rig.pass())).toEqual([5, 6, 7]);
  });

  test('a reserved node counts only for the units that come free in time', () => {
    const rig = new Rig([aNode('A', { cores: 4, sockets: 2 }), aNode('B', { cores: 2 })]);
    rig.submit(1, 2, { runTime: 100, requestedNodes: ['A'] });
    rig.submit(2, 1, { runTime: 10, requestedNodes: ['A'] });
    rig.submit(3, 1, { runTime: 20, requestedNodes: ['B'] });
    rig.submit(4, 2, { unit: 'Socket' });
    expect(rig.scheduler.why(4, 0)).toMatchObject({ latestStart: 20_000 });
    expect(rig.submit(5, 1, { runTime: 50 })).toEqual([]);
    rig.end(2);
    expect(started(rig.end(3))).toEqual([4]);
  });

  test('a job that can be backfilled stops no other', () => {
    const rig = aRig({ policy: { PreemptionType: 'Immediate' } });
    rig.submit(1, 3, { runTime: 100, preemptable: false });
    rig.submit(2, 1, { runTime: 100, priority: 1000 });
    rig.submit(3, 8);
    expect(rig.submit(4, 1, { runTime: 10 })).toMatchObject([{ type: 'grant', jobId: 4 }]);
  });
});

describe('with none stated', () => {
  test('later jobs pass the first in line for a limited time', () => {
    const rig = blocked();
    rig.now = 299_999;
    expect(started(rig.submit(3, 1))).toEqual([3]);
    expect(rig.why(2)).toContain('Later jobs may pass it until Thu, 01 Jan 1970 00:05:00 GMT');
    rig.now = 300_000;
    expect(rig.submit(4, 1)).toEqual([]);
    expect(rig.why(2)).not.toContain('may pass');
  });

  test('a lower priority, a job that can grow and one that is known to be long do not pass', () => {
    const rig = blocked({ estimates: { 1: 100, 5: 101, 6: 100 } });
    rig.add(3, 1, { priority: 1999 });
    rig.add(4, [1, 2]);
    rig.add(5, 1);
    expect(started(rig.submit(6, 1))).toEqual([6]);
  });

  test.each([{ runs: 19 }, { policy: { BackfillPatience: 0 } }, { policy: { BackfillLookAhead: 0 } }])(
    'nothing passes with %j',
    (options) => expect(blocked(options).submit(3, 1)).toEqual([]),
  );

  test('a restart gives the first in line no further time to be passed', () => {
    const rig = aRig();
    const unit = { node: 'A', cores: [0], gpu: null };
    rig.add(1, 1);
    rig.job(1).units.push(unit);
    rig.scheduler.restore(1, [unit], 0);
    rig.add(2, 8);
    expect(rig.submit(3, 1)).toEqual([]);
  });
});

test('a wide job keeps its reservation against an owner with less use, but not against a higher priority', () => {
  const rig = blocked({}, 100);
  rig.now = 50_000;
  expect(rig.submit(3, 1, { owner: 'light', runTime: 1000 })).toEqual([]);
  expect(rig.why(3)).toContain('Job 2 goes first because it has already reserved nodes.');
  expect(started(rig.submit(4, 1, { owner: 'light', runTime: 10 }))).toEqual([4]);
  expect(started(rig.submit(5, 1, { owner: 'light', priority: 3000, runTime: 10 }))).toEqual([5]);
});

test('a job is not said to wait behind one that is too large for its nodes', () => {
  const rig = new Rig([aNode('Large', { cores: 8 }), aNode('Small')]);
  rig.submit(1, 12);
  rig.submit(2, 8, { singleNode: true });
  rig.submit(3, 1, { requestedNodes: ['Small'] });
  expect(rig.why(3)).not.toContain('goes first');
});

describe('expected starts', () => {
  test('follow from history, stated run times and the mean, down the whole queue', () => {
    const rig = blocked({ estimates: { 1: 100, 3: 7 } });
    rig.submit(3, 8, { runTime: 1000 });
    rig.submit(4, 8, { runTime: 50 });
    rig.submit(5, 8);
    const starts = () => [2, 3, 4, 5].map((id) => rig.scheduler.estimateStart(id, rig.now)! / 1000);
    expect(starts()).toEqual([100, 110, 117, 167]);
    rig.now = 100_000;
    expect(starts()).toEqual([200, 210, 217, 267]);
  });

  test('are close in a queue that is too long to play in full', () => {
    const rig = aRig();
    for (let id = 1; id <= 8001; id++) rig.add(id, 1);
    rig.scheduler.pass(0);
    expect(rig.scheduler.estimateStart(8001, 0)! / 10_000_000).toBeCloseTo(1, 1);
  });

  test('count all the cores that come with a GPU', () => {
    const rig = aRig({ estimates: { 1: 100 }, nodes: [aNode('A', { cores: 8, gpus: 1 })] });
    rig.submit(1, 6);
    rig.submit(2, 1, { unit: 'Gpu', coresPerGpu: 4 });
    expect(rig.scheduler.estimateStart(2, 0)).toBe(100_000);
  });

  test.each([
    ['holds its cores for them', [1, 8], {}, 2000, 22_000],
    ['leaves the other cores alone at its maximum', [1, 4], {}, 2000, 42_000],
    ['gives way to a higher priority after one step', [1, 8], { priority: 4000 }, 2000, 2000],
    ['shares its expected run time among them until one has ended', [1, 8], {}, null, 10_000],
  ])('count the waiting steps of a running job, which %s', (_, size, request, typicalMs, start) => {
    const rig = aRig();
    const waitingWork = () => ({ units: 80, typicalMs, oldestStart: 0 });
    rig.scheduler.setRunTimes({ estimate: () => null, cluster: () => ({ runs: 20, mean: 10 }), waitingWork });
    rig.submit(1, size);
    rig.submit(2, 8, request);
    expect(rig.scheduler.estimateStart(2, 0)).toBe(start);
  });

  test('let a growing job ahead spend the cores that others free', () => {
    const rig = aRig();
    const waitingWork = (id) => (id === 2 ? { units: 84, typicalMs: 1000, oldestStart: 0 } : null);
    rig.scheduler.setRunTimes({ estimate: () => 3, cluster: () => undefined, waitingWork });
    rig.submit(1, 6);
    rig.submit(2, [1, 86]);
    rig.submit(3, 1);
    // Two cores do 4 steps between the first second and the third, and eight do the other 80.
    expect(rig.scheduler.estimateStart(3, 0)).toBe(13_000);
  });

  test('are unknown where nothing tells a run time', () => {
    const rig = new Rig([aNode('A')]);
    rig.submit(1, 4);
    rig.submit(2, 4);
    expect(rig.scheduler.estimateStart(2, 0)).toBeNull();
  });
});

test('whatever the estimates, the first in line keeps its guarantee and no lower priority delays it', async () => {
  const between = (min, max) => fc.integer({ min, max });
  const job = fc.record({
    gap: between(0, 8),
    size: between(1, 12),
    seconds: between(1, 60),
    /** By how much its stated run time is too long. */
    excess: fc.option(between(0, 20), { freq: 3 }),
    estimate: fc.option(between(1, 100), { freq: 2 }),
  });
  const jobs = fc.array(job, { maxLength: 30, size: 'max' });
  await fc.assert(
    fc.property(jobs, between(0, 3), between(0, 30), (plan, BackfillPatience, lowFrom) => {
      const rig = aRig({
        estimates: plan.map(({ estimate }) => estimate),
        policy: { BackfillPatience, PreemptionType: 'None' },
        nodes: ['A', 'B', 'C'].map((name) => aNode(name)),
      });
      const ends = new Map<number, number>();
      let first: { id: number; since: number; startsBy: number } | undefined;
      for (let next = 0, arrival = 0; next < plan.length || ends.size > 0;) {
        rig.now = Math.min(next < plan.length ? arrival : Infinity, ...ends.values());
        for (const [id, end] of ends) {
          if (end > rig.now) continue;
          ends.delete(id);
          rig.jobs.delete(id);
          rig.scheduler.removeJob(id);
        }
        if (next < plan.length && arrival === rig.now) {
          const { size, seconds, excess, gap } = plan[next]!;
          // Priorities only fall, so that nobody displaces the first in line.
          const priority = next < lowFrom ? 2000 : 1000;
          rig.add(next++, size, { runTime: excess === null ? null : seconds + excess, priority });
          arrival += gap * 1000;
        }
        // A job that starts and has no right to pass must leave the first in line a latest start, which is then kept.
        let mustBeBounded = false;
        for (const { jobId } of rig.pass()) {
          const { priority } = rig.job(jobId).request;
          const waits = first !== undefined && rig.jobs.get(first.id)?.units.length === 0;
          if (first?.id === jobId) expect(rig.now).toBeLessThanOrEqual(first.startsBy);
          const mayPass =
            waits &&
            priority === rig.job(first!.id).request.priority &&
            rig.now < first!.since + BackfillPatience * 10_000;
          if (waits && !mayPass) mustBeBounded = true;
          ends.set(jobId, rig.now + plan[jobId]!.seconds * 1000);
        }
        const [id] = [...rig.jobs].find(([, { units }]) => units.length === 0) ?? [];
        if (id === undefined) continue;
        if (first?.id !== id) first = { id, since: Infinity, startsBy: Infinity };
        const isFull = [...rig.jobs.values()].flatMap(({ units }) => units).length === 12;
        if (!isFull) first.since = Math.min(first.since, rig.now);
        const reason = rig.scheduler.why(id, rig.now);
        if (reason?.type === 'busy') first.startsBy = Math.min(first.startsBy, reason.latestStart ?? Infinity);
        if (mustBeBounded) expect(first.startsBy).toBeLessThan(Infinity);
      }
      expect(rig.jobs.size).toBe(0);
    }),
    propertyRuns({ seed: 4, numRuns: 200 }),
  );
});
