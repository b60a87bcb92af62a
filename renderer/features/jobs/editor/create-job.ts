import type { InputOf } from '../../../../core/contract/api.ts';
import { api } from '../../../api/call.ts';
import { announceJob } from '../open.ts';

export async function createJob(job: InputOf<'jobs.create'>): Promise<void> {
  const { jobId } = await api('jobs.create', job);
  announceJob(jobId, job.submit ? `Job ${jobId} was submitted.` : `Job ${jobId} was saved, and is not submitted.`);
}
