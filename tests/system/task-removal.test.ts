import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';

test('a failed task is removed, the later ones move up with their results, and that outlasts the head', async () => {
  const cluster = await aCluster();
  const sweep = { commandLine: 'exit *', sweep: { start: 0, end: 2, step: 1 } };
  const jobId = await cluster.submit([sweep, { commandLine: 'echo kept' }]);
  await cluster.ended(jobId);
  await expect(cluster.api('tasks.remove', { jobId, tasks: [1] })).rejects.toThrow('only while its job is Configuring');

  await cluster.api('jobs.configure', { jobId });
  await expect(cluster.api('tasks.remove', { jobId, tasks: [1, 3] })).rejects.toThrow('has no task 3');
  await cluster.api('tasks.remove', { jobId, tasks: [1, 1] });
  expect(await cluster.api('jobs.get', { jobId })).toMatchObject({ taskCount: 1, finished: 1, queued: 0 });
  await cluster.api('jobs.addTasks', { jobId, tasks: [{ commandLine: 'echo new' }] });
  await cluster.kill('head');
  await cluster.start();

  await cluster.api('jobs.submit', { jobId });
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Finished', taskCount: 2, finished: 2 });
  expect((await cluster.api('tasks.get', { jobId, task: 1 })).attempts).toHaveLength(1);
  expect(await Promise.all([1, 2].map((task) => cluster.output({ jobId, task })))).toEqual(['kept\n', 'new\n']);
});
