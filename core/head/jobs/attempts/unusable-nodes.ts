import { hasPlaceholder } from '../../../formats/placeholders.ts';
import { indexOf, isOverLines, withIndex } from '../../../model/sweep.ts';
import { avoidNode } from '../state/allocation-changes.ts';
import type { Attempt } from '../state/attempt.ts';
import { demandOf } from '../state/demand.ts';
import type { Job } from '../state/job.ts';
import type { RunningParts } from './live-attempts.ts';

/**
 * A node that lacks a task's working folder or account fails it at once, and so would take and fail a whole sweep.
 * Instead the job leaves that node. Only when no node has what is missing is it the task's own fault.
 *
 * Returns whether another node is left to try the attempt's sub-task on. If so, the job is steered there.
 */
export function tryElsewhere(parts: RunningParts, attempt: Attempt, message: string): boolean {
  const { node } = attempt;
  const { task, number } = attempt.subtask;
  const { job } = task;
  if (!job.isActive || task.isNodeTask || task.settings.requiredNodes.length > 0) return false;
  const { workDirectory, sweep } = task.settings;
  const variesByLine = isOverLines(sweep) && hasPlaceholder(workDirectory);
  const folder = variesByLine
    ? `${workDirectory} of step ${task.idText(number)}`
    : withIndex(workDirectory, indexOf(task.settings, number));
  const { cluster } = parts.store;
  cluster.statement('INSERT OR IGNORE INTO missing_folders VALUES (?, ?, ?)').run(job.id, folder, node);
  // A folder is compared as it was written, since nodes may expand it differently.
  const nodesLacking = cluster.column<string>('SELECT node FROM missing_folders WHERE job_id = ? AND folder = ?');
  const tried = new Set(nodesLacking.all(job.id, folder));

  const { unusableNodes } = job.allocation;
  const hasOtherNodes = fitsWithout(parts, job, tried);
  if (hasOtherNodes && !unusableNodes.has(node)) job.note(`The job leaves ${node} for other nodes. ${message}`);
  // Tasks may lack different things on different nodes, so the job never gives up all of them.
  const all = new Set([...unusableNodes, ...tried]);
  const avoided = !hasOtherNodes ? new Set() : fitsWithout(parts, job, all) ? all : tried;
  for (const name of all) avoidNode(job, 'unusableNodes', name, avoided.has(name));
  return hasOtherNodes;
}

/** Nodes that are out of service do not count, or a mistyped folder would wait for them instead of failing. */
function fitsWithout({ queue, nodes, scheduler }: RunningParts, job: Job, avoided: Set<string>): boolean {
  if (!queue.requestOf(job)) return false;
  const request = queue.makeRequest(job);
  const excludedNodes = [
    ...request.excludedNodes.filter((name) => !job.allocation.unusableNodes.has(name)),
    ...nodes.all().flatMap(({ name, isInService }) => (isInService && !avoided.has(name) ? [] : name)),
  ];
  return !scheduler.neverFits({ ...request, excludedNodes }, Math.max(demandOf(job, request).min, 1));
}
