import Block from '@mui/icons-material/Block';
import DeleteSweepOutlined from '@mui/icons-material/DeleteSweepOutlined';
import DnsOutlined from '@mui/icons-material/DnsOutlined';
import DoneAll from '@mui/icons-material/DoneAll';
import Pause from '@mui/icons-material/Pause';
import PlayArrowOutlined from '@mui/icons-material/PlayArrowOutlined';
import Replay from '@mui/icons-material/Replay';
import type { BulkOutcome } from '../../../core/contract/api/bulk-jobs.ts';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { nextJobState, type JobStep } from '../../../core/model/job-state.ts';
import { limits } from '../../../core/model/limits.ts';
import { passedRunTime } from '../../../core/model/stop-reason.ts';
import { counted } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import type { RowAction } from '../../app/actions.ts';
import { forEachRow, throwIfRefused } from '../../app/attempt.ts';
import { goTo } from '../../app/navigation.ts';
import { titleOf } from '../../app/offers.ts';
import { confirm } from '../../ui/confirm.tsx';
import { jobSubject } from './subject.ts';

const can =
  (step: JobStep) =>
  (job: JobRow): boolean =>
    nextJobState(job.state, step) !== null;

/** Acts on all the jobs in one call. */
async function onAll(jobs: JobRow[], send: (jobIds: number[]) => Promise<BulkOutcome>): Promise<void> {
  const { refused } = await send(jobs.map(({ id }) => id));
  throwIfRefused(
    refused.map(({ message }) => new Error(message)),
    jobs.length,
  );
}

function unfinished(jobs: JobRow[]): string {
  const total = (state: 'running' | 'queued'): number => jobs.reduce((sum, job) => sum + job[state], 0);
  return `${jobs.length === 1 ? 'It has' : 'They have'} ${counted(total('running'), 'running task')} and ${counted(total('queued'), 'waiting task')}`;
}

const stopWays = {
  stop: 'Stop the running tasks. Their work so far is lost.',
  graceful: 'Let the running tasks complete.',
};

/** Asks only if a job is running and so has work to lose, or would meet its run time again. */
function requeue(jobs: JobRow[]): unknown {
  const send = (restart: boolean): Promise<void> =>
    onAll(jobs, (jobIds) => api('jobs.requeueMany', { jobIds, restart }));
  const title = `Requeue ${titleOf(jobSubject, jobs).toLowerCase()}?`;
  const confirmLabel = jobs.length === 1 ? 'Requeue Job' : 'Requeue Jobs';
  if (jobs.every((job) => job.running === 0)) {
    const late = jobs.find(({ errorMessage }) => passedRunTime(errorMessage));
    if (!late) return send(false);
    const consequence = `Job ${late.id} was stopped by a run time, which a requeue does not raise. To raise it, choose Change Run Time on the job's Progress tab.`;
    return confirm({ title, consequence, confirmLabel, run: () => send(false) });
  }
  return confirm({
    title,
    consequence: `${unfinished(jobs)}. The tasks that failed, and those that were skipped, will run again.`,
    confirmLabel,
    ways: {
      keep: 'Let the running tasks go on.',
      restart: 'Restart the running tasks too. Their work so far is lost.',
    },
    run: ({ way }) => send(way === 'restart'),
  });
}

function cancel(jobs: JobRow[]): void {
  // A job that is Canceling can only be hurried.
  const ways = jobs.every((job) => job.state === 'Canceling') ? { stop: stopWays.stop } : stopWays;
  confirm<string>({
    title: `Cancel ${titleOf(jobSubject, jobs).toLowerCase()}?`,
    consequence: `${unfinished(jobs)}. Waiting tasks will not run unless you requeue the job.`,
    confirmLabel: jobs.length === 1 ? 'Cancel Job' : 'Cancel Jobs',
    ways: { ...ways, force: 'Kill them at once, with no grace period and no node release task.' },
    reasonLength: limits.stopMessageLength,
    run: ({ way, reason }) =>
      onAll(jobs, (jobIds) =>
        api('jobs.cancelMany', { jobIds, message: reason, graceful: way === 'graceful', force: way === 'force' }),
      ),
  });
}

function hold(jobs: JobRow[]): void {
  confirm({
    title: `Hold ${titleOf(jobSubject, jobs).toLowerCase()}?`,
    consequence: `${unfinished(jobs)}. Running tasks complete, and no more start until you choose Release Job.`,
    confirmLabel: jobs.length === 1 ? 'Hold Job' : 'Hold Jobs',
    reasonLength: limits.stopMessageLength,
    run: ({ reason }) => onAll(jobs, (jobIds) => api('jobs.hold', { jobIds, message: reason })),
  });
}

function finish(jobs: JobRow[]): void {
  confirm({
    title: `Finish ${titleOf(jobSubject, jobs).toLowerCase()}?`,
    consequence: `${unfinished(jobs)}. Waiting tasks will not run: a finished job cannot be requeued as a whole.`,
    confirmLabel: jobs.length === 1 ? 'Finish Job' : 'Finish Jobs',
    ways: stopWays,
    reasonLength: limits.stopMessageLength,
    run: ({ way, reason }) =>
      forEachRow(jobs, ({ id }) => api('jobs.finish', { jobId: id, message: reason, graceful: way === 'graceful' })),
  });
}

function deleteOutput(jobs: JobRow[]): void {
  confirm({
    title: `Delete the output of ${titleOf(jobSubject, jobs).toLowerCase()}?`,
    consequence:
      'The output that the head node stores for the ended tasks is deleted for good. Files that the tasks wrote stay.',
    confirmLabel: 'Delete Output',
    run: () => forEachRow(jobs, ({ id }) => api('tasks.deleteOutput', { jobId: id })),
  });
}

async function goToNodes(jobs: JobRow[]): Promise<void> {
  const details = await Promise.all(jobs.map(({ id }) => api('jobs.get', { jobId: id })));
  const names = new Set(details.flatMap((job) => job.allocatedNodes));
  if (names.size === 0) throw new Error(`No node has been given to ${titleOf(jobSubject, jobs).toLowerCase()} yet.`);
  goTo({ view: 'nodes', params: { nodes: [...names].join(',') } });
}

const section = 'control';

export const jobActions: RowAction<JobRow>[] = [
  {
    id: 'job.submit',
    forOthers: 'administerJobs',
    label: 'Submit Job',
    icon: PlayArrowOutlined,
    section,
    appliesTo: can('submit'),
    run: (jobs) => forEachRow(jobs, ({ id }) => api('jobs.submit', { jobId: id })),
  },
  {
    id: 'job.requeue',
    forOthers: 'operateJobs',
    label: 'Requeue Job',
    icon: Replay,
    section,
    appliesTo: (job) => can('requeue')(job) || (job.state === 'Running' && job.failed + job.canceled > 0),
    run: requeue,
  },
  {
    id: 'job.hold',
    forOthers: 'operateJobs',
    label: 'Hold Job…',
    icon: Pause,
    section,
    // An operator may take over the hold of an owner, who can then no longer release it.
    appliesTo: (job) => can('finish')(job) && job.type === 'Batch' && ['', job.owner].includes(job.heldBy),
    run: hold,
  },
  {
    id: 'job.release',
    forOthers: 'operateJobs',
    label: 'Release Job',
    icon: PlayArrowOutlined,
    section,
    appliesTo: (job) => job.heldBy !== '' && job.state !== 'Finished',
    run: (jobs) => onAll(jobs, (jobIds) => api('jobs.release', { jobIds })),
  },
  {
    id: 'job.cancel',
    forOthers: 'operateJobs',
    label: 'Cancel Job…',
    icon: Block,
    section,
    appliesTo: (job) => can('cancel')(job) || job.state === 'Canceling',
    run: cancel,
  },
  {
    id: 'job.finish',
    forOthers: 'operateJobs',
    label: 'Finish Job…',
    icon: DoneAll,
    section,
    appliesTo: can('finish'),
    run: finish,
  },
  {
    id: 'job.deleteOutput',
    forOthers: 'administerJobs',
    label: 'Delete Output…',
    icon: DeleteSweepOutlined,
    section: 'removal',
    appliesTo: (job) => job.state !== 'Configuring',
    run: deleteOutput,
  },
  {
    id: 'job.nodes',
    label: 'Go to Nodes',
    icon: DnsOutlined,
    section: 'pivot',
    appliesTo: (job) => job.startTime !== null,
    run: goToNodes,
  },
];
