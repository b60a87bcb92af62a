import { nameKey } from '../../model/node.ts';
import type { Unit } from '../../scheduler/types.ts';
import type { Share } from './holding.ts';
import type { Task } from './task.ts';

function admits(share: Share, task: Task): boolean {
  if (share.free.length === 0) return false;
  if (!task.job.settings.exclusive || share.seated.size === 0) return true;
  const [neighbour] = share.seated;
  return !task.settings.exclusive && !neighbour?.subtask.task.settings.exclusive;
}

/**
 * The free units that the task would run on, with those of the node that runs its command first,
 * or null if too few will do. It takes as many as it can use, on as few nodes as it can.
 */
export function findSeat(task: Task, open: readonly Share[], headroom: number): Unit[] | null {
  const wanted = Math.min(task.maxUnits, headroom);
  const requiredNames = new Set(task.settings.requiredNodes.map(nameKey));
  const least = Math.max(task.minUnits, requiredNames.size);
  if (wanted < least) return null;
  if (wanted === 1 && requiredNames.size === 0)
    return open.findLast((share) => admits(share, task))?.free.slice(0, 1) ?? null;

  const usable = open.filter((share) => admits(share, task)).sort((a, b) => b.free.length - a.free.length);
  const required = usable.filter((share) => requiredNames.has(nameKey(share.node)));
  if (required.length < requiredNames.size) return null;
  const snuggest = required.length === 0 && usable.findLast((share) => share.free.length >= wanted);
  const shares = snuggest ? [snuggest] : [...new Set([...required, ...usable])];
  const units: Unit[] = [];
  for (const [index, share] of shares.entries()) {
    const keptForOthers = Math.max(required.length - index - 1, 0);
    units.push(...share.free.slice(0, wanted - units.length - keptForOthers));
  }
  return units.length >= least ? units : null;
}
