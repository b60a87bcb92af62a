import * as fc from 'fast-check';
import assert from 'node:assert';
import os from 'node:os';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HeadRig } from '../support/head-rig.ts';
import { propertyRuns } from '../support/property-runs.ts';
import { cores, upTo } from '../support/tasks.ts';

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] });
  // The head takes a clock that runs ahead of the uptime for one that was stepped.
  const bootTime = Date.now() - os.uptime() * 1000;
  vi.spyOn(os, 'uptime').mockImplementation(() => (Date.now() - bootTime) / 1000);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

const fails = { ms: 5, exitCode: 127 };
const finishesIn = (ms) => ({ ms, exitCode: 0 });
const lacksSolver = (bad, ms) => (node) => (bad.includes(node) ? fails : finishesIn(ms));

/** A cluster on a clock of its own. `behave` says how long a step takes on a node, and how it ends. */
class Site {
  runs = [];

  static async with(nodeCores, play) {
    const site = new Site();
    site.rig = new HeadRig(nodeCores);
    try {
      for (const wire of site.rig.wires) {
        wire.node.onStart = (attempt) => {
          const run = { node: wire.node.name, step: attempt.order.index, at: Date.now() };
          Object.assign(run, site.behave(run.node, run.step));
          attempt.run = run;
          site.runs.push(run);
        };
        site.rig.connect(wire);
      }
      await site.settle();
      await play(site);
      assert.match(site.rig.errors, /^$|is set aside/);
    } finally {
      await site.rig.remove();
    }
  }

  async settle() {
    const { rig } = this;
    do {
      for (const wire of rig.wires) {
        rig.deliverOrders(wire);
        rig.deliverReports(wire);
      }
      await rig.commit();
    } while (rig.wires.some(({ orders, node }) => orders.length + node.outbox.length > 0));
  }

  async restart() {
    await this.rig.crash();
    for (const wire of this.rig.wires) this.rig.connect(wire);
    await this.settle();
  }

  async submit(behave, { steps = 200, task, settings, api = this.rig.api } = {}) {
    Object.assign(this, { behave, runs: [], submittedAt: Date.now() });
    const tasks = [{ commandLine: 'solver *', sweep: upTo(steps), ...task }];
    ({ jobId: this.jobId } = await api('jobs.create', { tasks, settings, submit: true }));
    await this.settle();
  }

  get job() {
    const [job] = this.rig.rows(`SELECT state, failed, finished, error_message AS error, warnings,
      end_time AS endTime FROM jobs WHERE id = ${this.jobId}`);
    return { ...job, ms: Date.now() - this.submittedAt };
  }

  async runUntil(isDone) {
    for (let round = 0; !isDone(); round++) {
      assert(round < 5000, 'The job stalls.');
      const running = () =>
        this.rig.wires.flatMap(({ node }) => [...node.running].map(([id, { run }]) => ({ node, id, run })));
      vi.advanceTimersByTime(Math.min(1000, ...running().map(({ run }) => run.at + run.ms - Date.now())));
      for (const { node, id, run } of running()) if (run.at + run.ms <= Date.now()) node.end(id, run.exitCode);
      await this.settle();
    }
    return this.job;
  }

  async run(behave, options) {
    await this.submit(behave, options);
    return this.runToEnd();
  }

  runToEnd() {
    return this.runUntil(() => this.job.endTime !== null);
  }

  node(name) {
    return this.rig.api('nodes.get', { name });
  }
}

test('one bad node costs a sweep at most two steps, and none with a retry, whatever the sizes, times and restarts', async () => {
  const scenario = fc.record({
    nodeCores: fc.array(fc.constantFrom(1, 2, 4, 16), { minLength: 2, maxLength: 4 }),
    bad: fc.nat(),
    goodMs: fc.constantFrom(5, 200, 4000),
    taskRetryLimit: fc.nat(1),
    restartAfter: fc.nat(100),
  });
  const property = fc.asyncProperty(scenario, ({ nodeCores, bad, goodMs, taskRetryLimit, restartAfter }) =>
    Site.with(nodeCores, async (site) => {
      const name = `N${bad % nodeCores.length}`;
      await site.submit(lacksSolver([name], goodMs), { steps: 100, settings: { taskRetryLimit } });
      await site.runUntil(() => site.runs.length >= restartAfter);
      await site.restart();
      const job = await site.runToEnd();
      expect(job.failed).toBe(taskRetryLimit === 0 ? 2 : 0);
      const there = site.runs.filter(({ node }) => node === name).map(({ step }) => step);
      expect(there, 'a step ran twice on the bad node').toEqual([...new Set(there)]);
      // Large good nodes can finish the sweep before a small bad one has failed the five steps that get it blamed.
      const said = (taskRetryLimit === 0 ? job.error : job.warnings) ?? '';
      expect(said.includes(`kept failing on ${name} and`)).toBe(there.length >= 5);
    }),
  );
  const examples = [[{ nodeCores: [1, 16, 16], bad: 0, goodMs: 5, taskRetryLimit: 0, restartAfter: 59 }]];
  await fc.assert(property, propertyRuns({ seed: 1, numRuns: 6, examples, endOnFailure: true }));
});

test('while the good nodes take minutes, the job says why it keeps off the bad one, and blame ends its tries', () =>
  Site.with([4, 4, 4, 4], async (site) => {
    await site.submit(lacksSolver(['N2'], 120_000), { steps: 60 });
    const why = async () => (await site.rig.api('jobs.get', { jobId: site.jobId })).pendingReason;
    await site.runUntil(() => site.job.ms >= 10);
    expect(await why()).toMatch(/failed \d+ tasks in a row on N2/);
    await site.runUntil(() => site.job.warnings !== '');
    await site.restart();
    expect(await why()).toContain('kept failing on N2');
    const tries = site.runs.filter(({ node }) => node === 'N2').length;
    expect(await site.runToEnd()).toMatchObject({ failed: 2, finished: 58 });
    expect(site.runs.filter(({ node }) => node === 'N2')).toHaveLength(tries);
  }));

test('tasks that cannot run again are not run again, and few are lost', () =>
  Site.with([2, 2, 2, 2], async (site) => {
    const job = await site.run(lacksSolver(['N1'], 1000), { task: { rerunnable: false } });
    expect(job.failed).toBeLessThanOrEqual(5);
    expect(job.error).toMatch(/on N1 all failed/);
    expect(site.runs).toHaveLength(200);
  }));

test.each([[[4]], [[2, 2]], [[4, 4, 4, 4]]])('a job that fails everywhere fails at once on cores %j', (nodeCores) =>
  Site.with(nodeCores, async (site) => {
    for (const taskRetryLimit of [0, 2]) {
      const job = await site.run(() => fails, { steps: 60, settings: { taskRetryLimit } });
      expect(job).toMatchObject({ failed: 60, warnings: '', error: expect.not.stringMatching(/N\d/) });
      expect(job.ms).toBeLessThan(1000);
    }
  }),
);

test('a job that fails on the only free node does not wait long for a busy one', () =>
  Site.with([2, 2], async (site) => {
    await site.submit(() => finishesIn(1e9), { steps: 2, settings: { requestedNodes: ['N0'] } });
    const job = await site.run(() => fails, { steps: 40, settings: { taskRetryLimit: 2 } });
    expect(job.failed).toBe(40);
    expect(job.ms).toBeLessThan(25_000);
  }));

test('steps that fail by their own nature blame no node, and cost the job little time', async () => {
  const broken = fc.oneof(
    fc.tuple(fc.nat(60), fc.nat(40)).map(([first, count]) => Array.from({ length: count }, (_, at) => first + at + 1)),
    fc.uniqueArray(fc.integer({ min: 1, max: 100 }), { maxLength: 70, size: 'max' }),
  );
  const property = fc.asyncProperty(broken, fc.nat(1), (steps, taskRetryLimit) =>
    Site.with([2, 2, 2, 2], async (site) => {
      const behave = (_node, step) => (steps.includes(step) ? fails : finishesIn(2000));
      const job = await site.run(behave, { steps: 100, settings: { taskRetryLimit } });
      expect(job).toMatchObject({ failed: steps.length, warnings: '', error: expect.not.stringMatching(/N\d/) });
      expect(job.ms).toBeLessThan(Math.ceil((100 - steps.length) / 8) * 2000 + 6000);
    }),
  );
  await fc.assert(property, propertyRuns({ seed: 1, numRuns: 5, endOnFailure: true }));
});

test.each([1, 2])('each retry of a task on %i cores goes to a node that it has not failed on', (size) =>
  Site.with([2, 2, 2], async (site) => {
    await site.run(() => fails, { steps: 1, task: { size: cores(size, size) }, settings: { taskRetryLimit: 3 } });
    const nodes = site.runs.map(({ node }) => node);
    expect([nodes.length, new Set(nodes.slice(0, 3)).size]).toEqual([4, 3]);
  }),
);

test('a node that three jobs blame is set aside, until it is brought online', () =>
  Site.with([2, 2, 2], async (site) => {
    const blame = () => site.run(lacksSolver(['N1'], 50), { steps: 30 });
    await blame();
    await site.run(() => finishesIn(50), { steps: 6 });
    await blame();
    await blame();
    await site.restart();
    expect(await site.node('N1')).toMatchObject({ health: 'OK' });
    await blame();
    await site.restart();
    expect(await site.node('N1')).toMatchObject({
      health: 'Error',
      isSetAside: true,
      healthMessage: expect.stringContaining('jobs 3, 4 and 5 kept failing here'),
    });
    expect(await blame()).toMatchObject({ state: 'Finished' });
    await site.rig.api('nodes.bringOnline', { names: ['N1'] });
    expect(await site.node('N1')).toMatchObject({ state: 'Online', health: 'OK' });
  }));

test('one user cannot set a node aside for others, and jobs that need one special node count for nothing', () =>
  Site.with([2, 2, 2], async (site) => {
    for (let count = 0; count < 3; count++) await site.run(lacksSolver(['N1', 'N2'], 50), { steps: 30 });
    for (const name of ['N1', 'N2']) expect(await site.node(name)).toMatchObject({ health: 'OK' });

    await site.rig.api('users.add', {
      name: 'second',
      password: 'a long password',
      role: 'Administrator',
      runAs: os.userInfo().username,
    });
    for (let count = 0; count < 4; count++) await site.run(lacksSolver(['N1'], 50), { steps: 30 });
    expect(await site.node('N1')).toMatchObject({ health: 'Warning', isSetAside: false });
    const { head } = site.rig;
    await site.run(lacksSolver(['N1'], 50), { steps: 30, api: head.apiFor(head.cluster.users.find('second')) });
    expect(await site.node('N1')).toMatchObject({ health: 'Error', isSetAside: true });
  }));

test('a health program that cannot be ended sets its node aside, and is not started again meanwhile', () =>
  Site.with([1], async (site) => {
    Object.assign(site, { behave: () => finishesIn(1e9), jobId: 0 });
    await site.rig.api('cluster.setParameters', { NodeHealthProgram: 'df', NodeHealthInterval: 1 });
    await site.settle();
    vi.advanceTimersByTime(66_000);
    await site.settle();
    expect((await site.node('N0')).healthMessage).toContain('has not ended after 60 seconds');
    expect(site.runs).toHaveLength(1);
    const [{ node }] = site.rig.wires;
    node.end(...node.running.keys(), 0);
    await site.settle();
    expect(await site.node('N0')).toMatchObject({ health: 'OK' });
  }));

test('two bad nodes are both found, also among steps that fail anywhere', () =>
  Site.with([2, 2, 2, 2], async (site) => {
    const job = await site.run((node, step) => (step % 20 === 0 ? fails : lacksSolver(['N0', 'N3'], 500)(node)));
    expect(job.error).toContain('kept failing on N0 and N3 and');
    expect(job.failed).toBeLessThanOrEqual(10 + 4);
  }));

test('a job of many basic tasks is kept off a bad node as a sweep is', () =>
  Site.with([4, 4, 4], async (site) => {
    const tasks = Array.from({ length: 60 }, () => ({ commandLine: 'solver' }));
    site.behave = lacksSolver(['N0'], 3000);
    ({ jobId: site.jobId } = await site.rig.api('jobs.create', { tasks, submit: true }));
    await site.settle();
    expect(await site.runToEnd()).toMatchObject({ failed: 2, error: expect.stringContaining('failing on N0') });
  }));
