import { limits } from '../../../model/limits.ts';
import type { Demand, JobRequest } from '../../../scheduler/types.ts';
import type { Job } from './job.ts';

/** How many more units the job's tasks may take before they pass its maximum. */
export function headroom(job: Job): number {
  return (job.settings.size.max ?? limits.unitsPerJob) - job.allocation.busyUnits;
}

/** The units that the job's prep task uses. Its other tasks get them as soon as that ends. */
function unitsInPrep({ backlog: { prep }, allocation }: Job): number {
  if (!prep || prep.counts.running === 0) return 0;
  let total = 0;
  for (const { phase, units, free } of allocation.nodes.values())
    if (phase === 'preparing') total += units.size - free.length;
  return total;
}

/** An exclusive task leaves units beside it that the job's other tasks cannot use, so only another node helps. */
export function needsAnotherNode({ allocation, backlog: { next }, settings }: Job): boolean {
  if (!settings.exclusive || allocation.units === 0 || !next || next.settings.requiredNodes.length > 0) return false;
  const all = [...allocation.nodes.values()];
  const shared = all.filter(({ attempts }) => ![...attempts].some(({ subtask }) => subtask.task.settings.exclusive));
  const usable = shared.filter(({ isIdle, phase }) => !next.settings.exclusive || isIdle || phase !== 'ready');
  const room = usable.reduce((sum, { phase, free, units }) => sum + (phase === 'ready' ? free.length : units.size), 0);
  return (next.settings.exclusive || shared.length < all.length) && room < next.minUnits;
}

/** The units that the job's ready tasks need together, at their minimum. */
export function readyUnits({ backlog, allocation, counts }: Job): number {
  return Math.min(backlog.wantedUnits + allocation.readyAheadCount, counts.queued * (backlog.next?.minUnits ?? 1));
}

/** The units that the job could use now, counting those that it holds. */
export function demandOf(job: Job, { requiredNodes }: JobRequest): Demand {
  if (job.ending) return { min: 0, max: 0 };
  const { backlog, allocation } = job;
  const min = Math.max(job.settings.size.min ?? 1, backlog.largestMinimum, requiredNodes.length);
  const inPrep = unitsInPrep(job);
  const room = headroom(job) + inPrep;
  const nextFits = room >= (backlog.next?.minUnits ?? 1);
  const waiting = nextFits ? Math.min(room, backlog.wantedUnits + allocation.readyAheadCount) : 0;
  const onOneMoreNode = nextFits && needsAnotherNode(job) ? allocation.units + 1 : 0;
  const max = Math.max(min, allocation.busyUnits - inPrep + waiting, onOneMoreNode);
  const cap = job.isHeldFrom('growth') ? allocation.units : Infinity;
  const hasBacklog = readyUnits(job) > allocation.units;
  return { min: Math.min(min, cap), max: Math.min(max, cap), hasBacklog };
}
