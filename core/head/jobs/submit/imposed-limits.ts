/** Keeps a job's owner from undoing what an administrator has done to restrain the job. */
import { formatValue } from '../../../formats/values.ts';
import { jobProperties, type JobSettings } from '../../../model/job-properties.ts';
import { nameKey } from '../../../model/node.ts';
import { Refusal } from '../../../model/refusal.ts';
import { may } from '../../../model/roles.ts';
import type { Users } from '../../access/users.ts';
import type { ImposedLimits } from '../state/controls.ts';
import { settingsOf, type Job, type JobConfiguration } from '../state/job.ts';

const limitable = ['size', 'priority', 'preemptable', 'holdUntil', 'nodeGroups', 'nodeGroupOp'] as const;
type Limitable = (typeof limitable)[number];

function groupsKey(groups: string[]): string {
  return groups.map(nameKey).sort().join();
}

/** Whether the value gives the job no more than the limit does. */
const comparisons: { [Name in Limitable]: (value: JobSettings[Name], limit: JobSettings[Name]) => boolean } = {
  size: (value, { unit, max }) => max === null || (value.unit === unit && (value.max ?? Infinity) <= max),
  priority: (value, limit) => value <= limit,
  preemptable: (value, limit) => value || !limit,
  holdUntil: (value, limit) => limit === null || (value ?? 0) >= limit,
  nodeGroups: (value, limit) => limit.length === 0 || groupsKey(value) === groupsKey(limit),
  nodeGroupOp: (value, limit) => value === limit,
};

function isWithin<Name extends Limitable>(name: Name, value: JobSettings[Name], limit: JobSettings[Name]): boolean {
  return comparisons[name](value, limit);
}

/** Throws if `by` is an owner whose change would take the job past a limit. */
export function checkImposedLimits(users: Users, job: Job, configuration: JobConfiguration, by: string): void {
  if (!job.imposed || nameKey(by) !== nameKey(job.owner)) return;
  const owner = users.find(by);
  if (owner && may(owner, 'administerJobs')) return;
  const settings = settingsOf(configuration);
  for (const name of limitable) {
    const limit = job.imposed[name];
    if (!limit || isWithin(name, settings[name], limit.value)) continue;
    if (name === 'holdUntil' && (job.imposed.holdUntil?.value ?? 0) <= job.tracker.now) continue;
    const { label, kind } = jobProperties[name];
    const message = `${limit.by} set ${label} of job ${job.id} to ${formatValue(kind, limit.value)}, which its owner cannot undo. Ask an administrator.`;
    throw new Refusal('forbidden', message, name);
  }
}

/** The job's limits once `by` has made these changes. Only an administrator can change the job of another. */
export function limitsAfter(
  job: Job,
  changes: Partial<JobSettings>,
  configuration: JobConfiguration,
  by: string,
): ImposedLimits | null {
  if (nameKey(by) === nameKey(job.owner)) return job.imposed;
  const settings = settingsOf(configuration);
  const limits: Record<string, unknown> = { ...job.imposed };
  for (const name of limitable.filter((each) => each in changes)) {
    const [before, value] = [job.settings[name], settings[name]];
    const isFavour = isWithin(name, before, value) && !isWithin(name, value, before);
    if (name in limits || !isFavour) limits[name] = { by, value };
  }
  // Another operator would change which nodes the imposed groups stand for.
  if ('nodeGroups' in changes && settings.nodeGroups.length > 1)
    limits['nodeGroupOp'] = { by, value: settings.nodeGroupOp };
  else if ('nodeGroups' in changes) delete limits['nodeGroupOp'];
  return Object.keys(limits).length > 0 ? limits : null;
}
