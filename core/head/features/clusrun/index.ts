/** clusrun: runs one command on many nodes as an Admin job, and streams each node's output back. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { clusrunMethods, NodeProgress } from '../../../contract/api/clusrun.ts';
import type { TaskRow } from '../../../contract/api/tasks.ts';
import { hasEnded } from '../../../model/job-state.ts';
import { limits } from '../../../model/limits.ts';
import { Refusal } from '../../../model/refusal.ts';
import { isCancelReason } from '../../../model/stop-reason.ts';
import { startAdminJob, type Jobs } from '../../jobs/index.ts';
import type { Handlers, Services } from '../../kernel/index.ts';
import type { Nodes } from '../../nodes/registry/index.ts';

/** One answer carries about this much output, however many nodes share it. */
const answerBytes = 8 * limits.outputReadBytes;
/** Reading many nodes' output takes time, so the pause after a read is this many times as long as the read. */
const pauseFactor = 10;

function stateOf({ state, errorMessage }: TaskRow): TaskRow['state'] {
  return state === 'Failed' && isCancelReason(errorMessage) ? 'Canceled' : state;
}

export function clusrunHandlers(services: Services, nodes: Nodes, jobs: Jobs): Handlers<typeof clusrunMethods> {
  const { journal, changes, requests } = services;

  async function progressOf(row: TaskRow, from: number, length: number, signal: AbortSignal): Promise<NodeProgress> {
    const { jobId, task, name: node, exitCode, errorMessage } = row;
    const state = stateOf(row);
    const range = await jobs.taskQueries.output({ jobId, task, offset: from, length, waitMs: 0 }, signal);
    const offset = range.offset + Buffer.byteLength(range.base64, 'base64');
    const found = nodes.find(node);
    const cannotReport = !hasEnded(state) && (!found?.reachable || found.incompatibility !== undefined);
    const cause = found?.reachable ? 'runs a release that cannot work with the head' : 'became unreachable';
    const message = cannotReport ? `Node ${node} ${cause}. The command may still be running there.` : errorMessage;
    const complete = (hasEnded(state) || cannotReport) && offset >= range.size;
    const { base64, codePage, cut } = range;
    return { node, task, state, exitCode, message, base64, codePage, offset, complete, cut };
  }

  async function readProgress(
    jobId: number,
    offsets: Map<number, number> | null,
    signal: AbortSignal,
  ): Promise<NodeProgress[]> {
    const { rows } = await jobs.taskQueries.list(jobId, false, { filters: [], offset: 0, limit: limits.namesPerList });
    const wanted = rows.filter(({ task }) => offsets?.has(task) ?? true);
    const length = Math.min(Math.ceil(answerBytes / wanted.length), limits.outputReadBytes);
    const all = await Promise.all(wanted.map((row) => progressOf(row, offsets?.get(row.task) ?? 0, length, signal)));
    return all.filter(({ base64, complete }) => !offsets || complete || base64 !== '');
  }

  return {
    'clusrun.start': (input, { caller }) =>
      requests.once(caller, input, () => {
        const { nodes: names, command } = input;
        const chosen = nodes.getAll(names);
        const tasks = chosen.map((node) => ({ ...command, nodes: [node] }));
        const job = startAdminJob(jobs.commands, caller.name, command.commandLine ?? '', tasks);
        return { jobId: job.id, nodes: chosen.map((node) => node.name) };
      }),

    async 'clusrun.read'({ jobId, offsets, waitMs }, { signal }) {
      if (jobs.queries.row(jobId).type !== 'Admin')
        throw new Refusal('invalid', `Job ${jobId} was not started by clusrun. Read it with "task output".`);
      const followed = offsets ? new Map(offsets.map(({ task, offset }) => [task, offset])) : null;
      for (const deadline = performance.now() + waitMs; ;) {
        const { sequence } = journal;
        const began = performance.now();
        const progress = await readProgress(jobId, followed, signal);
        if (progress.length > 0 || performance.now() >= deadline || signal.aborted || journal.signal.aborted)
          return progress;
        await sleep((performance.now() - began) * pauseFactor);
        await changes.until(() => journal.sequence !== sequence, Math.max(deadline - performance.now(), 0), signal);
      }
    },
  };
}
