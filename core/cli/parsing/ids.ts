import { readTaskId, type TaskAddress } from '../../model/task-state.ts';
import type { Context } from '../context.ts';
import { usageError } from './errors.ts';

async function lastJobId({ api, environment }: Context): Promise<number> {
  if (environment['CCP_NO_JOB_ID']?.toLowerCase() === 'true') {
    throw usageError('CCP_NO_JOB_ID turns !! off. Give the id of the job.');
  }
  const { caller } = await api('cluster.summary', {});
  const { rows } = await api('jobs.list', {
    filters: [
      { column: 'owner', operator: '=', value: caller.name },
      { column: 'type', operator: '=', value: 'Batch' },
    ],
    sort: { column: 'id', descending: true },
    limit: 1,
  });
  if (!rows[0]) throw usageError('!! stands for your newest job, and you have none. Make one with "job new".');
  return rows[0].id;
}

export async function jobIdFrom(text: string = '', context: Context): Promise<number> {
  if (text === '!!') return lastJobId(context);
  if (/^0*[1-9]\d{0,14}$/.test(text.trim())) return Number(text);
  throw usageError(`"${text}" is not a job id. Give the number that "job new" or "job submit" printed.`);
}

export async function taskAddressFrom(text: string = '', context: Context): Promise<TaskAddress> {
  const typed = text.trim();
  const address = readTaskId(typed.startsWith('!!.') ? `${await lastJobId(context)}${typed.slice(2)}` : typed);
  if (!address) throw usageError(`"${text}" is not a task id. Write JOB.TASK or JOB.TASK.SUBTASK, as in 12.1.`);
  return address;
}
