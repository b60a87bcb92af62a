import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { propertyRuns } from '../../tests/support/property-runs.ts';
import { aNode } from './testing/builders.ts';
import { Rig } from './testing/rig.ts';

const second = 1000;
const terms = (given) => ({ termsOf: (owner) => ({ weight: 1, maxCores: null, ...given[owner] }) });
const fourCores = (policy = {}) => new Rig([aNode('A')], policy);
const held = (rig, id) => rig.job(id).units.length;

function sweep(rig, id, owner, changes = {}, min = 1) {
  rig.add(id, [min, 1000], { owner, ...changes });
  rig.setDemand(id, { min, max: 1000, hasBacklog: true });
  rig.pass();
}

/** Lets time pass, with every task ending each second. Returns how many units changed hands. */
function run(rig: Rig, seconds) {
  let moves = 0;
  for (let left = seconds; left > 0; left--) {
    rig.now += second;
    rig.pass();
    for (const [id, job] of rig.jobs) {
      for (const [node, units] of Map.groupBy(job.units, (unit) => unit.node)) {
        const going = units.slice(0, rig.scheduler.unitsToYield(id, node));
        if (going.length > 0) rig.release(id, going);
        moves += going.length;
      }
    }
    rig.pass();
  }
  return moves;
}

describe('order', () => {
  function queued(policy = {}, changes = {}) {
    const rig = fourCores(policy);
    rig.submit(1, 4, { owner: 'heavy' });
    rig.now += 60 * second;
    rig.submit(2, 4, { owner: 'heavy', ...changes });
    rig.submit(3, 4, { owner: 'light' });
    rig.submit(4, 4, { owner: 'light' });
    return rig;
  }

  test.each([
    [{}, {}, 3],
    [{ SchedulingMode: 'Balanced' }, {}, 3],
    [{ PreemptionType: 'None' }, {}, 3],
    [{ FairShare: false }, {}, 2],
    [{}, { priority: 3000 }, 2],
  ])('with %o and a job of %o, job %i is next', (policy, changes, next) => {
    expect(queued(policy, changes).end(1)).toMatchObject([{ jobId: next }]);
  });

  test('the wait is explained, and turning fair share off restores plain order', () => {
    const rig = queued();
    expect(rig.why(2)).toContain('Job 3 goes first because it belongs to a user with less recent use');
    expect(rig.why(4)).toContain('Job 3 goes first because it was submitted earlier');
    rig.scheduler.setPolicy({ ...rig.policy, FairShare: false });
    expect(rig.end(1)).toMatchObject([{ jobId: 2 }]);
  });

  test('use halves with each half-life, whatever steps the clock takes', () => {
    const rig = fourCores({ FairShareHalfLife: 100 });
    const use = () => rig.scheduler.usageOf('owner', rig.now).recentCoreMs;
    rig.submit(1, 4);
    rig.now += 100 * second;
    rig.end(1);
    const atEnd = use();
    expect(atEnd).toBeCloseTo((4 * 50 * second) / Math.LN2);
    rig.scheduler.shiftStartTimes(-1e9);
    rig.now += 100 * second - 1e9;
    expect(use()).toBeCloseTo(atEnd / 2);
  });
});

describe('giving up cores', () => {
  function behindSweep(policy = {}, changes = {}) {
    const rig = fourCores(policy);
    sweep(rig, 1, 'heavy', changes);
    rig.now += 5 * second;
    expect(rig.submit(2, 1, { owner: 'light' })).toEqual([]);
    return rig;
  }

  test.each(['Graceful', 'Immediate'])('a sweep gives way and nothing is stopped, with %s preemption', (type) => {
    const rig = behindSweep({ PreemptionType: type });
    expect(rig.why(2)).toContain('Running jobs give way to it as their tasks end.');
    run(rig, 1);
    expect(rig.running).toEqual({ 1: 'A:3', 2: 'A:1' });
    expect(run(rig, 10)).toBe(0);
  });

  test.each([
    [{ FairShare: false }, {}],
    [{ PreemptionType: 'None' }, {}],
    [{ AutomaticGrowthEnabled: false }, {}],
    [{}, { preemptable: false }],
    [{}, { priority: 3000 }],
    [{ EnablePools: true, poolWeights: { p: 1 } }, { pool: 'p' }],
  ])('with %o, a sweep of %o keeps its cores', (policy, changes) => {
    expect(run(behindSweep(policy, changes), 5)).toBe(0);
  });

  test('a job without a backlog keeps its minimum', () => {
    const rig = fourCores();
    rig.submit(1, [3, 4], { owner: 'heavy' });
    rig.now += 60 * second;
    sweep(rig, 2, 'light');
    run(rig, 120);
    expect(rig.running).toEqual({ 1: 'A:3', 2: 'A:1' });
  });

  test('a wide job gathers the cores of a sweep', () => {
    const rig = behindSweep();
    rig.add(2, 4, { owner: 'light' });
    run(rig, 2);
    expect(rig.running).toEqual({ 2: 'A:4' });
  });

  test('an owner with more use is told whose turn it is', () => {
    const rig = fourCores();
    rig.submit(1, 4, { owner: 'heavy' });
    rig.now += 600 * second;
    rig.end(1);
    sweep(rig, 2, 'light');
    rig.setDemand(2, { min: 1, max: 4, hasBacklog: true });
    rig.submit(3, 1, { owner: 'heavy' });
    expect(rig.why(3)).toContain('The running jobs of light give way to it once light has more recent use');
  });

  test.each([1, 8])('sweeps on %i nodes share by weight, and their cores seldom move', (count) => {
    const nodes = Array.from({ length: count }, (_, index) => aNode(`N${index}`));
    const rig = new Rig(nodes, terms({ b: { weight: 3 } }));
    sweep(rig, 1, 'a');
    sweep(rig, 2, 'b');
    run(rig, 300);
    expect(run(rig, 1200)).toBeLessThan(120);
    const [a, b] = ['a', 'b'].map((owner) => rig.scheduler.usageOf(owner, rig.now).recentCoreMs);
    expect(b! / a!).toBeGreaterThan(2.5);
    expect(b! / a!).toBeLessThan(3.5);
  });
});

describe('the limit on cores', () => {
  const limited = (maxCores, nodes = [aNode('A'), aNode('B')]) => new Rig(nodes, terms({ owner: { maxCores } }));

  test('it blocks no other owner, and is explained', () => {
    const rig = limited(2);
    rig.scheduler.restoreUsage('other', { coreMs: 1e9, cores: 0, at: 0 });
    for (const id of [1, 2, 3]) rig.add(id, 1);
    rig.add(4, 3);
    rig.submit(5, 1, { owner: 'other' });
    expect(Object.keys(rig.running)).toEqual(['1', '2', '5']);
    expect(rig.why(3)).toBe('User owner may hold 2 cores at once, and holds 2.');
    expect(rig.why(4)).toContain('and the job needs more');
    expect(rig.end(1)).toMatchObject([{ jobId: 3 }]);
  });

  test("an owner's narrow jobs do not pass their wide one", () => {
    const rig = limited(3);
    rig.submit(1, 1);
    rig.submit(2, 3);
    expect(rig.submit(3, 1)).toEqual([]);
    expect(rig.why(3)).toContain('Their job 2 goes first.');
    expect(rig.end(1)).toMatchObject([{ jobId: 2 }]);
  });

  test("a sweep at the limit is not told that its owner's later job goes first", () => {
    const rig = limited(2);
    sweep(rig, 1, 'owner');
    rig.submit(2, 1);
    expect(run(rig, 3)).toBe(0);
    expect(rig.why(1)).toBe('User owner may hold 2 cores at once, and holds 2.');
  });

  test.each([{ unit: 'Node' }, { exclusive: true }])('whole nodes count with all their cores: %o', (changes) => {
    const rig = limited(6, [aNode('Large', { cores: 8 }), aNode('A'), aNode('B')]);
    rig.submit(1, [1, 20], changes);
    expect(Object.values(rig.running)).toEqual([expect.stringMatching(/^[AB]:\d$/)]);
    expect(rig.why(1)).toContain('may hold 6 cores at once, and holds 4');
  });

  test("a sweep shrinks to a lowered limit, and gives way within it to its owner's higher priority", () => {
    const rig = limited(6);
    sweep(rig, 1, 'owner');
    expect(held(rig, 1)).toBe(6);
    rig.scheduler.setPolicy(Object.assign(rig.policy, terms({ owner: { maxCores: 3 } })));
    expect(run(rig, 3)).toBe(3);
    rig.submit(2, 1, { priority: 3000 });
    run(rig, 1);
    expect([held(rig, 1), held(rig, 2)]).toEqual([2, 1]);
  });

  test('no nodes are asked for beyond it', () => {
    const rig = limited(8, []);
    rig.add(1, [1, 6]);
    rig.submit(2, [1, 100]);
    const supply = { offer: aNode('new'), maxAllocations: 10, maxNodesPerAllocation: 1 };
    expect(rig.scheduler.unmetDemand([supply], 0)).toEqual([[1, 1]]);
  });

  test.each([
    ['sockets of unequal size', 5, 2, { unit: 'Socket' }, [1]],
    ['sockets that pass it', 4, 2, { unit: 'Socket' }, []],
    ['an exclusive job on too large a node', 4, 1, { exclusive: true }, []],
    ['an exclusive job that could grow', 9, [1, 100], { exclusive: true }, [1]],
  ])('nodes are asked for only if they would be granted: %s', (_, limit, size, request, allocations) => {
    const rig = limited(limit, []);
    const offer = aNode('new', { cores: 5, sockets: 2 });
    rig.submit(1, size, request);
    const supply = { offer, maxAllocations: 10, maxNodesPerAllocation: 1 };
    expect(rig.scheduler.unmetDemand([supply], 0)).toEqual([allocations]);
    rig.setNode(offer);
    expect(rig.pass()).toHaveLength(allocations.length);
  });
});

test('no owner starves, although the others never run out of work', async () => {
  const owner = fc.record({
    weight: fc.integer({ min: 1, max: 3 }),
    size: fc.integer({ min: 1, max: 8 }),
    isSweep: fc.boolean(),
    pastUse: fc.nat(500),
  });
  const owners = fc.array(owner, { minLength: 2, maxLength: 4 });
  await fc.assert(
    fc.property(owners, fc.constantFrom('Graceful', 'Immediate'), (all, PreemptionType) => {
      const rig = new Rig([aNode('A'), aNode('B')], { PreemptionType, FairShareHalfLife: 60, ...terms(all) });
      const starving = new Set(all.map((_, index) => String(index)));
      const noteServed = () => {
        for (const { request, units, min } of rig.jobs.values())
          if (units.length >= min) starving.delete(request.owner);
      };
      let lastId = 0;
      for (const [index, { size, isSweep, pastUse }] of all.entries()) {
        rig.scheduler.restoreUsage(String(index), { coreMs: pastUse * second, cores: 0, at: 0 });
        if (isSweep) sweep(rig, ++lastId, String(index), {}, size);
        // Plain order would serve all of these before the next owner's first.
        else for (const order of [0, 1]) rig.submit(++lastId, size, { owner: String(index), order });
      }
      for (let round = 0; round < 200 && starving.size > 0; round++) {
        rig.now += 4 * second;
        run(rig, 1);
        for (const [id, { request, units, min, max }] of new Map(rig.jobs)) {
          noteServed();
          if (units.length < max) continue;
          rig.add(++lastId, min, { owner: request.owner, order: 0 });
          rig.end(id);
        }
        noteServed();
      }
      // A sweep whose share is less than its minimum may go on running below that.
      for (const { request, units, hasBacklog } of rig.jobs.values())
        if (hasBacklog && units.length > 0) starving.delete(request.owner);
      expect([...starving]).toEqual([]);
    }),
    propertyRuns({ seed: 7, numRuns: 100 }),
  );
});

test('a sweep whose share is less than its minimum keeps running on its share', () => {
  const rig = new Rig([aNode('A'), aNode('B')], { FairShareHalfLife: 60 });
  rig.scheduler.restoreUsage('wide', { coreMs: 406 * second, cores: 0, at: 0 });
  rig.scheduler.restoreUsage('narrow', { coreMs: 473 * second, cores: 0, at: 0 });
  sweep(rig, 1, 'wide', {}, 5);
  sweep(rig, 2, 'narrow');
  rig.now += 4 * second;
  run(rig, 1);
  expect(run(rig, 300)).toBe(0);
  expect([held(rig, 1), held(rig, 2)]).toEqual([4, 4]);
});

test('an exclusive job takes the nodes that keep it within the limit, even if others are preferred', () => {
  const nodes = [aNode('Gpu', { gpus: 1 }), aNode('Small', { cores: 2 })];
  const rig = new Rig(nodes, { termsOf: () => ({ weight: 1, maxCores: 5 }) });
  rig.submit(1, 3, { exclusive: true });
  expect(rig.running).toEqual({ 1: 'Gpu:4' });
});

test.each([true, false])('unequal sockets count for no more cores than their node has (exclusive: %s)', (exclusive) => {
  const rig = new Rig([aNode('A', { cores: 5, sockets: 2 })], { termsOf: () => ({ weight: 1, maxCores: 5 }) });
  rig.submit(1, exclusive ? 1 : 2, { unit: 'Socket', exclusive });
  expect(rig.running).toEqual({ 1: 'A:2' });
});
