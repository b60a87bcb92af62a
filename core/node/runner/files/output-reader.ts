import { constants, type BigIntStats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import type { Launch } from '../../../contract/node-protocol.ts';
import type { OutputFileAnswer, OutputFileRead } from '../../../contract/node-questions.ts';
import { startOf } from '../../../model/output-streams.ts';
import { describeError, shortMessageOf } from '../start-errors.ts';

const { O_RDONLY, O_NONBLOCK, O_NOCTTY } = constants;
/** A read on a dead share blocks a thread, and tasks need the other threads to start. */
const maxFilesAtOnce = 16;
/** Windows may set a file's time once more when its last handle closes, which is after the time was recorded. */
const closingMs = process.platform === 'win32' ? 2000 : 0;

function refuseIfReplaced(stats: BigIntStats, inode: string): void {
  if (!stats.isFile() || String(stats.ino) !== inode) throw new Error('another file has taken its place');
}

/** The runner must already have switched to its account. */
export async function readRange({
  path,
  inode,
  lastModifiedMs,
  ...range
}: Omit<OutputFileRead, 'account'>): Promise<Exclude<OutputFileAnswer, { problem: string }>> {
  // Merely opening a pipe or a device has effects, so the path is checked first, and what was opened is checked again.
  refuseIfReplaced(await stat(path, { bigint: true }), inode);
  const file = await open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  try {
    refuseIfReplaced(await file.stat({ bigint: true }), inode);
    const { size, mtimeMs } = await file.stat();
    if (lastModifiedMs !== null && mtimeMs > lastModifiedMs + closingMs)
      throw new Error('something else has written to it since the task ended');
    const offset = startOf(range.offset, size);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(range.length, size - offset)), {
      position: offset,
    });
    return { offset, size, base64: buffer.toString('base64', 0, bytesRead) };
  } finally {
    await file.close();
  }
}

/** Reads back the files that attempts wrote their output to, with the rights of the runner's account. */
export class OutputReader {
  readonly #switchAccount: (logon: Launch['logon']) => void;
  /** The latest read of each path. The reads of one file take turns, so that it blocks at most one thread. */
  readonly #latest = new Map<string, Promise<OutputFileAnswer>>();

  constructor(switchAccount: (logon: Launch['logon']) => void) {
    this.#switchAccount = switchAccount;
  }

  async read(read: OutputFileRead): Promise<OutputFileAnswer> {
    const before = this.#latest.get(read.path);
    if (!before && this.#latest.size >= maxFilesAtOnce)
      return { problem: 'too many other files are being read there, or do not answer' };
    const answer = this.#readAfter(before, read);
    this.#latest.set(read.path, answer);
    await answer;
    if (this.#latest.get(read.path) === answer) this.#latest.delete(read.path);
    return answer;
  }

  async #readAfter(before: Promise<unknown> | undefined, read: OutputFileRead): Promise<OutputFileAnswer> {
    await before;
    try {
      // A runner that was started for this read still has its manager's privileges.
      this.#switchAccount(read.logon);
      return await readRange(read);
    } catch (error) {
      return { problem: shortMessageOf(describeError(error)[1]) };
    }
  }
}
