import type { Api } from '../../../contract/api.ts';
import type { TaskRow } from '../../../contract/api/tasks.ts';
import { outputDecoder } from '../../../formats/output-text.ts';
import { Refusal } from '../../../model/refusal.ts';
import { taskIdText, type TaskAddress } from '../../../model/task-state.ts';

const shownBytes = 4096;

export function addressOf({ jobId, task, subtask }: TaskRow): TaskAddress {
  return { jobId, task, subtask: subtask ?? undefined };
}

/** Such a row stands for all of its sub-tasks, and has no output of its own. */
export function hasSubtasks({ type, subtask }: TaskRow): boolean {
  return type !== 'Basic' && subtask === null;
}

/** The end of a task's output, for a view. Empty for a caller who may not read it. */
export async function recentOutput(api: Api, row: TaskRow): Promise<string> {
  if (row.startTime === null || hasSubtasks(row)) return '';
  try {
    const { base64, offset, codePage } = await api('tasks.output', {
      ...addressOf(row),
      offset: -shownBytes,
      length: shownBytes,
    });
    const note = offset > 0 ? `[The last 4 KB. "task output ${taskIdText(addressOf(row))}" prints it all.]\n` : '';
    return note + (await outputDecoder(codePage))(Buffer.from(base64, 'base64'));
  } catch (error) {
    if (error instanceof Refusal && error.code === 'forbidden') return '';
    throw error;
  }
}

/** Output starts on the line after its label. */
export function outputField(output: string): [string, string] {
  return ['Output', output === '' ? '' : `\n${output.trimEnd()}`];
}
