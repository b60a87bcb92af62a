/** What the node manager needs from the operating system beyond Node's API. linux/ and windows/ implement it. */
import type { Hardware, MemoryControl } from '../model/node.ts';

/** Cumulative counters, of which only the differences are meaningful. */
export interface Counters {
  time: number;
  busyTicks: number;
  idleTicks: number;
  diskBytes: number;
  networkBytes: number;
}

export interface RunnerProcess {
  pid: number;
  /** Whether a signal such as SIGSTOP has suspended the runner. */
  isSuspended: boolean;
  hasTasks: boolean;
}

export interface System {
  switchesAccounts: boolean;
  memoryControl: MemoryControl;
  readCounters(): Counters;
  hardware(): Promise<
    Partial<Pick<Hardware, 'system' | 'cpuSpeedMhz' | 'sockets' | 'cores' | 'codePage'>> & { currentSpeedMhz?: number }
  >;
  /** Puts a runner that has just been started in a cgroup of its own, where the node has cgroups. */
  containRunner?(runnerId: number, pid: number): void;
  /** The living runner with this id, whichever data folder it was started for. */
  findRunner(runnerId: number): RunnerProcess | null;
  /** Kills every process that a dead runner started, and resolves when they are gone. */
  killProcessesOf(runnerId: number): Promise<void>;
}
