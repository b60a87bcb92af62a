import type { JobRow } from '../../../core/contract/api/jobs.ts';
import type { Subject } from '../../app/actions.ts';

export const jobSubject: Subject<JobRow> = {
  noun: 'job',
  key: (job) => job.id,
  title: (job) => `Job ${job.id}`,
  owner: (job) => job.owner,
};

export function jobTitle({ id, name }: Pick<JobRow, 'id' | 'name'>): string {
  return name ? `Job ${id}: ${name}` : `Job ${id}`;
}
