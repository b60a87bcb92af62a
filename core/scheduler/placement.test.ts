import { expect, test } from 'vitest';
import { describeReason } from './reasons/reason-text.ts';
import { aJob, aNode } from './testing/builders.ts';
import { Rig } from './testing/rig.ts';

test('a job takes the tightest node that holds it, or else as few nodes as it can', () => {
  const rig = new Rig([aNode('A', { cores: 8 }), aNode('B', { cores: 2 }), aNode('C'), aNode('D', { cores: 3 })]);
  rig.submit(1, 3);
  rig.submit(2, 10);
  expect(rig.running).toEqual({ 1: 'D:3', 2: 'A:8 B:2' });
});

test('sockets, nodes and GPUs are whole, and other work keeps off GPU nodes while it can', () => {
  const rig = new Rig([aNode('G', { gpus: 2 }), aNode('A', { sockets: 2 }), aNode('B', { cores: 6 })]);
  rig.submit(1, 1);
  rig.submit(2, 1, { unit: 'Socket', requestedNodes: ['A'] });
  rig.submit(3, 1, { unit: 'Node' });
  rig.submit(4, [1, 5], { unit: 'Gpu' });
  expect([1, 2, 3, 4].map((id) => rig.job(id).units)).toEqual([
    [{ node: 'A', cores: [0], gpu: null }],
    [{ node: 'A', cores: [2, 3], gpu: null }],
    [{ node: 'B', cores: [0, 1, 2, 3, 4, 5], gpu: null }],
    [
      { node: 'G', cores: [0], gpu: 0 },
      { node: 'G', cores: [1], gpu: 1 },
    ],
  ]);
  expect(rig.why(4)).toBe(
    'The job needs 1 more GPU, but none is free for it. A and B have no GPUs. G has 0 of 2 GPUs free.',
  );
});

test('an exclusive job gets whole nodes, and shares none', () => {
  const rig = new Rig([aNode('A'), aNode('B')]);
  rig.submit(1, 1);
  rig.submit(2, 1, { exclusive: true });
  rig.submit(3, 1, { exclusive: true });
  expect(rig.running).toEqual({ 1: 'A:1', 2: 'B:4' });
  expect(rig.why(3)).toContain('A is in use by other jobs. B is held whole by job 2.');
});

test('a single-node job picks a node that it can grow on, and grows only there', () => {
  const rig = new Rig([aNode('A', { cores: 2 }), aNode('B')], { SchedulingMode: 'Balanced' });
  rig.submit(1, [1, 6], { singleNode: true });
  expect(rig.running).toEqual({ 1: 'B:4' });
  expect(rig.why(1)).toBe('The job needs 1 more core on one node, but none is free for it. B has 0 of 4 cores free.');
});

test.each([
  ['Intersect', 'B:4'],
  ['Union', 'A:4 B:4 C:4'],
  ['Uniform', 'A:4 B:4'],
] as const)('node groups under %s', (nodeGroupOp, where) => {
  const rig = new Rig([
    aNode('A', { groups: ['x'] }),
    aNode('B', { groups: ['x', 'y'] }),
    aNode('C', { groups: ['y'] }),
    aNode('D'),
  ]);
  rig.submit(1, [1, 99], { nodeGroups: ['x', 'y'], nodeGroupOp });
  expect(rig.running).toEqual({ 1: where });
});

test('required nodes come first, and the job waits for them', () => {
  const rig = new Rig([aNode('A'), aNode('B'), aNode('C')]);
  rig.submit(1, 5, { requiredNodes: ['B', 'C'] });
  rig.submit(2, 2, { requiredNodes: ['B'] });
  expect(rig.running).toEqual({ 1: 'B:4 C:1' });
  expect(rig.why(2)).toBe(
    'The job needs 2 cores, but a node that it requires cannot take it. B has 0 of 4 cores free.',
  );
});

test('limits per node, exclusions and accounts select nodes, and orderBy ranks them', () => {
  const nodes = [
    aNode('A', { cores: 2 }),
    aNode('B'),
    aNode('C', { switchesAccounts: false }),
    aNode('D', { memoryMb: 1 }),
  ];
  const rig = new Rig([...nodes, aNode('E'), aNode('F', { memoryMb: 99_000 })]);
  const limits = { coresPerNode: { min: 4, max: null }, memoryPerNode: { min: 2, max: null } };
  rig.submit(1, 1, { orderBy: ['Memory'] });
  rig.submit(2, [1, 99], { ...limits, excludedNodes: ['B'], needsAccountSwitch: true });
  expect(rig.running).toEqual({ 1: 'F:1', 2: 'E:4 F:3' });
  expect(rig.why(2)).toContain("B is excluded. C cannot run tasks as the job's account.");
});

test('each GPU comes with the cores that its job asks for', () => {
  const rig = new Rig([aNode('A', { cores: 10, gpus: 4 })]);
  rig.submit(1, [1, 4], { unit: 'Gpu', coresPerGpu: 4 });
  rig.submit(2, [1, 10]);
  expect(rig.running).toEqual({ 1: 'A:2', 2: 'A:2' });
  expect(rig.why(1)).toContain('A has 0 cores free, where a GPU takes 4.');
});

test('memory is reserved like cores', () => {
  const rig = new Rig([aNode('A')]);
  rig.submit(1, [1, 4], { estimatedProcessMemory: 6000 });
  rig.submit(2, 1, { estimatedProcessMemory: 4000 });
  expect(rig.running).toEqual({ 1: 'A:2', 2: 'A:1' });
  expect(rig.why(1)).toContain('A has 0 MB free, where a core takes 6,000 MB.');
});

test('nothing is granted past hardware that shrank, even before its units are released', () => {
  const rig = new Rig([aNode('A', { cores: 8 })]);
  rig.submit(1, [1, 8]);
  rig.setNode(aNode('A', { cores: 2 }));
  rig.release(1, rig.job(1).units.slice(0, 4));
  expect(rig.pass()).toEqual([]);
  rig.release(1, rig.job(1).units);
  rig.pass();
  expect(rig.running).toEqual({ 1: 'A:2' });
});

test('work does not start on a node that leaves before it would end', () => {
  const rig = new Rig([aNode('A', { endsAt: 100_000 })]);
  rig.submit(1, 1, { runTime: 101 });
  rig.submit(2, 1, { runTime: 100 });
  rig.submit(3, 1, { runTime: 500, taskRunTime: 50 });
  expect(rig.running).toEqual({ 2: 'A:1', 3: 'A:1' });
  expect(rig.why(1)).toContain('A will leave the cluster before the run time is up.');
});

test('neverFits counts nodes that are busy or offline', () => {
  const rig = new Rig([aNode('A'), aNode('B', { unavailable: 'Offline' })]);
  rig.submit(1, 4);
  expect(rig.scheduler.neverFits(aJob(2), 8)).toBeNull();
  expect(describeReason(rig.scheduler.neverFits(aJob(2, { singleNode: true }), 5)!)).toBe(
    'The job needs 5 cores on one node, but the cluster can give it at most 4. A and B each have 4 cores.',
  );
});

test('a reason stays one short line on 2,000 nodes, whatever the names hold', () => {
  const rig = new Rig(
    Array.from({ length: 2000 }, (_, n) =>
      aNode(`N${n}`, { cores: 1 + (n % 50), unavailable: n % 2 ? 'set aside: no\ndisk' : null }),
    ),
  );
  rig.submit(1, 40_000);
  expect(rig.why(1)).toMatch(/N1, N3, N5, N7 and 996 more are set aside no disk\./);
  expect(rig.why(1)!.length).toBeLessThan(600);
});

test('unmet demand places the waiting jobs on new nodes', () => {
  const rig = new Rig([]);
  rig.add(1, 6);
  rig.add(2, 1, { unit: 'Gpu' });
  rig.submit(3, 1, { exclusive: true });
  expect(rig.why(1)).toBe('The job needs 6 cores, but the cluster has no nodes.');
  const supply = (maxAllocations: number, maxNodesPerAllocation: number) => ({
    offer: aNode('new'),
    maxAllocations,
    maxNodesPerAllocation,
  });
  expect(rig.scheduler.unmetDemand([supply(10, 10)], 0)).toEqual([[2, 1]]);
  expect(rig.scheduler.unmetDemand([supply(10, 1)], 0)).toEqual([[1]]);
  expect(rig.scheduler.unmetDemand([supply(1, 10), supply(10, 10), supply(10, 10)], 0)).toEqual([[2], [1], []]);
});

test.each([1, '*'])('unmet demand counts a licence once over all supplies, with a count of %s', (count) => {
  const rig = new Rig([], { LicenseTotals: { solver: 2 } });
  for (const id of [1, 2, 3]) rig.submit(id, 1, { unit: 'Node', licenses: { solver: count } });
  const supply = (maxAllocations) => ({ offer: aNode('new'), maxAllocations, maxNodesPerAllocation: 1 });
  expect(rig.scheduler.unmetDemand([supply(1), supply(10), supply(10)], 0)).toEqual([[1], [1], []]);
});
