/** What a node manager and its runners say to each other: one JSON value a line. */
import type { Readable } from 'node:stream';
import type { Order } from '../contract/node-protocol.ts';
import type { TaskCall } from '../contract/task-calls.ts';
import type { Reply } from '../contract/transport.ts';

export type Question =
  /** What do you hold? The runner then reports nothing until the next `welcome`. */
  | { type: 'snapshot' }
  | { type: 'count' }
  /** End every task, save what the head has not stored, and exit. Only a failure is answered. */
  | { type: 'shutDown' };

/** A line to a runner is an array of these. */
export type RunnerOrder =
  Exclude<Order, { type: 'standBy' | 'refused' | 'ask' }> | Question | { type: 'reply'; number: number; reply: Reply };

export type Answer =
  { type: 'snapshot'; holding: number[] } | { type: 'count'; running: number } | { type: 'shutDown'; failure: string };

/** A line from a runner is one of these, or else an array: a frame for the head, which is passed on unread. */
export type Notice =
  | Answer
  /** From one of its tasks. The `reply` has the same number. */
  | { type: 'call'; number: number; call: TaskCall }
  /** It holds nothing, having read this many lines of the connection. */
  | { type: 'idle'; linesRead: number };

/** Unlike readline, this decodes nothing, and drops a last line that its writer's death cut short. */
export function readLines(stream: Readable, onLine: (line: Buffer) => void): void {
  const begun: Buffer[] = [];
  stream.on('data', (bytes: Buffer) => {
    let start = 0;
    for (let end; !stream.destroyed && (end = bytes.indexOf('\n', start)) >= 0; start = end + 1) {
      const last = bytes.subarray(start, end);
      onLine(begun.length === 0 ? last : Buffer.concat([...begun.splice(0), last]));
    }
    if (start < bytes.length) begun.push(bytes.subarray(start));
  });
}
