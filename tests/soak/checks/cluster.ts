import { servicePid } from '../../../core/host/services/start-stop.ts';
import { kindOf, reportNames } from '../../../core/model/reports.ts';
import { faultyAllocations, query } from '../../support/history.ts';
import { coresEach, machineNames } from '../machine.ts';
import type { Site } from '../site.ts';
import { crashesOf } from './logs.ts';

const hourMs = 3_600_000;

function figureOf({ head }: Site, sql: string): number {
  return Object.values(query<Record<string, number>>(head.services, sql)[0]!)[0]!;
}

async function* faultsOfServices(site: Site): AsyncGenerator<string> {
  for (const { name, services } of site.machines) {
    if ((await servicePid(services.folder, 'manager')) === null) yield `The manager of ${name} had ended by itself.`;
    yield* crashesOf(name, services);
  }
  const [verdict] = query<{ integrity_check: string }>(site.head.services, 'PRAGMA integrity_check');
  if (verdict?.integrity_check !== 'ok') yield `The database is damaged: ${verdict?.integrity_check}.`;
}

async function* faultsOfNodes(site: Site): AsyncGenerator<string> {
  const { rows } = await site.api('nodes.list', {});
  if (rows.length !== machineNames.length) yield `The cluster lists ${rows.length} nodes.`;
  for (const { name, state, cores, coresInUse } of rows) {
    if (state !== 'Online' || cores !== coresEach || coresInUse !== 0)
      yield `${name} is ${state}, with ${coresInUse} of ${cores} cores in use.`;
    const recorded = figureOf(site, `SELECT total(NumberofCore) FROM NodeView WHERE NodeName = '${name}'`);
    if (recorded !== coresEach) yield `${name} is recorded with ${recorded} cores.`;
  }
}

async function* faultsOfReports(site: Site, realMs: number): AsyncGenerator<string> {
  const jobs = site.jobs.size;
  for (const row of faultyAllocations(site.head.services))
    yield `An allocation is open or overlaps: ${JSON.stringify(row)}.`;
  const made = figureOf(site, "SELECT count(*) FROM jobs WHERE name != 'bulk'");
  if (made !== jobs) yield `${jobs} jobs were acknowledged, and ${made} were made.`;
  const heldMs = figureOf(site, 'SELECT total(end_time - start_time) FROM allocations WHERE core_id > 0');
  if (heldMs > realMs * coresEach * machineNames.length) yield `Jobs held ${heldMs} core-ms, more than there were.`;

  // A job is counted again for each requeue.
  const ends = jobs + figureOf(site, 'SELECT total(requeue_count) FROM jobs');
  const [from, to] = [-20, 40].map((days) => new Date(Date.now() + days * 24 * hourMs).toISOString().slice(0, 10));
  for (const report of reportNames) {
    const { total, trend, comparison } = await site.api('reports.read', { report, range: 'Custom', from, to });
    const hours = total['usedHours'] ?? total['coreHours'];
    if (typeof hours === 'number' && Math.round(hours * hourMs) !== heldMs)
      yield `The ${report} report has ${Math.round(hours * hourMs)} core-ms, and the rows have ${heldMs}.`;
    if ((total['jobs'] ?? ends) !== ends) yield `The ${report} report has ${total['jobs']} of ${ends} ends of jobs.`;
    for (const figures of [total, ...[...trend, ...comparison].map((part) => part.figures)]) {
      for (const [key, value] of Object.entries(figures)) {
        const most = kindOf(report).figures[key]?.unit === 'percent' ? 100 : Infinity;
        if (value !== null && (value < 0 || value > most)) yield `The ${report} report gives ${key} as ${value}.`;
      }
    }
  }
}

/** Checks the promises that concern no single task. */
export async function checkCluster(site: Site, realMs: number): Promise<void> {
  for (const faults of [faultsOfReports(site, realMs), faultsOfNodes(site), faultsOfServices(site)])
    for await (const fault of faults) site.broken.push(fault);
}
