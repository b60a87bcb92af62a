import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { damageTable } from '../support/damage.ts';
import { aCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { linesOf, taskStates, upTo } from '../support/tasks.ts';
import { aUser } from '../support/users.ts';

const mixed = String.raw`echo * >>runs; case * in 1|2|3) solver;; 4|5) printf '9%%\r\e[31mnö input-*\e[0m\n\n'; exit 2;; 6) kill -9 $$;; esac`;

test('failed sub-tasks are grouped, and one group is fixed and run again', async () => {
  const cluster = await aCluster();
  const jobId = await cluster.submit([{ commandLine: mixed, sweep: upTo(7) }, { commandLine: 'echo other; exit 2' }]);
  const [node] = (await cluster.ended(jobId)).allocatedNodes;
  const lines = [
    `3 failed with exit code 127 on ${node}: solver: command not found [first task 1.1.1]`,
    `2 failed with exit code 2 on ${node}, such as: nö input-4 [first task 1.1.4]`,
    expect.stringMatching(/^1 failed .*SIGKILL.* \[task 1\.1\.6\]$/),
    `1 failed with exit code 2 on ${node}: other [task 1.2]`,
  ];
  const { stdout, stderr } = await cluster.shell('job wait 1');
  expect([stdout, ...stderr.split('\n').slice(0, 4)]).toEqual(['', ...lines]);
  const view = (await printed(cluster, 'job view 1')).trimEnd().split('\n');
  expect(view.filter((line) => line.split(': ').length > 2)).toEqual([]);
  expect(view.at(-4)).toMatch(/^Failure +: 3 failed with exit code 127 on \S+ - solver - command not found/);
  expect(await printed(cluster, 'job listtasks 1 /expand /format:table')).toMatch(
    new RegExp(`^1.1.1 .* 127 +${node}$`, 'm'),
  );

  // Somebody who may not read the output learns nothing of it, not even from how the groups split.
  const { groups } = await (await aUser(cluster))('failures.list', { jobId });
  expect(groups.map(({ count, lastLine, linesDiffer }) => [count, lastLine, linesDiffer])).toEqual([
    [3, '', false],
    [3, '', false],
    [1, '', false],
  ]);

  expect(await complaint(cluster, "task requeue 1.1.7 /alike 'echo never'")).toContain('not Failed');
  expect((await cluster.api('jobs.definition', { jobId })).tasks[0].commandLine).toBe(mixed);
  await printed(cluster, "rm runs; task requeue 1.1.2 /alike 'echo fixed-* >>runs'");
  expect(await cluster.ended(jobId)).toMatchObject({ state: 'Failed', failed: 4, requeueCount: 1 });
  expect(linesOf(cluster, 'runs').toSorted()).toEqual(['fixed-1', 'fixed-2', 'fixed-3']);
  expect((await cluster.api('failures.list', { jobId })).groups.map(({ count }) => count)).toEqual([2, 1, 1]);
});

test('a script that is not found suggests a working directory, and small groups are summed up', async () => {
  const cluster = await aCluster();
  await printed(cluster, 'mkdir case; job new; job add 1 ./run.sh a; job add 1 ./run.sh b; job submit /id:1');
  writeFileSync(path.join(cluster.scratch, 'case', 'run.sh'), 'true', { mode: 0o755 });
  expect((await cluster.shell('job wait 1')).stderr).toMatch(/^2 failed with exit code 127.*\n.*\/workdir:\.\n/);
  expect(await complaint(cluster, 'task requeue 1.1 /alike true')).toContain('different commands');
  const stale = { jobId: 1, task: 1, settings: { commandLine: 'true' }, ifUnchanged: { commandLine: 'older' } };
  await expect(cluster.api('tasks.modifyAndRequeue', stale)).rejects.toThrow('changed after you began to edit');
  await printed(cluster, 'cd case; task requeue 1.1 /alike /workdir:.; job wait 1');
  expect(await taskStates(cluster, 1)).toEqual(['Finished', 'Finished']);

  await cluster.submit([{ commandLine: 'exit *', sweep: upTo(12) }, { commandLine: './missing.sh' }]);
  const { stderr: said } = await cluster.shell('job wait 2');
  expect(said).toContain('3 more failed in other ways.');
  expect(said).not.toContain('/workdir');
});

test('with output.db damaged, failures are grouped without their output', async () => {
  const cluster = await aCluster();
  await cluster.ended(await cluster.submit([{ commandLine: 'echo broken; exit 4' }]));
  await printed(cluster, 'drover stop');
  damageTable(cluster.folder.file('output.db'), 'chunks');
  await cluster.start();
  expect((await cluster.api('failures.list', { jobId: 1 })).groups).toMatchObject([{ exitCode: 4, lastLine: '' }]);
});
