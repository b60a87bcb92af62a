/** BENCH_JOBS sets how many jobs the year has. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf } from '../../core/contract/api.ts';
import { localDay } from '../../core/formats/moments.ts';
import { addDays } from '../../core/model/days.ts';
import { groupings, kindOf, reportNames } from '../../core/model/reports.ts';
import { TestCluster } from '../support/cluster.ts';
import { query } from '../support/history.ts';
import { basic, openWebServices } from '../support/web-services.ts';
import { writeYearOfJobs, yearShape } from '../support/year-of-jobs.ts';
import { atMost, interleaved, rate, timeMs, timesAsFast, type Finding } from './measure.ts';
import { sweepMs } from './sweeps.ts';
import { Pulse } from './wide/pulse.ts';

const jobs = Number(process.env['BENCH_JOBS'] ?? 5_000_000);
const sweepLength = 10_000;

type Question = InputOf<'reports.read'>;

/** Every report, in every grouping, over the year that ends today. */
function questions(): Question[] {
  const to = localDay(Date.now());
  const year = { range: 'Custom', from: addDays(to, -364), to } as const;
  const variants = {
    jobs: groupings.map((groupBy) => ({ groupBy })),
    nodes: [{}, { only: 'ComputeNodes' }],
    pools: [{}],
  };
  return reportNames.flatMap((report) =>
    variants[kindOf(report).subject].map((variant) => ({ report, ...year, ...variant })),
  );
}

/** Does something again and again, `everyMs` apart, for as long as the work takes. */
async function meanwhile<Result>(work: Promise<Result>, everyMs: number, act: () => Promise<unknown>): Promise<Result> {
  const done = work.then(() => true);
  do await act();
  while (!(await Promise.race([done, sleep(everyMs)])));
  return work;
}

async function catchUp(cluster: TestCluster): Promise<Finding[]> {
  const delays: number[] = [];
  const change = async (): Promise<number> =>
    delays.push(await timeMs(() => cluster.api('cluster.setEnvironment', {})));
  const count = async (): Promise<void> => {
    const { total } = await cluster.api('reports.read', { ...questions()[0], report: 'throughput' });
    if (total['jobs'] !== jobs) throw new Error(`The totals hold ${total['jobs']} of ${jobs} jobs.`);
  };
  const cleanUp = async (): Promise<void> => {
    await cluster.api('cluster.setParameters', { AllocationHistoryTtl: 5 });
    const old =
      "SELECT 1 FROM (SELECT * FROM AllocationHistoryView LIMIT 1) WHERE EndTime < datetime('now', '-6 days')";
    while (query(cluster, old).length > 0) await sleep(100);
  };
  const countMs = await meanwhile(timeMs(count), 50, change);
  const cleanUpMs = await meanwhile(timeMs(cleanUp), 50, change);
  const delay = delays.toSorted((a, b) => a - b)[Math.floor(delays.length * 0.99)] ?? NaN;
  return [
    {
      what: `Counting ${jobs.toLocaleString('en-US')} jobs of ${yearShape.users} users on ${yearShape.nodes} nodes`,
      figure: rate(jobs, countMs),
    },
    { what: 'Deleting their allocation rows', figure: `${(cleanUpMs / 1000).toFixed(1)} s more` },
    { what: 'Wait of another change meanwhile, 99th percentile', figure: `${Math.round(delay)} ms` },
  ];
}

/**
 * How long the work takes, and the longest that another caller waits for the head meanwhile. That caller has a thread of
 * its own, since this one is busy with what it downloads.
 */
async function timeAndWait(cluster: TestCluster, work: () => Promise<unknown>): Promise<string> {
  const pulse = new Pulse(cluster.folder);
  try {
    await pulse.longestWaitMs();
    const ms = await timeMs(work);
    return `${(ms / 1000).toFixed(1)} s; others wait up to ${Math.round(await pulse.longestWaitMs())} ms`;
  } finally {
    await pulse.stop();
  }
}

async function exportAndReprice(cluster: TestCluster): Promise<Finding[]> {
  const { send } = await openWebServices(cluster, { finance: 'Reporter' });
  const from = addDays(localDay(Date.now()), -364);
  // The client holds the whole text, so it asks for about 200,000 jobs.
  const to = addDays(from, Math.min(Math.ceil((364 * 200_000) / jobs), 364));
  let rows = 0;
  const download = await timeAndWait(cluster, async () => {
    const { status, text } = await send(
      'GET',
      `/csv/views/JobHistoryView?from=${from}&to=${to}`,
      undefined,
      basic('finance'),
    );
    if (status !== 200) throw new Error(text);
    rows = text.split('\r\n').length - 2;
  });
  await cluster.api('groups.create', { name: 'Rack0' });
  const reprice = (): Promise<unknown> =>
    cluster.api('reports.editRates', { changes: { Rack0: 1 }, from, reprice: true });
  return [
    { what: `${rows.toLocaleString('en-US')} rows of JobHistoryView as CSV`, figure: download },
    { what: 'Repricing the year on a fifth of the nodes', figure: await timeAndWait(cluster, reprice) },
  ];
}

export async function yearOfReports(): Promise<Finding[]> {
  const cluster = new TestCluster();
  try {
    writeYearOfJobs(cluster.folder, jobs);
    await cluster.start({ name: 'HEAD', cores: 2 });
    const caughtUp = await catchUp(cluster);

    const timed = [];
    for (const question of questions())
      timed.push({
        question,
        ...(await interleaved({ ms: () => timeMs(() => cluster.api('reports.read', question)) })),
      });
    const { question, ms } = timed.reduce((slowest, each) => (each.ms > slowest.ms ? each : slowest));

    const sweep = (): Promise<number> => sweepMs(cluster, '/bin/true', sweepLength);
    const sweeps = await interleaved({
      alone: sweep,
      reported: () => meanwhile(sweep(), 2000, () => cluster.api('reports.read', question)),
    });
    return [
      ...caughtUp,
      atMost(`The slowest of ${timed.length} reports over the year (${question.report})`, ms, 'ms', 200),
      timesAsFast(
        `A sweep under that report every 2 s, against none (${rate(sweepLength, sweeps.alone)})`,
        sweeps.alone / sweeps.reported,
        0.9,
      ),
      ...(await exportAndReprice(cluster)),
    ];
  } finally {
    await cluster.remove();
  }
}
