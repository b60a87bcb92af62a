import type { Api } from '../../../core/contract/api.ts';
import { readJobOutput, shortfallOf, type OutputSink } from '../../../core/contract/job-output-reader.ts';
import { outputDecoder, type OutputDecoder } from '../../../core/formats/output-text.ts';
import { hasEnded } from '../../../core/model/job-state.ts';
import { taskIdText } from '../../../core/model/task-state.ts';
import { inConsoleWords } from '../../api/advice.ts';
import { fromBase64 } from '../../api/base64.ts';
import { api } from '../../api/call.ts';
import { patiently, pause } from '../../api/waiting.ts';
import { showToast } from '../../app/toasts.ts';
import { megabyte } from '../../ui/format.ts';
import { OutputLines } from '../tasks/output-lines.ts';

const mostShownBytes = 16 * megabyte;
const redrawMs = 200;

export interface Results {
  lines: OutputLines;
  /** Of the first few tasks whose output is not whole. */
  warnings: string[];
  incomplete: number;
  hasEnded: boolean;
  /** There is more than a page can hold. */
  isCapped: boolean;
}

class TooLong extends Error {}

function inRed(text: string): string {
  return `\u001B[0;31m${text}\u001B[0m`;
}

/** A job's output in order, each task's as soon as it and those before it have ended. A mark follows a failed task's. */
export async function* followResults(jobId: number, closed: AbortSignal): AsyncIterable<Results> {
  const results: Results = { lines: new OutputLines(), warnings: [], incomplete: 0, hasEnded: false, isCapped: false };
  const utf8 = await outputDecoder(null);
  let decode: OutputDecoder | undefined;
  let bytesRead = 0;
  const sink: OutputSink = {
    prepare: async (codePage) => void (decode ??= await outputDecoder(codePage)),
    add(bytes, start, end) {
      results.lines.append((decode ?? utf8)(bytes.subarray(start, end)));
      bytesRead += end - start;
    },
    endStep([task, subtask, state]) {
      decode = undefined;
      results.lines.endSection();
      if (state !== 'Failed') return;
      const id = taskIdText({ jobId, task, subtask: subtask ?? undefined });
      results.lines.append(inRed(`[Task ${id} failed]`));
      results.lines.endSection();
    },
    async flush() {
      if (bytesRead > mostShownBytes) throw new TooLong();
    },
  };
  const patientApi: Api = (name, input) => patiently((signal) => api(name, input, signal), closed);
  const warn = (warning: string): void => void results.warnings.push(warning);
  try {
    for await (const summary of readJobOutput({ api: patientApi, jobId, unended: 'stop', sink, fromBase64, warn })) {
      yield { ...Object.assign(results, { incomplete: summary.incomplete, hasEnded: hasEnded(summary.jobState) }) };
      if (!results.hasEnded) await pause(redrawMs);
    }
  } catch (error) {
    if (!(error instanceof TooLong)) throw error;
    yield { ...results, isCapped: true };
  }
}

/** All that there is now, byte for byte. The user is told if that is not all of a finished job's output. */
export async function* wholeResults(jobId: number): AsyncIterable<BlobPart> {
  const blobs: Blob[] = [];
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const sink: OutputSink = {
    prepare: async () => {},
    add: (bytes, start, end) => void parts.push(bytes.slice(start, end)),
    endStep: () => {},
    flush: async () => void blobs.push(new Blob(parts.splice(0))),
  };
  let shortfall = '';
  for await (const summary of readJobOutput({ api, jobId, unended: 'pass', sink, fromBase64, warn: () => {} })) {
    shortfall = shortfallOf(jobId, summary, 'Save them again when it has ended.');
    yield* blobs.splice(0);
  }
  if (shortfall)
    showToast({ message: `The saved results are incomplete. ${inConsoleWords(shortfall)}`, failure: true });
}
