/**
 * The messages between a node manager and its runners, one JSON value a line.
 *
 * A runner survives an upgrade, so a manager may meet runners of earlier releases. It sends them no `run`, and only
 * lets them finish their attempts. Every other message must therefore keep its meaning in every version, a new field of
 * a report must be optional, and each side ignores message types that it does not know. For the same reason three
 * fields keep older names: `seat` is a slot, `lane` is the id of a send-ahead queue, and `holding` lists the attempts
 * that are waiting, running, or ended but not stored.
 */
import type { Readable } from 'node:stream';
import type { Order } from '../contract/node-protocol.ts';
import type { Dismissal, OutputFileAnswer, OutputFileRead } from '../contract/node-questions.ts';
import type { MemoryExcess } from '../contract/node-reports.ts';
import type { TaskCall } from '../contract/task-calls.ts';
import type { Reply } from '../contract/transport.ts';
import type { DataFolder } from '../host/folder/data-folder.ts';
import { installFolder, version } from '../host/installation.ts';

/** Raise this with any change to the messages. The runner of 0.1.0 sends no version. */
const runnerProtocol = 5;
export const firstProtocolWithWorkers = 5;

/**
 * Everything that affects how a runner starts a task. A manager gives new attempts only to runners of its own build.
 */
export interface RunnerBuild {
  protocol: number;
  version: string;
  /** Both folders appear in tasks' environment variables. */
  installFolder: string;
  dataFolder: string;
}

export function currentBuild(folder: DataFolder): RunnerBuild {
  return { protocol: runnerProtocol, version, installFolder, dataFolder: folder.path };
}

/** What one running attempt has of the node's memory. */
export interface MemoryUse {
  id: number;
  usedMb: number;
  reservedMb: number | null;
  cores: number;
  isBeingKilled: boolean;
}

export type Question =
  /** Asks for the runner's attempts. The runner then reports nothing until the next `welcome`. */
  | { type: 'snapshot' }
  | { type: 'count' }
  /** Asks for exact figures. Only a runner that has sent `memorySamples` answers. */
  | { type: 'memory' }
  /** End every task, save what the head has not stored, and exit. Only a failure is answered. */
  | { type: 'shutDown' };

/** A line to a runner is an array of these. */
export type RunnerOrder =
  | Exclude<Order, { type: 'standBy' | 'refused' | 'ask' }>
  | Question
  | { type: 'killForMemory'; id: number; excess: MemoryExcess }
  /** With null, all of them. */
  | { type: 'dismissWorkers'; number: number; dismissal: Dismissal | null }
  | { type: 'reply'; number: number; reply: Reply }
  | { type: 'readOutputFile'; number: number; read: OutputFileRead };

export type Answer =
  | { type: 'snapshot'; holding: number[]; build?: RunnerBuild }
  | { type: 'count'; running: number }
  | { type: 'memory'; tasks: MemoryUse[] }
  | { type: 'shutDown'; failure: string };

/** A line from a runner is one of these, or else an array: a frame for the head, which is passed on unread. */
export type RunnerMessage =
  | Answer
  /** Figures that are cheap to take, and may be too high. */
  | { type: 'memorySamples'; tasks: MemoryUse[] }
  /** An API call from one of the runner's tasks. The `reply` has the same number. */
  | { type: 'call'; number: number; call: TaskCall }
  /** The answer to the `readOutputFile` with the same number. */
  | { type: 'outputFileRead'; number: number; answer: OutputFileAnswer }
  /** The answer to the `dismissWorkers` with the same number. */
  | { type: 'workersGone'; number: number; faults: string[] }
  /** The runner has no attempts. `linesRead` lets the manager check that no order is still on its way. */
  | { type: 'idle'; linesRead: number };

/** Unlike readline, this does not decode the bytes, and it drops an unfinished last line from a writer that died. */
export function readLines(stream: Readable, onLine: (line: Buffer) => void): void {
  const partial: Buffer[] = [];
  stream.on('data', (bytes: Buffer) => {
    let start = 0;
    for (let end; !stream.destroyed && (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
      const last = bytes.subarray(start, end);
      onLine(partial.length === 0 ? last : Buffer.concat([...partial.splice(0), last]));
    }
    if (start < bytes.length) partial.push(bytes.subarray(start));
  });
}
