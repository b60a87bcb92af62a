/** Reads the whole output of a job through the API, for the command line and the console alike. */
import { hasEnded, type JobState } from '../model/job-state.ts';
import { Refusal } from '../model/refusal.ts';
import { taskIdText, type TaskAddress } from '../model/task-state.ts';
import { counted } from '../model/wording.ts';
import type { Api, ParsedInputOf } from './api.ts';
import type { JobOutputPage, OutputCursor, StepOutput } from './api/job-output.ts';
import type { OutputRange } from './api/tasks.ts';

/** Gathers many steps, and passes them on at once. Only `prepare` and `flush` wait, so that a step costs no promise. */
export interface OutputSink {
  /** Called before bytes in a code page are added. */
  prepare(codePage: number): Promise<void>;
  add(bytes: Uint8Array, start: number, end: number): void;
  /** `problem` says why the step's output is not whole. */
  endStep(step: StepOutput, page: JobOutputPage, problem: string | undefined): void;
  flush(): Promise<void>;
}

export interface OutputReading {
  api: Api;
  jobId: number;
  /** Unless it is `pass`, the reading goes on until the job ends. */
  unended: ParsedInputOf<'jobs.output'>['unended'];
  sink: OutputSink;
  fromBase64: (text: string) => Uint8Array;
  /** Told of the first few steps whose output is not whole. */
  warn: (text: string) => void;
}

/** The counts are of the steps read so far. */
export interface OutputSummary {
  jobState: JobState;
  incomplete: number;
  unfinished: number;
}

/** Why the output is not that of a job whose every task has finished. Empty if it is. */
export function shortfallOf(
  job: number,
  { jobState, incomplete, unfinished }: OutputSummary,
  howToWait: string,
): string {
  const sentences: string[] = [];
  if (incomplete > 0) sentences.push(`The output of ${counted(incomplete, 'task')} is not whole.`);
  if (!hasEnded(jobState)) sentences.push(`Job ${job} is still ${jobState}. ${howToWait}`);
  else if (unfinished > 0)
    sentences.push(`${counted(unfinished, 'task')} did not finish. See "job listtasks ${job} /expand".`);
  else if (jobState !== 'Finished') sentences.push(`Job ${job} ended as ${jobState}.`);
  return sentences.join(' ');
}

/** A key for a file that several attempts write, by which a reader avoids giving it twice. */
export function sharedFileOf({ file }: OutputRange): string | undefined {
  return file?.isShared ? `${file.inode} ${file.path}` : undefined;
}

const pollMs = 100;
const maxWarnings = 5;

const missingText = {
  cut: 'It wrote more than the cluster keeps, or a part was lost.',
  deleted: 'Its output was deleted.',
};

class PageReader {
  readonly counts = { incomplete: 0, unfinished: 0 };
  readonly #reading: OutputReading;
  /** How far each file that several steps share has been read, so that nothing is given twice. */
  readonly #readTo = new Map<string, number>();

  constructor(reading: OutputReading) {
    this.#reading = reading;
  }

  async take(page: JobOutputPage): Promise<void> {
    const { sink, fromBase64 } = this.#reading;
    const bytes = fromBase64(page.base64);
    const continued = page.next.within && page.steps.at(-1);
    let at = 0;
    for (const step of page.steps) {
      const [, , state, , length, notes] = step;
      if (notes?.codePage) await sink.prepare(notes.codePage);
      sink.add(bytes, at, (at += length));
      if (step === continued) break;
      let problem = notes?.missing && missingText[notes.missing];
      if (notes?.fileOfAttempt) problem = (await this.#takeFile(step, notes.fileOfAttempt)) ?? problem;
      if (problem && ++this.counts.incomplete <= maxWarnings) this.#warn(step, problem);
      if (state !== 'Finished') this.counts.unfinished++;
      sink.endStep(step, page, problem);
    }
    await sink.flush();
  }

  /** For the last step of a page, if it was requeued when a part of its output had been given. */
  abandonLastStep(page: JobOutputPage): void {
    const step = page.steps.at(-1)!;
    const problem = 'It runs again, so the first of its output here is from an earlier attempt.';
    this.#reading.sink.endStep([step[0], step[1], 'Queued', null, 0], page, problem);
    this.#warn(step, problem);
    if (this.#reading.unended !== 'stay') this.counts.incomplete++;
  }

  /** Resolves to why the file could not be read, if so. */
  async #takeFile(step: StepOutput, attemptId: number): Promise<string | undefined> {
    const { api, sink, fromBase64 } = this.#reading;
    const input = { ...this.#addressOf(step), attemptId, file: 'stdout' } as const;
    try {
      // Until it is known which file this is, no bytes are asked for.
      let range = await api('tasks.output', this.#readTo.size > 0 ? { ...input, length: 0 } : input);
      const shared = sharedFileOf(range);
      let offset = this.#readTo.get(shared ?? '') ?? 0;
      for (const { size } = range; ; range = await api('tasks.output', { ...input, offset })) {
        const bytes = fromBase64(range.base64);
        sink.add(bytes, 0, bytes.length);
        await sink.flush();
        offset += bytes.length;
        if (shared) this.#readTo.set(shared, offset);
        if (offset >= Math.min(size, range.size)) return undefined;
      }
    } catch (error) {
      if (error instanceof Refusal && (error.code === 'not-found' || error.code === 'conflict')) return error.message;
      throw error;
    }
  }

  #addressOf([task, subtask]: StepOutput): TaskAddress {
    return { jobId: this.#reading.jobId, task, subtask: subtask ?? undefined };
  }

  #warn(step: StepOutput, problem: string): void {
    this.#reading.warn(`Task ${taskIdText(this.#addressOf(step))}: ${problem}`);
  }
}

/** Gives the output to the sink, and yields after each page. */
export async function* readJobOutput(reading: OutputReading): AsyncIterable<OutputSummary> {
  const { api, jobId, unended } = reading;
  const read = (from?: OutputCursor): Promise<JobOutputPage> => api('jobs.output', { jobId, from, unended });
  const reader = new PageReader(reading);
  for (let page = await read(); ;) {
    const { isCaughtUp, jobState, next } = page;
    // The head reads the next page while this one is taken.
    const [ahead] = await Promise.all([isCaughtUp ? null : read(next), reader.take(page)]);
    yield { jobState, ...reader.counts };
    if (isCaughtUp && (unended === 'pass' || hasEnded(jobState))) return;
    if (isCaughtUp) await api('jobs.wait', { jobId, timeoutMs: pollMs });
    const following = ahead ?? (await read(next));
    if (following.isRestarted) reader.abandonLastStep(page);
    page = following;
  }
}
