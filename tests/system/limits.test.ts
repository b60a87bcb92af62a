import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { nodePath } from '../../core/contract/node-protocol.ts';
import { readPidFile } from '../../core/host/services/pid-file.ts';
import { limits } from '../../core/model/limits.ts';
import { aCluster } from '../support/fixtures.ts';
import { untilJob, upTo } from '../support/tasks.ts';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const names = (count, value) => Object.fromEntries(many(count, (index) => [`N${index}`, value]));

test('a job just within a limit is taken, and one just past it is refused with the limit', async () => {
  const cluster = await aCluster();
  const jobs = {
    commandLineLength: (size) => ({ tasks: [{ commandLine: 'x'.repeat(size) }] }),
    pathLength: (size) => ({ tasks: [{ commandLine: 'x', stdout: 'x'.repeat(size) }] }),
    subtasksPerTask: (size) => ({ tasks: [{ commandLine: 'x', type: 'ParametricSweep', sweep: upTo(size) }] }),
    variablesPerSet: (size) => ({ settings: { environment: names(size, 'x') } }),
    variableLength: (size) => ({ settings: { environment: names(1, 'x'.repeat(size)) } }),
  };
  for (const [name, jobOf] of Object.entries(jobs)) {
    await cluster.api('jobs.create', jobOf(limits[name]));
    await expect(cluster.api('jobs.create', jobOf(limits[name] + 1))).rejects.toThrow(
      limits[name].toLocaleString('en'),
    );
  }
  await expect(cluster.api('jobs.create', { tasks: many(limits.tasksPerJob + 1, () => ({})) })).rejects.toThrow(
    /200,?000/,
  );
  expect((await cluster.api('jobs.list', {})).total).toBe(Object.keys(jobs).length);
});

test('a set of variables cannot be built up past its limits', async () => {
  const cluster = await aCluster();
  const full = names(limits.variablesPerSet, 'x');
  const { jobId } = await cluster.api('jobs.create', { settings: { environment: full } });
  await cluster.api('cluster.setEnvironment', full);
  const changes = [
    (environment) => cluster.api('jobs.modify', { jobId, settings: { environment } }),
    (environment) => cluster.api('cluster.setEnvironment', environment),
  ];
  for (const change of changes) {
    await expect(change({ MORE: 'x' })).rejects.toThrow('at most 1,000 names');
    await change({ MORE: 'x', N0: '' });
    await expect(change(names(40, 'x'.repeat(30_000)))).rejects.toThrow('at most 1,000,000 characters');
  }
});

test('a wide job with the largest variables reaches its node', async () => {
  const cluster = await aCluster({ cores: 128 });
  const environment = names(32, 'x'.repeat(30_000));
  const jobId = await cluster.submit(
    many(128, () => ({ commandLine: 'true' })),
    { environment },
  );
  await untilJob(cluster, jobId, { state: 'Finished' });
});

test('endless files and input, and oversized requests and frames, are refused and harm nothing', async () => {
  const cluster = await aCluster();
  const refusals = {
    'job submit /jobfile:/dev/zero': 'over the limit of 64 MB',
    'drover directory test --ca-file /dev/zero': 'over the limit of 256 KB',
    'job submit /script:/dev/zero': 'over the limit of 256 KB',
    'yes | drover user add user1 --role User --run-as nobody --password-stdin': 'over the limit of 64 KB',
    'yes | drover --words-from-stdin': 'at most 64 MB',
    'drover start --listen 127.0.0.1:0 --certificate /dev/zero --key /dev/zero': 'at most 1 MB',
  };
  for (const [command, words] of Object.entries(refusals))
    expect((await cluster.shell(command)).stderr).toContain(words);

  const settings = { name: 'x'.repeat(limits.requestBytes) };
  await expect(cluster.api('jobs.create', { settings })).rejects.toThrow('larger than 64 MB');

  const tasks = Array(limits.requestValues).fill({});
  await expect(cluster.api('jobs.create', { tasks })).rejects.toThrow('more than 5,000,000 values');

  const headers = { authorization: `Bearer ${readPidFile(cluster.folder, 'head').token}` };
  const node = new WebSocket(`ws+unix:${cluster.folder.file('head.sock')}:${nodePath}`, { headers });
  await once(node, 'open');
  const closed = new Promise((resolve) => node.on('error', () => {}).on('close', resolve));
  node.send(Buffer.alloc(limits.requestBytes + 1));
  await closed;
  expect((await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).state).toBe('Finished');
});
