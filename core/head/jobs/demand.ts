import { limits } from '../../model/limits.ts';
import type { Demand, JobRequest } from '../../scheduler/types.ts';
import type { Job } from './job.ts';

/** How many more units the job's tasks may take before they pass its maximum. */
export function headroom(job: Job): number {
  return (job.settings.size.max ?? limits.unitsPerJob) - (job.holding?.busyUnits ?? 0);
}

/** The units under the job's prep task, which its other tasks get as soon as that ends. */
function unitsInPrep({ backlog: { prep }, holding }: Job): number {
  if (!prep || !holding || prep.counts.running === 0) return 0;
  let units = 0;
  for (const share of holding.shares.values())
    if (share.phase === 'preparing') units += share.units.size - share.free.length;
  return units;
}

/** An exclusive task leaves units beside it that the job's other tasks cannot use, so only another node helps. */
export function needsAnotherNode({ holding, backlog: { next }, settings }: Job): boolean {
  if (!settings.exclusive || !holding || !next || next.settings.requiredNodes.length > 0) return false;
  const shares = [...holding.shares.values()];
  const sealed = shares.filter(({ seated }) => [...seated].some(({ subtask }) => subtask.task.settings.exclusive));
  const usable = shares.filter(
    (share) => !sealed.includes(share) && (!next.settings.exclusive || share.isIdle || share.phase !== 'ready'),
  );
  const room = usable.reduce((sum, share) => sum + (share.phase === 'ready' ? share.free.length : share.units.size), 0);
  return (next.settings.exclusive || sealed.length > 0) && room < next.minUnits;
}

/** The units that the job could use now, with those that it holds. */
export function demandOf(job: Job, { requiredNodes }: JobRequest): Demand {
  if (job.ending) return { min: 0, max: 0 };
  const { backlog, holding } = job;
  const min = Math.max(job.settings.size.min ?? 1, backlog.largestMinimum, requiredNodes.length);
  const inPrep = unitsInPrep(job);
  const room = headroom(job) + inPrep;
  const nextFits = room >= (backlog.next?.minUnits ?? 1);
  const wanted =
    (holding?.busyUnits ?? 0) - inPrep + (nextFits ? Math.min(room, backlog.wantedUnits + (holding?.ahead ?? 0)) : 0);
  const spread = nextFits && needsAnotherNode(job) ? (holding?.units ?? 0) + 1 : 0;
  const most = job.detention?.barsGrants ? (holding?.units ?? 0) : Infinity;
  return { min: Math.min(min, most), max: Math.min(Math.max(min, wanted, spread), most) };
}
