import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { printed } from '../support/shell-checks.ts';
import { cores, gate, untilJob, upTo } from '../support/tasks.ts';

test('node view lists the jobs and tasks that ran on a node, or those of one moment', async () => {
  const cluster = await aCluster();
  await cluster.ended(await cluster.submit([{ commandLine: 'true', sweep: upTo(2) }]));
  await untilJob(cluster, await cluster.submit([{ commandLine: gate('go'), size: cores(3) }]), { running: 1 });
  const ids = (options: string) => printed(cluster, `drover node view head ${options} | awk 'NR > 2 { print $1, $2 }'`);
  expect(await ids('/jobhistory')).toBe('2 3\n1 2\n');
  expect(await ids('/taskhistory /lastrows:2')).toMatch(/^2.1 3\n1.1.\d 1\n$/);
  expect(await ids(`/jobhistory /when:${new Date(Date.now() + 1000).toISOString()}`)).toBe('2 3\n');
});
