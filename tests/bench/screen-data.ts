import { setTimeout as sleep } from 'node:timers/promises';
import type { JobDefinition } from '../../core/contract/api/jobs.ts';
import type { TestCluster } from '../support/cluster.ts';
import { fillStore } from '../support/large-store.ts';
import { writeYearOfJobs } from '../support/year-of-jobs.ts';
import type { Fleet } from './fleet.ts';

export const small = {
  jobs: 200,
  queued: 5,
  subtasks: 100,
  tasks: 10,
  failing: 10,
  nodes: 4,
  outputLines: 500,
  policies: 2,
};
export const large = {
  jobs: 500_000,
  queued: 10_000,
  subtasks: 1_000_000,
  tasks: 20_000,
  failing: 5000,
  nodes: 2000,
  outputLines: 1_000_000,
  policies: 100,
};
export type Size = typeof small;

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

async function configure({ api }: TestCluster, { policies }: Size, nodes: string[]): Promise<void> {
  for (const n of upTo(policies)) {
    await api('groups.create', { name: `Rack${n}`, nodes: nodes.filter((_, index) => index % policies === n - 1) });
    await api('tokens.create', { name: `scraper${n}`, scope: 'Metrics' });
    await api('pools.create', { name: `Team${n}`, weight: n });
    await api('templates.create', { name: `Queue${n}`, items: { Pool: { default: `Team${n}` } } });
    await api('nodeTemplates.create', { name: `Image${n}`, steps: [{ type: 'command', commandLine: `setup ${n}` }] });
  }
  await api('cluster.setEnvironment', Object.fromEntries(upTo(policies).map((n) => [`APP${n}_HOME`, `/opt/app${n}`])));
}

/** Gives a cluster that has never run a past and a present. The tour knows its jobs by their names. */
export async function liveIn(cluster: TestCluster, fleet: Fleet, size: Size): Promise<void> {
  const { api } = cluster;
  writeYearOfJobs(cluster.folder, size.jobs);
  await cluster.start({ name: 'HEAD', cores: 1 });
  await api('reports.read', { report: 'throughput', range: 'Week' });
  await fillStore(cluster, size);
  await cluster.ended(
    await cluster.submit([{ commandLine: `seq -f 'step %.0f: the residual is small' ${size.outputLines}` }], {
      name: 'Long output',
    }),
  );
  const failing = {
    commandLine: 'echo "case *: no such file" >&2; exit $((* % 3))',
    sweep: { start: 1, end: size.failing, step: 1 },
  };
  await cluster.ended(await cluster.submit([failing], { name: 'Failed sweep' }));

  await fleet.join(cluster, size.nodes, 32);
  await api('nodes.takeOffline', { names: ['HEAD'] });
  const nodes = (await api('nodes.list', { limit: size.nodes + 1 })).rows.flatMap(({ name, isHead }) =>
    isHead ? [] : name,
  );
  await configure(cluster, size, nodes);
  fleet.taskMs = () => 200 * Math.random();
  const tasks: JobDefinition['tasks'] = upTo(size.tasks).map((n) => ({ name: `Part ${n}`, commandLine: `mesh ${n}` }));
  await cluster.ended(await cluster.submit(tasks, { name: 'Many tasks' }));
  await cluster.ended((await api('clusrun.start', { nodes, command: { commandLine: 'uptime' } })).jobId);
  const { runId } = await api('diagnostics.start', { test: 'jobsubmission', nodes });
  while ((await api('diagnostics.get', { runId })).state === 'Running') await sleep(100);

  fleet.taskMs = () => Infinity;
  const sweep = { start: 1, end: 16 * size.nodes, step: 1 };
  await cluster.submit([{ commandLine: 'render *', sweep }], { name: 'Running sweep' });
  const tooWide = { unit: 'Node', min: size.nodes, max: size.nodes } as const;
  const queue = (n: number): Promise<number> =>
    cluster.submit([{ commandLine: `solve ${n}`, size: tooWide }], { name: `Waiting ${n}`, size: tooWide });
  await Promise.all(
    upTo(5).map(async () => {
      for (const n of upTo(size.queued / 5)) await queue(n);
    }),
  );
}
