import type { Api } from '../../../contract/api.ts';
import { sharedFileOf } from '../../../contract/job-output-reader.ts';
import { longPollMs } from '../../../contract/transport.ts';
import { hasEnded } from '../../../model/job-state.ts';
import { limits } from '../../../model/limits.ts';
import { outputStreams } from '../../../model/output-streams.ts';
import { taskIdText, totalOf, type TaskAddress } from '../../../model/task-state.ts';
import { command } from '../../command.ts';
import type { Context } from '../../context.ts';
import { transcoder } from '../../output/transcoder.ts';
import { usageError } from '../../parsing/errors.ts';
import { taskAddressFrom } from '../../parsing/ids.ts';
import { count, flag, oneOf, type Given } from '../../parsing/options.ts';
import { retryingApi } from '../../retries.ts';
import { hasSubtasks, withOutputs } from './recent-output.ts';

const maxBytes = Number.MAX_SAFE_INTEGER;

const shortBytes = 64 * 1024;
const outputOptions = {
  file: oneOf(outputStreams, "Print the file that this stream went to. The task's node reads it."),
  follow: { ...flag('Go on printing until the task ends, through any further attempts.'), aliases: ['f'] },
  offset: count('BYTES', 'Start at this byte. A negative one counts from the end.', [-maxBytes, maxBytes]),
  length: count('BYTES', 'Print at most this much.', [0, maxBytes]),
  attempt: count('N', 'Print this attempt, counting from 1. Unset, the latest.'),
};

interface OutputReader extends Given<typeof outputOptions> {
  api: Api;
  /** How far each file that several attempts share has been printed, so that nothing is printed twice. */
  printedTo: Map<string, number>;
  take(bytes: Buffer, readable: () => Promise<Buffer>): Promise<void>;
}

/** Resolves to the id of the attempt that was read, and to whether its output was truncated. */
async function copyAttempt(
  address: TaskAddress,
  reader: OutputReader,
  chosen?: number,
): Promise<{ attemptId?: number; cut: boolean }> {
  let { offset = 0, length: left = Infinity } = reader;
  const transcode = transcoder();
  // Until it is known which file this is, no bytes are asked for.
  let mayBePrinted = reader.printedTo.size > 0;
  for (let attemptId = chosen; ;) {
    const length = mayBePrinted ? 0 : Math.min(left, limits.outputReadBytes);
    const range = await reader.api('tasks.output', {
      ...address,
      attemptId,
      file: reader.file,
      offset,
      length,
      waitMs: reader.follow ? longPollMs : 0,
    });
    const shared = sharedFileOf(range);
    if (mayBePrinted && range.file) {
      offset = (shared ? reader.printedTo.get(shared) : undefined) ?? offset;
      mayBePrinted = false;
      continue;
    }
    const bytes = Buffer.from(range.base64, 'base64');
    await reader.take(bytes, () => transcode(bytes, range.codePage));
    attemptId = range.attemptId ?? undefined;
    offset = Math.max(offset, range.offset + bytes.length);
    left -= bytes.length;
    if (shared) reader.printedTo.set(shared, left === 0 ? maxBytes : offset);
    if (left === 0) return { attemptId, cut: false };
    const atEnd = offset >= range.size || bytes.length === 0;
    if (atEnd && (range.complete || !reader.follow)) return { attemptId, cut: range.cut };
  }
}

/** Resolves to whether some output is missing. */
async function copyTask(address: TaskAddress, reader: OutputReader, context: Context): Promise<boolean> {
  if (reader.attempt) {
    const { attempts } = await reader.api('tasks.get', address);
    const chosen = attempts[reader.attempt - 1];
    if (!chosen)
      throw usageError(`Task ${taskIdText(address)} has no attempt ${reader.attempt}; it has made ${attempts.length}.`);
    return (await copyAttempt(address, reader, chosen.id)).cut;
  }
  let last = await copyAttempt(address, reader);
  while (reader.follow && reader.length === undefined && !last.cut) {
    const { attempts, state } = await reader.api('tasks.get', address);
    const next = attempts.find(({ id }) => id > (last.attemptId ?? 0));
    if (next) last = await copyAttempt(address, { ...reader, offset: 0 }, next.id);
    else if (hasEnded(state)) break;
    else await context.pause(100);
  }
  return last.cut;
}

/** A sweep's outputs are usually short, so many are read in one call. Resolves to whether some output is missing. */
async function copySweep(parts: TaskAddress[], reader: OutputReader, context: Context): Promise<boolean> {
  const { api, offset, length = Infinity, follow, attempt, file } = reader;
  let cut = false;
  if (attempt || file) {
    for (const part of parts) cut = (await copyTask(part, reader, context)) || cut;
    return cut;
  }
  for await (const [part, found] of withOutputs(api, parts, { offset, length: Math.min(length, shortBytes) })) {
    const bytes = Buffer.from(found?.base64 ?? '', 'base64');
    const isAllAsked = bytes.length === length;
    const isWhole = !found || isAllAsked || found.offset + bytes.length >= found.size;
    if (!isWhole || (follow && !found?.ended)) cut = (await copyTask(part, reader, context)) || cut;
    else if (found) {
      await reader.take(bytes, () => transcoder()(bytes, found.codePage));
      cut ||= found.cut && !isAllAsked;
    }
  }
  return cut;
}

export const output = command({
  summary: 'Print the bytes that a task wrote, whole.',
  notes: [
    'For a sweep it prints each sub-task in turn.',
    'Output that went to a /stdout or /stderr file is printed with /file. A file that sub-tasks share is printed once.',
    'If the task wrote more than the cluster keeps, the exit code is 1 after what was kept is printed.',
  ],
  operands: ['JOB.TASK[.SUBTASK]'],
  options: outputOptions,
  examples: ['task output 12.1 --follow', 'task output 12.1.7 /offset:-1000', 'task output 12.2 /file:stderr'],
  async run({ operands: [id], options, json, show }, context) {
    const address = await taskAddressFrom(id, context);
    const api = options.follow ? retryingApi(context) : context.api;
    const [chunks, texts]: [Buffer[], Buffer[]] = [[], []];
    const reader: OutputReader = {
      ...options,
      api,
      printedTo: new Map(),
      async take(bytes, readable) {
        if (!json) return context.write(context.columns() === null ? bytes : await readable());
        chunks.push(bytes);
        texts.push(await readable());
      },
    };
    const task = await api('tasks.get', address);
    const subtasks = (): TaskAddress[] =>
      Array.from({ length: totalOf(task) }, (_, place) => ({ ...address, subtask: place + 1 }));
    const cut = await (hasSubtasks(task) ? copySweep(subtasks(), reader, context) : copyTask(address, reader, context));
    const bytes = Buffer.concat(chunks);
    if (json) return show({ text: Buffer.concat(texts).toString(), base64: bytes.toString('base64'), cut }, () => []);
    if (cut)
      throw usageError(
        'Some output is missing. The task wrote more than the cluster keeps, its node\'s disk was full, a restore lost a part, or the output was deleted. Use /stdout, or raise TaskOutputLimit with "cluscfg setparams".',
      );
  },
});
