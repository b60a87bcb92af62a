/** Works out every report the slow way, from raw rows, sharing no arithmetic with the head. */
import { DateTime } from 'luxon';
import type { Figures } from '../../core/contract/api/reports.ts';
import type { ReportName } from '../../core/model/reports.ts';

type Names = Record<'User' | 'Project' | 'Service' | 'Template' | 'Pool', string>;

export interface RawJob extends Names {
  state: string;
  submit: number | null;
  start: number;
  end: number;
  coreMs: number;
  cpuMs: number;
  memoryKb: number;
}

export interface RawAllocation extends Names {
  node: string;
  core: number;
  start: number;
  end: number;
}

export interface RawHistory {
  zone: string;
  now: number;
  jobs: RawJob[];
  allocations: RawAllocation[];
  events: { node: string; time: number; event: string }[];
  /** What the cluster was from each time on. */
  states: {
    time: number;
    cores: Record<string, number>;
    rates: Record<string, number>;
    guaranteed: Record<string, number>;
  }[];
}

/** Days, and optionally the only nodes or the only name to count. */
export interface Slice {
  from: string;
  to: string;
  nodes?: string[];
  name?: [keyof Names, string];
}

const hour = 3_600_000;

function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

function ratio(part: number, whole: number, scale: number): number | null {
  return whole === 0 ? null : (scale * part) / whole;
}

function percentile(values: number[], percent: number): number | null {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((percent * values.length) / 100) - 1];
  return value === undefined ? null : value / 1000;
}

/** Stretches of the slice in which nothing changes, not even the day. */
function stretches(raw: RawHistory, start: number, end: number): { at: number; ms: number; dayEnd: number }[] {
  const midnights: number[] = [];
  for (let time = start; time < end; midnights.push(time))
    time = DateTime.fromMillis(time, { zone: raw.zone }).endOf('day').toMillis() + 1;
  const changes = [
    ...raw.allocations.flatMap((row) => [row.start, row.end]),
    ...[...raw.events, ...raw.states].map(({ time }) => time),
  ];
  const cuts = [...new Set([start, end, ...midnights, ...changes])]
    .filter((time) => start <= time && time <= end)
    .sort((a, b) => a - b);
  return cuts
    .slice(1)
    .map((to, index) => ({ at: cuts[index]!, ms: to - cuts[index]!, dayEnd: midnights.find((time) => time >= to)! }));
}

export function naiveFigures(raw: RawHistory, { from, to, nodes, name }: Slice): Record<ReportName, Figures> {
  const start = DateTime.fromISO(from, { zone: raw.zone }).toMillis();
  const end = DateTime.fromISO(to, { zone: raw.zone }).endOf('day').toMillis() + 1;
  const named = (row: Names): boolean => !name || row[name[0]].toLowerCase() === name[1].toLowerCase();
  const stateAt = (time: number): RawHistory['states'][number] | undefined =>
    raw.states.findLast((state) => state.time <= time);
  const since = Math.max(start, raw.events[0]?.time ?? start);
  const elapsed = Math.max(Math.min(end, raw.now) - since, 0);

  let [used, available, total, charge, guaranteed] = [0, 0, 0, 0, 0];
  for (const { at, ms, dayEnd } of stretches(raw, since, since + elapsed)) {
    const state = stateAt(at);
    guaranteed +=
      ms * sum(Object.entries(state?.guaranteed ?? {}), ([pool, cores]) => (!name || name[1] === pool ? cores : 0));
    for (const node of nodes ?? new Set(raw.events.map((event) => event.node))) {
      const is = (yes: string, no: string): boolean =>
        raw.events.findLast((row) => row.node === node && row.time <= at && [yes, no].includes(row.event))?.event ===
        yes;
      const held = raw.allocations.filter((row) => row.node === node && row.start <= at && at < row.end && named(row));
      const own = Array.from({ length: is('Added', 'Removed') ? (state?.cores[node] ?? 0) : 0 }, (_, core) => core);
      const withHeld = (cores: number[]): number => new Set([...cores, ...held.map(({ core }) => core)]).size;
      used += held.length * ms;
      available += withHeld(is('Online', 'Offline') && is('Reachable', 'UnReachable') ? own : []) * ms;
      total += withHeld(own) * ms;
      charge +=
        (held.length *
          ms *
          (raw.states.findLast(({ time, rates }) => time < dayEnd && node in rates)?.rates[node] ?? 0)) /
        hour;
    }
  }

  const jobs = raw.jobs.filter((job) => start <= job.end && job.end < end && named(job));
  const [coreHours, cpuHours] = [sum(jobs, (job) => job.coreMs) / hour, sum(jobs, (job) => job.cpuMs) / hour];
  const count = (state: string): number => jobs.filter((job) => job.state === state).length;
  const submitted = jobs.filter((job) => job.submit !== null);
  const [waits, turnarounds] = [
    submitted.map((job) => job.start - job.submit!),
    submitted.map((job) => job.end - job.submit!),
  ];
  return {
    utilization: { utilization: ratio(used, available, 100), usedHours: used / hour, availableHours: available / hour },
    availability: {
      availability: ratio(available, total, 100),
      availableHours: available / hour,
      totalHours: total / hour,
    },
    usage: { coreHours, cpuHours, memoryGb: sum(jobs, (job) => job.memoryKb) / 1024 ** 2, jobs: jobs.length },
    throughput: {
      finished: count('Finished'),
      failed: count('Failed'),
      canceled: count('Canceled'),
      jobs: jobs.length,
    },
    turnaround: {
      meanWait: ratio(sum(waits, Number), submitted.length, 0.001),
      meanRun: ratio(
        sum(submitted, (job) => job.end - job.start),
        submitted.length,
        0.001,
      ),
      medianTurnaround: percentile(turnarounds, 50),
      p95Turnaround: percentile(turnarounds, 95),
      medianWait: percentile(waits, 50),
      p95Wait: percentile(waits, 95),
      jobs: submitted.length,
    },
    pools: {
      allocatedCores: ratio(used, elapsed, 1),
      guaranteedCores: ratio(guaranteed, elapsed, 1),
      coreHours: used / hour,
    },
    chargeback: { charge, coreHours: used / hour },
    efficiency: {
      efficiency: ratio(Math.min(cpuHours, coreHours), coreHours, 100),
      coreHours,
      cpuHours,
      idleHours: Math.max(coreHours - cpuHours, 0),
    },
  };
}
