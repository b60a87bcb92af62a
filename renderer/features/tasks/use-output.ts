import { useEffect, useState } from 'react';
import type { OutputRange } from '../../../core/contract/api/tasks.ts';
import { outputDecoder, type OutputDecoder } from '../../../core/formats/output-text.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import type { TaskAddress } from '../../../core/model/task-state.ts';
import { api } from '../../api/call.ts';
import { pause, whileVisible } from '../../api/waiting.ts';
import { fromBase64 } from '../../app/files.ts';
import { megabyte } from '../../ui/format.ts';
import { OutputLines } from './output-lines.ts';

export type OutputSource = TaskAddress & { attemptId: number };

/** A page cannot hold all that a cluster may be set to keep. */
export const mostShownBytes = 64 * megabyte;

export interface Output {
  lines: OutputLines;
  /** The latest answer. Unset until the first. */
  range?: OutputRange;
  error?: unknown;
}

/** All that there is now, byte for byte. */
export async function* wholeOutput(source: OutputSource): AsyncIterable<BlobPart> {
  const { size } = await api('tasks.output', { ...source, length: 0 });
  for (let offset = 0; offset < size;) {
    const bytes = fromBase64((await api('tasks.output', { ...source, offset })).base64);
    if (bytes.length === 0) return;
    yield bytes;
    offset += bytes.length;
  }
}

async function follow(source: OutputSource, closed: AbortSignal, show: (output: Output) => void): Promise<void> {
  let lines = new OutputLines();
  let decode: OutputDecoder | undefined;
  let [offset, heldBytes, waitMs] = [-mostShownBytes, 0, 0];
  while (!closed.aborted) {
    try {
      const range = await whileVisible((signal) => api('tasks.output', { ...source, offset, waitMs }, signal), closed);
      const bytes = fromBase64(range.base64);
      lines.append(range.attemptId === null ? '' : (decode ??= await outputDecoder(range.codePage))(bytes));
      show({ lines, range });
      [offset, heldBytes, waitMs] = [range.offset + bytes.length, heldBytes + bytes.length, 20_000];
      if (heldBytes > 2 * mostShownBytes) [lines, offset, heldBytes] = [new OutputLines(), -mostShownBytes, 0];
      else if (offset >= range.size && range.complete) return;
      else if (offset >= range.size) await pause(200);
    } catch (error) {
      if (closed.aborted) return;
      if (!(error instanceof Refusal && error.code === 'unavailable')) return show({ lines, error });
      await pause(1000);
    }
  }
}

/** One attempt's output, growing as the task writes. */
export function useOutput({ jobId, task, subtask, attemptId }: OutputSource): Output {
  const [output, show] = useState<Output>(() => ({ lines: new OutputLines() }));
  useEffect(() => {
    const closing = new AbortController();
    void follow({ jobId, task, subtask, attemptId }, closing.signal, show);
    return () => closing.abort();
  }, [jobId, task, subtask, attemptId]);
  return output;
}
