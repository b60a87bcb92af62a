import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { doneVariable } from '../../model/variables/built-in.ts';
import { PreparedLaunch } from './launch/prepared-launch.ts';
import { ManagerLink } from './manager-link.ts';
import { neverRan } from './platform.ts';
import { Outbox } from './reports/outbox.ts';
import { PageStore } from './reports/page-store.ts';
import { Runner } from './runner.ts';
import { Workers } from './workers/workers.ts';

/** A runner with one attempt. The test plays the manager, and the attempt's process through `observer`. */
async function aRunnerWith(launch) {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const started = Promise.withResolvers();
  const start = (command, observer) => {
    started.resolve({ observer, marker: command.environment.get(doneVariable) });
    return {
      stop: () => true,
      write: () => true,
      measureMemoryKb: () => 0,
      hasUnreadInput: () => false,
      isComputing: () => false,
      waitsForInput: () => false,
      usage: () => neverRan,
      closeInput() {},
      close() {},
    };
  };
  const spawner = { isPrepared: () => true, start: (command, _, observer) => start(command, observer) };
  const prepare = (each) => new PreparedLaunch(each, { home: '/', variables: {} }, {}, spawner);
  const outbox = new Outbox(new PageStore(-1));
  const runner = new Runner(outbox, {}, new Workers(start), {}, prepare);

  const sent = [];
  const socket = Object.assign(new PassThrough(), { write: (line) => sent.push(JSON.parse(line)) });
  const link = new ManagerLink(socket, runner, outbox, {}, () => {});
  const order = (each) => socket.emit('data', Buffer.from(`${JSON.stringify([each])}\n`));
  const paths = { workDirectory: '', stdin: '', stdout: '', stderr: '' };
  const limits = { runTimeSeconds: null, graceMs: 60_000, outputLimitBytes: 0, lease: null, lane: null };
  order({
    type: 'run',
    launch: { commandLine: 'solve', environment: { CCP_JOBID: '1' }, ...paths, ...limits, ...launch },
    attempts: [{ id: 1, index: 1, environment: {}, seat: [{ node: 'N', cores: [0], gpus: [] }] }],
  });
  const latest = (type) => sent.findLast((message) => message.type === type);
  return { runner, link, order, latest, ...(await started.promise) };
}

test('a runner is not idle while a worker finishes after a long last step', async () => {
  const { runner, link, order, latest, observer, marker } = await aRunnerWith({ worker: true });
  vi.advanceTimersByTime(120_000);
  observer.output(Buffer.from(`${marker} 0\n`));
  await expect.poll(() => runner.runningCount).toBe(0);
  order({ type: 'stored', ids: [1] });
  order({ type: 'dismissWorkers', number: 1, dismissal: { jobId: 1, cores: [0] } });
  link.reportIfIdle();
  expect(latest('idle')).toBeUndefined();

  observer.exited({ ...neverRan, exitCode: 0 });
  link.reportIfIdle();
  expect(latest('idle')).toBeDefined();
});

test("a task that was killed for memory leaves the runner's samples when it is gone", async () => {
  const { order, latest, observer } = await aRunnerWith({});
  order({ type: 'killForMemory', id: 1, excess: { cause: 'shortage', usedMb: 900, allowedMb: 100 } });
  observer.memorySampled(900 * 1024);
  await nextTurn();
  expect(latest('memorySamples').tasks).toMatchObject([{ usedMb: 900, isBeingKilled: true }]);

  observer.exited({ ...neverRan, exitCode: 137 });
  await nextTurn();
  expect(latest('memorySamples').tasks).toEqual([]);
});
