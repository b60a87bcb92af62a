import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

/** One run of task.sh, in its own words. */
export interface Run {
  id: string;
  node: string;
  /** Places in the ledger. */
  startedAt: number;
  endedAt: number | null;
  /** An earlier run of the same sub-task still had a process. */
  overlapped: boolean;
}

/** The runs of each sub-task, oldest first, by JOB.TASK.SUBTASK. */
export function readLedger(folder: string): Map<string, Run[]> {
  const file = path.join(folder, 'ledger');
  const runs = new Map<string, Run[]>();
  const overlapping = new Set<string>();
  for (const [place, line] of (existsSync(file) ? readFileSync(file, 'utf8') : '').split('\n').entries()) {
    const [event, key = '', id = '', node = ''] = line.split(' ');
    const own = runs.get(key) ?? [];
    if (event === 'overlap') overlapping.add(id);
    if (event === 'start')
      runs.set(key, [...own, { id, node, startedAt: place, endedAt: null, overlapped: overlapping.has(id) }]);
    if (event === 'end') own.find((run) => run.id === id)!.endedAt = place;
  }
  return runs;
}
