import { constants, type BigIntStats } from 'node:fs';
import { mkdir, open, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import type { Streams } from './platform.ts';
import { cannot, TaskFault } from './unstartable.ts';

/** Absolute, or empty for a stream that has no file. */
export type StreamPaths = Record<keyof Streams, string>;

interface OpenFile {
  file: string;
  handle: FileHandle;
  stats: BigIntStats;
}

const { O_RDONLY, O_WRONLY, O_CREAT, O_NOCTTY } = constants;

function areOneFile(a: OpenFile | null, b: OpenFile | null): boolean {
  // Some Windows shares number no file.
  if (a?.stats.ino === 0n) return a.file.toLowerCase() === b?.file.toLowerCase();
  return a !== null && b !== null && a.stats.isFile() && a.stats.dev === b.stats.dev && a.stats.ino === b.stats.ino;
}

async function openForWriting(file: string): Promise<FileHandle> {
  const flags = O_WRONLY | O_CREAT | O_NOCTTY;
  try {
    return await open(file, flags);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    await mkdir(path.dirname(file), { recursive: true });
    return open(file, flags);
  }
}

/** The files of an attempt's streams. They are opened off the main thread, since any open can hang. */
export class TaskFiles {
  readonly #handles: FileHandle[] = [];
  #closed = false;

  async open(paths: StreamPaths): Promise<Streams> {
    const stdin = await this.#open('input', paths.stdin, (file) => open(file, O_RDONLY | O_NOCTTY));
    if (stdin?.stats.isDirectory()) throw new TaskFault(`Cannot open the input file ${paths.stdin}: it is a folder.`);
    const stdout = await this.#open('output', paths.stdout, openForWriting);
    const second = await this.#open('error output', paths.stderr, openForWriting);
    // With one position between them, the two streams do not write over each other.
    const stderr = areOneFile(stdout, second) ? stdout : second;
    if (areOneFile(stdin, stdout) || areOneFile(stdin, stderr)) {
      throw new TaskFault(`${paths.stdin} is both input and output, and would be emptied. Name another output file.`);
    }
    for (const output of new Set([stdout, stderr])) {
      if (output?.stats.isFile() && output.stats.size > 0) await output.handle.truncate();
    }
    return { stdin: stdin?.handle.fd ?? null, stdout: stdout?.handle.fd ?? null, stderr: stderr?.handle.fd ?? null };
  }

  /** Also abandons an `open` that is under way, which then touches no further file. */
  close(): void {
    this.#closed = true;
    for (const handle of this.#handles.splice(0)) handle.close().catch(() => {});
  }

  async #open(role: string, file: string, opener: (file: string) => Promise<FileHandle>): Promise<OpenFile | null> {
    if (file === '' || this.#closed) return null;
    try {
      const handle = await opener(file);
      this.#handles.push(handle);
      if (this.#closed) this.close();
      return { file, handle, stats: await handle.stat({ bigint: true }) };
    } catch (error) {
      throw cannot(`open the ${role} file ${file}`, error);
    }
  }
}
