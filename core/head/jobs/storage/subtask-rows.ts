/** Writes the rows of sub-tasks. Each is written up to three times, so the usual kinds have narrow statements of their own. */
import { BulkStatement } from '../../kernel/store/bulk-statement.ts';
import type { Connection } from '../../kernel/store/connection.ts';
import { nodesOf, type Attempt, type AttemptResult } from '../state/attempt.ts';
import { liveAttemptOf } from '../state/subtask-status.ts';
import type { Subtask } from '../state/subtask.ts';
import type { TaskSummary } from '../state/task-summary.ts';
import { writeLive } from './live-attempt.ts';

export const summaryColumns =
  'nodes, exit_code, message, start_time, end_time, user_ms, kernel_ms, peak_memory_kb, output_cut';
const changingColumns = `change_time, state, attempt_id, ${summaryColumns}, record, live`;

function upsert(row: string): BulkStatement {
  return new BulkStatement(
    `(?, ?, @now, ${row})`,
    (rows) => `INSERT INTO subtasks (task_id, number, ${changingColumns}) VALUES ${rows}
      ON CONFLICT DO UPDATE SET (${changingColumns}) = (${changingColumns.replaceAll(/\w+/g, 'excluded.$&')})`,
  );
}

const save = {
  queued: upsert("'Queued', NULL, '', NULL, '', NULL, NULL, NULL, NULL, NULL, 0, ?, NULL"),
  ahead: upsert("'Ahead', ?, '', NULL, '', NULL, NULL, NULL, NULL, NULL, 0, NULL, ?"),
  inSlot: upsert("?, ?, ?, NULL, '', ?, NULL, NULL, NULL, NULL, 0, NULL, ?"),
  finished: upsert("'Finished', ?, ?, ?, '', ?, ?, ?, ?, ?, 0, NULL, NULL"),
  any: upsert('?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?'),
};

export function summaryValues(
  nodes: string,
  startTime: number | null,
  end: Omit<TaskSummary, 'nodes' | 'startTime'>,
): unknown[] {
  const { exitCode, message, endTime, userMs, kernelMs, peakMemoryKb, outputCut } = end;
  return [nodes, exitCode, message, startTime, endTime, userMs, kernelMs, peakMemoryKb, Number(outputCut)];
}

export function endedAttemptValues(attempt: Attempt, result: AttemptResult): unknown[] {
  return [attempt.id, ...summaryValues(nodesOf(attempt), attempt.startTime, result)];
}

/** The id and the summary of the sub-task's latest attempt. */
function attemptValues({ status }: Subtask): unknown[] {
  if ('result' in status) return endedAttemptValues(status.attempt, status.result);
  const unended = [null, null, null, null, 0];
  if (!('attempt' in status)) return [null, '', null, 'message' in status ? status.message : '', null, ...unended];
  const { state, attempt } = status;
  return [attempt.id, state === 'Ahead' ? '' : nodesOf(attempt), null, '', attempt.startTime, ...unended];
}

type Rows = Record<keyof typeof save, unknown[]>;

/** Returns false if the sub-task is of none of the usual kinds. */
function addUsual(rows: Rows, { task, number, status, history }: Subtask): boolean {
  if (status.state === 'Queued') {
    rows.queued.push(task.id, number, history && JSON.stringify(history));
    return true;
  }
  if (history || !('attempt' in status)) return false;
  const { state, attempt } = status;
  const { id, startTime } = attempt;
  if ('result' in status) {
    const { exitCode, message, endTime, userMs, kernelMs, peakMemoryKb, outputCut } = status.result;
    if (state !== 'Finished' || message !== '' || outputCut) return false;
    const nodes = nodesOf(attempt);
    rows.finished.push(task.id, number, id, nodes, exitCode, startTime, endTime, userMs, kernelMs, peakMemoryKb);
  } else if (state !== 'Ahead')
    rows.inSlot.push(task.id, number, state, id, nodesOf(attempt), startTime, writeLive(attempt));
  else if (startTime === null) rows.ahead.push(task.id, number, id, writeLive(attempt));
  else return false;
  return true;
}

export function writeSubtasks(database: Connection, subtasks: Iterable<Subtask>, now: number): void {
  const rows: Rows = { queued: [], ahead: [], inSlot: [], finished: [], any: [] };
  for (const subtask of subtasks) {
    if (addUsual(rows, subtask)) continue;
    const { task, number, status, history } = subtask;
    const attempt = liveAttemptOf(status);
    const [record, live] = [history && JSON.stringify(history), attempt && writeLive(attempt)];
    rows.any.push(task.id, number, status.state, ...attemptValues(subtask), record, live);
  }
  for (const kind of ['finished', 'inSlot', 'ahead', 'queued', 'any'] as const)
    save[kind].run(database, rows[kind], { now });
}
