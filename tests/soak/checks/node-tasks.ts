import type { TaskDetail } from '../../../core/contract/api/tasks.ts';
import type { Ledger, Run } from '../ledger.ts';
import type { Site } from '../site.ts';

/** On each node, a job's tasks run after a preparation that was completed, and a release comes after them all. */
export async function* faultsOfNodeTasks(
  site: Site,
  ledger: Ledger,
  jobId: number,
  tasks: TaskDetail[],
  [prep, release]: [number, number],
): AsyncGenerator<string> {
  const isOf = (task: number, run: Run | undefined): boolean => run?.key.startsWith(`${jobId}.${task}.`) ?? false;
  const log = JSON.stringify(await site.api('logs.activity', { jobId }));
  const skipped = log.match(/The node release task did not run\.[^"]*/g) ?? [];
  const all = ledger.runs.filter((run) => run.jobId === jobId);
  site.count('node preparations', all.filter((run) => isOf(prep, run)).length);
  site.count('node releases', all.filter((run) => isOf(release, run)).length);
  site.count('node releases skipped, as the job says', skipped.length);
  for (const { task, state, errorMessage } of tasks)
    if (task === release && state === 'Failed') yield `has a release task that failed: ${errorMessage}`;

  for (const [node, runs] of Map.groupBy(all, (run) => run.node)) {
    let nodeTask: Run | undefined;
    for (const run of runs) {
      if (run.intruded) yield `ran ${run.key} on ${node} beside a run that must have the node to itself`;
      if (isOf(prep, run) || isOf(release, run)) nodeTask = run;
      else if (!isOf(prep, nodeTask) || (nodeTask?.endedAt ?? Infinity) > run.startedAt)
        yield `ran ${run.key} on ${node}, which was not prepared`;
    }
    const last = runs.at(-1)!;
    const isReleased = isOf(release, last) && last.endedAt !== null;
    if (!isReleased && !ledger.mayBeForgotten(last.startedAt) && !skipped.some((why) => why.includes(node)))
      yield `left ${node} with no release task, and does not say why`;
  }
}
