import { writeSync } from 'node:fs';
import koffi from 'koffi';
import { statFieldsOf } from '../../linux/process-table.ts';
import type { Command, ProcessObserver, WorkerProcesses } from '../platform.ts';
import { cannot } from '../start-errors.ts';
import { F_SETFL, F_SETPIPE_SZ, FIONREAD, libc, O_CLOEXEC, O_NONBLOCK } from './libc.ts';
import { familyOf, isComputing, waitsForPipe } from './process-activity.ts';
import type { ProcessTree } from './process-tree.ts';
import type { LinuxSpawner } from './spawner.ts';

const defaultPipeBytes = 64 * 1024;
const msPerTick = 10;
const unreadBytes = new Int32Array(1);

/** A worker's processes, and the pipe of its input. The runner keeps the read end too, to see what is left unread. */
export class LinuxWorker implements WorkerProcesses {
  readonly #tree: ProcessTree;
  readonly #readEnd: number;
  #writeEnd: number | null;

  constructor(spawner: LinuxSpawner, command: Command, observer: ProcessObserver) {
    const ends = new Int32Array(2);
    if (libc.pipe2(ends, O_CLOEXEC) !== 0) throw cannot("make the worker's input", { errno: -koffi.errno() });
    this.#readEnd = ends[0]!;
    this.#writeEnd = ends[1]!;
    libc.fcntl(this.#writeEnd, F_SETFL, O_NONBLOCK);
    try {
      this.#tree = spawner.start(command, { stdin: this.#readEnd, stdout: null, stderr: null }, observer);
    } catch (error) {
      this.close();
      throw error;
    }
    this.#tree.pipe?.watch();
  }

  write(line: string): boolean {
    if (this.#writeEnd === null) return false;
    const bytes = Buffer.byteLength(line);
    if (bytes > defaultPipeBytes) libc.fcntl(this.#writeEnd, F_SETPIPE_SZ, bytes);
    try {
      return writeSync(this.#writeEnd, line) === bytes;
    } catch {
      return false;
    }
  }

  hasUnreadInput(): boolean {
    return libc.ioctl(this.#readEnd, FIONREAD, unreadBytes) === 0 && unreadBytes[0]! > 0;
  }

  closeInput(): void {
    if (this.#writeEnd !== null) libc.close(this.#writeEnd);
    this.#writeEnd = null;
  }

  close(): void {
    this.closeInput();
    libc.close(this.#readEnd);
  }

  stop(graceMs: number): boolean {
    return this.#tree.stop(graceMs);
  }

  measureMemoryKb(): number {
    return this.#tree.measureMemoryKb();
  }

  isComputing(): boolean {
    return this.#pids.some(isComputing);
  }

  waitsForInput(): boolean {
    return waitsForPipe(this.#pids, this.#readEnd);
  }

  usage(): ReturnType<WorkerProcesses['usage']> {
    const usage = { userMs: 0, kernelMs: 0 };
    for (const pid of this.#pids) {
      const [user = 0, kernel = 0, childrenUser = 0, childrenKernel = 0] = statFieldsOf(pid).slice(11, 15).map(Number);
      usage.userMs += (user + childrenUser) * msPerTick;
      usage.kernelMs += (kernel + childrenKernel) * msPerTick;
    }
    return usage;
  }

  get #pids(): number[] {
    return this.#tree.hasExited ? [] : familyOf(this.#tree.pid);
  }
}
