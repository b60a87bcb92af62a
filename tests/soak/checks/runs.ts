import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { Ledger } from '../ledger.ts';
import type { Site } from '../site.ts';
import { userSettings } from '../workload/users.ts';

/** The most cores that a user's tasks used at once. A run that was killed is known to have used them only as it began. */
function peakCores({ jobs, lostJobs }: Site, ledger: Ledger, user: string): number {
  const changes = ledger.runs
    .filter(({ jobId }) => (jobs.get(jobId) ?? lostJobs.get(jobId))?.user === user)
    .flatMap(({ startedAt, endedAt, cores }) => [
      { place: startedAt, cores },
      { place: endedAt ?? startedAt, cores: -cores },
    ]);
  let [used, peak] = [0, 0];
  for (const { cores } of changes.sort((a, b) => a.place - b.place)) peak = Math.max(peak, (used += cores));
  return peak;
}

/** What holds of all runs, those of the jobs that a restore lost too. `recorded` are the head's sub-tasks. */
export function* faultsOfRuns(site: Site, ledger: Ledger, recorded: Set<string>): Generator<string> {
  for (const { key, startedAt, endedAt } of ledger.runs) {
    if (!recorded.has(key) && !ledger.mayBeForgotten(startedAt))
      yield `Task ${key} ran, and the head has no record of it.`;
    if (endedAt === null && spawnSync('flock', ['-n', path.join(site.share, 'locks', key), 'true']).status !== 0)
      yield `Task ${key} left a process.`;
  }
  const peak = peakCores(site, ledger, 'coreLimited');
  if (peak > userSettings.coreLimited.maxCores) yield `A user's tasks ran on ${peak} cores at once, past their limit.`;
}
