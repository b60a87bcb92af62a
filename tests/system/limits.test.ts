import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { nodePath } from '../../core/contract/node-protocol.ts';
import { readCard } from '../../core/host/service-card.ts';
import { limits } from '../../core/model/limits.ts';
import { aCluster } from '../support/fixtures.ts';
import { upTo } from '../support/tasks.ts';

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

test('endless files and input, and oversized requests and frames, are refused and harm nothing', async () => {
  const cluster = await aCluster();
  const refusals = {
    'job submit /jobfile:/dev/zero': 'over the limit of 64 MB',
    'yes | drover user add user1 --role User --run-as nobody --password-stdin': 'over the limit of 64 KB',
  };
  for (const [command, words] of Object.entries(refusals))
    expect((await cluster.shell(command)).stderr).toContain(words);

  const settings = { name: 'x'.repeat(limits.requestBytes) };
  await expect(cluster.api('jobs.create', { settings })).rejects.toThrow('larger than 64 MB');

  const headers = { authorization: `Bearer ${readCard(cluster.folder, 'head').token}` };
  const node = new WebSocket(`ws+unix:${cluster.folder.file('head.sock')}:${nodePath}`, { headers });
  await once(node, 'open');
  const closed = new Promise((resolve) => node.on('error', () => {}).on('close', resolve));
  node.send(Buffer.alloc(limits.requestBytes + 1));
  await closed;
  expect((await cluster.ended(await cluster.submit([{ commandLine: 'true' }]))).state).toBe('Finished');
});
