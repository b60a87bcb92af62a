/** Says why a job or a task waits. A reason is worked out when it is asked for, so it is never stale. */
import { unitWords } from '../../../model/property.ts';
import { counted, listed } from '../../../model/wording.ts';
import { describeReason } from '../../../scheduler/reasons/reason-text.ts';
import type { WaitReason } from '../../../scheduler/scheduler.ts';
import { suspensionText } from '../../kernel/faults.ts';
import type { Journal } from '../../kernel/journal.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import { headroom, needsAnotherNode } from '../state/demand.ts';
import { listHolds } from '../state/holds.ts';
import type { Job } from '../state/job.ts';
import { unendedRepresentatives } from '../state/representatives.ts';
import type { Task } from '../state/task.ts';
import { suspensionOf } from './fault-sources.ts';
import type { QueueParts } from './queue.ts';

function headReason(job: Job, journal: Journal): string | undefined {
  if (job.endTime !== null) return undefined;
  if (journal.isDiskFull && job.state !== 'Configuring')
    return `It waits for room on the head node's disk, which is full. ${job.ending ? 'Its end is recorded then.' : 'Running tasks continue, and their nodes keep their results.'}`;
  const fault = suspensionOf(job, journal.faults);
  return fault && `${suspensionText(fault)}.`;
}

function holdReason(job: Job): string | undefined {
  if (job.ending) return undefined;
  return (job.startHold ?? listHolds(job.holds).find(({ blocks, avoidedNodes }) => blocks !== 'start' && !avoidedNodes))
    ?.reason;
}

function unreachableReason({ allocation }: Job, nodes: Nodes): string | undefined {
  const names = [...new Set([...allocation.attempts].map(({ node }) => node))].filter(
    (name) => !nodes.get(name).reachable,
  );
  if (names.length === 0) return undefined;
  return `It waits for ${listed(names)}, which ${names.length === 1 ? 'is' : 'are'} unreachable and may still run its tasks. A task under a lease is requeued when that has run out; any other waits until its node is back or an administrator declares it dead.`;
}

function incompatibleReason({ allocation }: Job, nodes: Nodes): string | undefined {
  const names = [...allocation.nodes.keys()].filter((name) => nodes.get(name).incompatibility);
  if (names.length === 0) return undefined;
  return `It waits for the upgrade of ${listed(names)}, which cannot work with the head. Its tasks run on there, and their results are kept until then.`;
}

function endingReason(
  { ending, endTime, allocation, backlog: { release }, counts }: Job,
  nodes: Nodes,
): string | undefined {
  if (!ending || endTime !== null) return undefined;
  const away = [...allocation.nodes.values()].filter(({ isIdle, node }) => isIdle && !nodes.get(node).link);
  if (release && away.length > 0)
    return `It waits for ${listed(away.map(({ node }) => node))} to reconnect, so that its node release task can run.`;
  return `It waits for ${release?.counts.running === counts.running ? 'its node release task' : counted(counts.running, 'task')} to end.`;
}

function awaited(task: Task): string {
  return listed(task.job.backlog.awaitedBy(task).map((name) => `"${name}"`));
}

/** For a job that has all the units that it asks for. */
function taskOrderReason(job: Job): string {
  const { backlog, allocation, counts } = job;
  const { next } = backlog;
  if (!next) {
    const waiting =
      counts.queued > allocation.aheadCount &&
      job.tasks.find((task) => backlog.awaitedBy(task).length > 0 && !task.hasEnded);
    if (waiting) return `Task ${waiting.idText()} waits for ${awaited(waiting)} to end.`;
    return counts.queued > 0 ? 'Its last tasks wait for running ones to end.' : '';
  }
  const preparing = [...allocation.nodes.values()].filter(({ phase }) => phase === 'preparing').map(({ node }) => node);
  if (preparing.length > 0) return `Its node preparation task still runs on ${listed(preparing)}.`;
  const maximum = counted(job.settings.size.max ?? 0, unitWords[job.unit]);
  if (headroom(job) < 0) return `It is above its maximum of ${maximum}, and shrinks as its tasks end.`;
  if (headroom(job) < next.minUnits) return `Its next task would take it past its maximum of ${maximum}.`;
  return `Task ${next.idText()} waits for the job's running tasks to free ${next.settings.requiredNodes.length > 0 ? listed(next.settings.requiredNodes) : 'enough room'}.`;
}

function schedulerReason(job: Job, reason: WaitReason, { queue, capacityProviders }: QueueParts): string {
  const request = queue.requestOf(job);
  if (!request || !('need' in reason)) return describeReason(reason);
  const able = capacityProviders().filter((provider) => provider.couldRun(request, reason.need));
  // That the present nodes could never run the job does not matter when others are coming.
  const own = able.length > 0 && reason.type === 'neverFits' ? [] : [describeReason(reason)];
  return [...own, ...able.map((provider) => provider.progress())].join(' ');
}

/** For somebody who has lowered the job's minimum, and wonders why it needs as much as before. */
function largerTaskNote(job: Job): string[] {
  const { min } = job.settings.size;
  const { largestMinimum } = job.backlog;
  if (job.state !== 'Queued' || min === null || largestMinimum <= min) return [];
  const task = unendedRepresentatives(job).find(({ minUnits }) => minUnits === largestMinimum);
  const asked = counted(largestMinimum, unitWords[job.unit]);
  return task ? [`Task ${task.idText()} asks for ${asked}, which is more than the job's minimum.`] : [];
}

interface PendingReason {
  text: string;
  /** Null unless the job waits to start, and only for other jobs to leave it room. */
  turn: { latestStart: number | null } | null;
}

export function pendingReasonOf(job: Job, sources: QueueParts, now: number): PendingReason {
  const { journal, scheduler, nodes, queue } = sources;
  const plainly = (text: string): PendingReason => ({ text, turn: null });
  const obstacle =
    headReason(job, journal) ??
    holdReason(job) ??
    unreachableReason(job, nodes) ??
    incompatibleReason(job, nodes) ??
    endingReason(job, nodes);
  if (obstacle !== undefined || !job.isActive) return plainly(obstacle ?? '');
  const reason = queue.requestOf(job) && scheduler.why(job.id, now);
  if (!reason) return plainly(taskOrderReason(job));
  // The scheduler knows that the nodes which a hold avoids are excluded, but not why.
  const avoidance = listHolds(job.holds).flatMap((hold) => (hold.avoidedNodes ? hold.reason : []));
  if (avoidance.length > 0 && reason.type === 'neverFits') return plainly(avoidance.join(' '));
  const { next } = job.backlog;
  if (next && reason.type === 'busy' && needsAnotherNode(job))
    return plainly(
      `Task ${next.idText()} needs another node, since an exclusive task shares none. The job holds ${listed([...job.allocation.nodes.keys()])}, and no other is free for it.`,
    );
  return {
    text: [schedulerReason(job, reason, sources), ...largerTaskNote(job), ...avoidance].join(' '),
    turn: job.state === 'Queued' && reason.type === 'busy' ? reason : null,
  };
}

export function taskReasonOf(task: Task, sources: QueueParts, now: number): string {
  const isAwaiting = task.job.backlog.awaitedBy(task).length > 0;
  return isAwaiting ? `It waits for ${awaited(task)} to end.` : pendingReasonOf(task.job, sources, now).text;
}
