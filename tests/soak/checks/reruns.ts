import type { TaskDetail } from '../../../core/contract/api/tasks.ts';
import { keyOf, type Ledger, type Run } from '../ledger.ts';
import { headName } from '../machine.ts';

/** The endings of task.sh with which a run that is left alone reaches its end. */
export const reachesEnd = (ending: string): boolean => ['exit', 'linger', 'fail', 'falter'].includes(ending);

/** Whether the head may not have known, at the next run, how this one went. One that its node still holds runs on. */
function isUndoneByRestore({ restores }: Ledger, run: Run, next: Run): boolean {
  return restores.some(({ backupBeganAt, headLostAt, releasedAt, isElsewhere }) => {
    const hadToSurvive = run.startedAt < backupBeganAt && reachesEnd(run.ending) && !isElsewhere;
    return run.startedAt < releasedAt && headLostAt < next.startedAt && !(hadToSurvive && run.endedAt === null);
  });
}

/** Each run but the first needs a cause: a lease or a runner that was lost, a restore, or its user's requeue. */
export function* faultsOfReruns(ledger: Ledger, task: TaskDetail): Generator<string> {
  const runs = ledger.runsOf(keyOf(task));
  const repairs = ledger.placesOf('repair', task.jobId);
  if (runs.some(({ overlapped }) => overlapped)) yield 'ran twice at once';
  for (const [index, run] of runs.slice(0, -1).entries()) {
    const next = runs[index + 1]!;
    if (!task.settings.rerunnable && !ledger.mayBeForgotten(run.startedAt)) yield 'is not rerunnable, and ran again';
    const wasRequeued = repairs.some((place) => run.startedAt < place && place < next.startedAt);
    if (run.node === headName && !wasRequeued && !isUndoneByRestore(ledger, run, next))
      yield 'ran again after a run that had no lease';
  }
  const finishedAt = ledger.placesOf('finished', keyOf(task)).find((place) => !ledger.mayBeForgotten(place));
  if (runs.some(({ startedAt }) => startedAt > (finishedAt ?? Infinity))) yield 'ran again after it had Finished';
  if (task.attempts.slice(0, -1).some(({ state }) => state === 'Finished')) yield 'has an attempt after a Finished one';
}

/** For the task whose command was changed from one that fails. A restore may undo an edit, which is then made again. */
export function* faultsOfEdit(ledger: Ledger, task: TaskDetail, editedCommand: string): Generator<string> {
  const edits = ledger.placesOf('repair', task.jobId);
  for (const { ending, startedAt } of ledger.runsOf(keyOf(task))) {
    if (ending === 'fail' && startedAt > (edits.at(-1) ?? Infinity)) yield 'ran its old command after the edit';
    if (ending !== 'fail' && startedAt < (edits[0] ?? Infinity)) yield 'ran its new command before the edit';
  }
  const failure = task.attempts.findIndex(({ state }) => state === 'Failed');
  const edited = task.attempts.findIndex(({ commandLine }) => commandLine === editedCommand);
  if (failure === -1 || edited !== failure + 1) yield 'does not show the command that each attempt ran';
}
