import type { Socket } from 'node:net';
import type { TaskCall } from '../../contract/task-calls.ts';
import type { Reply } from '../../contract/transport.ts';
import { readLines, type Answer, type Notice, type Question, type RunnerOrder } from '../runner-protocol.ts';
import type { RunnerRecord } from '../runner-record.ts';

const arrayStart = '['.charCodeAt(0);

export interface RunnerListener {
  frame(frame: Buffer): void;
  call(call: TaskCall): Promise<Reply>;
  /** The runner holds nothing, and no order is on its way to it. */
  idle(link: RunnerLink): void;
  /** The runner has ended, or never began. */
  lost(link: RunnerLink): void;
}

/** A node manager's connection to one runner. It takes orders while the runner is still starting. */
export class RunnerLink {
  readonly record: RunnerRecord;
  /** Why the runner could not be started. */
  failure: unknown = null;
  readonly #listener: RunnerListener;
  readonly #questions: { type: Question['type']; resolve: (answer: Answer | null) => void }[] = [];
  #socket: Socket | null = null;
  #unsent = '';
  #linesSent = 0;

  constructor(record: RunnerRecord, connection: Promise<Socket>, listener: RunnerListener) {
    this.record = record;
    this.#listener = listener;
    connection.then(
      (socket) => this.#attach(socket),
      (error: unknown) => {
        this.failure = error;
        this.#lose();
      },
    );
  }

  send(orders: RunnerOrder[]): void {
    if (orders.length === 0) return;
    const line = `${JSON.stringify(orders)}\n`;
    this.#linesSent++;
    if (this.#socket) this.#socket.write(line);
    else this.#unsent += line;
  }

  /** Null if the runner ends before it answers. */
  ask<Type extends Question['type']>(type: Type): Promise<Extract<Answer, { type: Type }> | null> {
    this.send([{ type }]);
    return new Promise((resolve) => this.#questions.push({ type, resolve: resolve as (answer: unknown) => void }));
  }

  #attach(socket: Socket): void {
    this.#socket = socket;
    // A close follows each error.
    socket.on('error', () => {}).on('close', () => this.#lose());
    readLines(socket, (line) => {
      if (line[0] === arrayStart) this.#listener.frame(line);
      else this.#notice(JSON.parse(line.toString()) as Notice);
    });
    socket.write(this.#unsent);
    this.#unsent = '';
  }

  #notice(notice: Notice): void {
    if (notice.type === 'call') {
      const { number, call } = notice;
      void this.#listener.call(call).then((reply) => this.send([{ type: 'reply', number, reply }]));
    } else if (notice.type !== 'idle') {
      const at = this.#questions.findIndex(({ type }) => type === notice.type);
      this.#questions.splice(at, 1)[0]?.resolve(notice);
    } else if (notice.linesRead === this.#linesSent) {
      this.#listener.idle(this);
    }
  }

  #lose(): void {
    this.#listener.lost(this);
    for (const { resolve } of this.#questions.splice(0)) resolve(null);
  }
}
