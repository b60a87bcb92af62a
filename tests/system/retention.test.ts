import os from 'node:os';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HeadRig } from '../support/head-rig.ts';

const day = 86_400_000;

test('a step of the clock deletes no job, and the time that really passes does', async () => {
  let steppedMs = 0;
  vi.useFakeTimers({ toFake: ['Date'] });
  vi.spyOn(os, 'uptime').mockImplementation(() => (Date.now() - steppedMs) / 1000);
  const rig = new HeadRig([1]);
  onTestFinished(async () => {
    await rig.remove();
    vi.useRealTimers();
  });
  const { jobId } = await rig.api('jobs.create', { tasks: [] });
  await rig.api('jobs.cancel', { jobId });
  const jobsAfter = async (ms) => {
    vi.setSystemTime(Date.now() + ms);
    await rig.crash();
    await rig.commit();
    return rig.rows('SELECT id FROM jobs');
  };

  steppedMs = 400 * day;
  expect(await jobsAfter(steppedMs)).toHaveLength(1);
  expect(await jobsAfter(4 * day)).toHaveLength(1);
  expect(await jobsAfter(2 * day)).toHaveLength(0);
});

test('the clean-up spares a job and lines of input that its own transaction has just put to use', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  vi.spyOn(os, 'uptime').mockImplementation(() => Date.now() / 1000);
  const rig = new HeadRig([]);
  onTestFinished(async () => {
    await rig.remove();
    vi.useRealTimers();
  });
  const { jobId } = await rig.api('jobs.create', { tasks: [{ commandLine: 'true' }] });
  await rig.api('jobs.cancel', { jobId });
  const inputs = crypto.randomUUID();
  await rig.api('inputs.write', { id: inputs, first: 1, lines: ['a'] });
  const { journal } = rig.head.cluster.services;
  const { commands, registry } = rig.head.cluster.jobs;
  const tasks = [{ commandLine: 'echo {}', sweep: { start: 1, end: 1, step: 1, inputs } }];

  vi.setSystemTime(Date.now() + 6 * day);
  const change = journal.change(() => {
    commands.reconfigure(registry.get(jobId), 'somebody');
    commands.create({ name: registry.get(jobId).owner }, { settings: {}, tasks }, false);
  });
  vi.advanceTimersByTime(600_000);
  await change;
  await rig.crash();
  expect.soft(rig.rows('SELECT count(*) AS count FROM tasks')).toEqual([{ count: 2 }]);
  expect(rig.rows('SELECT line FROM input_lines')).toEqual([{ line: 'a' }]);
  expect(await rig.api('jobs.get', { jobId })).toMatchObject({ state: 'Configuring' });
});
