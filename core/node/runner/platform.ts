/** What a runner needs from the operating system. linux/ and windows/ implement it. */
import type { Socket } from 'node:net';
import type { Launch } from '../../contract/node-protocol.ts';
import type { Variables } from '../../model/property.ts';
import type { CpuBindings } from './launch/cpu-binding.ts';
import type { Environment } from './launch/environment.ts';

/** How long a task's other processes may outlive its first one. The `tee` in `work > >(tee log)` needs this time. */
export const lingerMs = 1000;

export interface Account {
  home: string;
  /** What every task's environment starts from. */
  variables: Variables;
  /** Runs an action with the account's privileges. Only set on Windows, where the main thread does not have them. */
  impersonate?: <Result>(action: () => Result) => Result;
  /** Only set on Windows. Null if cmd.exe could not read the text. */
  encodeBatchFile?: (text: string) => Buffer | null;
}

/** A logical processor. Hyperthreads have the same `socket` and `core`. */
export interface Cpu {
  id: number;
  socket: number;
  core: number;
}

export interface Command {
  line: string;
  folder: string;
  /** For messages: see `TaskPath`. */
  shownFolder: string;
  environment: Environment;
  memoryLimitMb?: number;
  /** The CPUs that it is bound to, as a mask for each 64 of them. */
  cpuMasks: BigUint64Array | null;
}

export type StreamName = 'stdin' | 'stdout' | 'stderr';

/** File descriptors. For a null one, input is empty and output is captured. */
export type Streams = Record<StreamName, number | null>;

/** Copies a task's output to a file that other tasks write too. */
export interface Appender {
  /** What the task writes to. */
  readonly stream: number;
  /** Call once the task has its copy of the stream. */
  closeParentCopy(): void;
  /** Call when the task is gone. Rejects if some of its output could not be written. */
  finish(): Promise<void>;
}

export interface Appending {
  /** For a file that was opened for appending. `identity` is the same for every descriptor of one file. */
  appenderFor(file: number, identity: string): Appender;
  /** Makes a task that is writing the file append from now on. */
  switchToAppending(file: number): void;
}

export interface Exit {
  exitCode: number;
  signal: string | null;
  userMs: number;
  kernelMs: number;
  peakMemoryKb: number | null;
  /** The programs that were killed because they outlived the task's first process, one name for each process. */
  leftovers: string[];
  /** The system itself refused the task more memory than its limit. */
  reachedMemoryLimit?: boolean;
  /** Set if the exit code is one that the system gives when it shuts down: what it means, in sentences. */
  interruption?: string;
  /** For a worker's step: what the worker did wrong, in sentences. */
  fault?: string;
}

/** An attempt that is stopped before it has a process gets the exit code that a shell gives for SIGINT. */
export const neverRan: Exit = {
  exitCode: 130,
  signal: null,
  userMs: 0,
  kernelMs: 0,
  peakMemoryKb: null,
  leftovers: [],
};

export interface ProcessObserver {
  /** The buffer is valid only during the call. */
  output(bytes: Buffer): void;
  /** Called about twice a second, with a figure that may count pages once for each process that shares them. */
  memorySampled(atMostKb: number): void;
  /** All of the task's processes have exited, and all their output has been delivered. */
  exited(exit: Exit): void;
}

/** A task's first process and its descendants. */
export interface TaskProcesses {
  /** Interrupts the tree, and kills it after the grace period. False if the first process had already exited. */
  stop(graceMs: number): boolean;
  /** The memory that the tree uses now, without files' pages, and with shared pages counted once. It may be slow. */
  measureMemoryKb(): number;
}

/** The processes of a worker, whose input the runner writes. Their output is delivered without delay. */
export interface WorkerProcesses extends TaskProcesses {
  /** Never blocks. False if the input has no room for the line. */
  write(line: string): boolean;
  /** This and the next two are false where the system cannot tell. */
  hasUnreadInput(): boolean;
  isComputing(): boolean;
  /** Whether nothing in the worker can go on until it gets more input. */
  waitsForInput(): boolean;
  /** The processor time so far. */
  usage(): Pick<Exit, 'userMs' | 'kernelMs'>;
  closeInput(): void;
  /** Call once they have exited. */
  close(): void;
}

export interface Spawner {
  readonly bindings: CpuBindings;
  /** Whether `start` can be called with no `prepare`. */
  isPrepared(command: Command): boolean;
  /** Does the file look-ups off the main thread, because a dead share would hang them. */
  prepare(command: Command): Promise<void>;
  start(command: Command, streams: Streams, observer: ProcessObserver): TaskProcesses;
}

/** An address to listen on with the account's privileges, and a check that a caller is that account. */
export interface AccountSocket {
  address: string;
  admits: (socket: Socket) => boolean;
}

export interface Platform {
  /** Permanently switches to the account, unless that is already done. Null is the account that started the node. */
  switchAccount(account: string | null, logon: Launch['logon']): void;
  /** The account that the runner has switched to. */
  account(): Account;
  accountSocket(): AccountSocket;
  spawner: Spawner;
  /** For a command that the spawner has prepared. */
  startWorker: (command: Command, observer: ProcessObserver) => WorkerProcesses;
  /** Absent where tasks append to a shared file themselves. */
  appending?: Appending;
  /** Does not wait for threads that hang on a file. */
  exit(code: number): never;
}
