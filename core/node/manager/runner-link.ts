import type { Socket } from 'node:net';
import type { Dismissal, OutputFileAnswer, OutputFileRead } from '../../contract/node-questions.ts';
import type { Report } from '../../contract/node-reports.ts';
import type { TaskCall } from '../../contract/task-calls.ts';
import type { Reply } from '../../contract/transport.ts';
import { Refusal } from '../../model/refusal.ts';
import {
  readLines,
  type Answer,
  type MemoryUse,
  type RunnerMessage,
  type Question,
  type RunnerOrder,
} from '../runner-protocol.ts';
import type { RunnerRecord } from '../runner-record.ts';

const arrayStart = '['.charCodeAt(0);
/** Checks run once a second. They are counted, not timed, because the manager may itself have been frozen. */
const maxSilentChecks = 10;

interface PendingQuestion {
  type: Question['type'];
  resolve: (answer: Answer | null) => void;
  reject: (refusal: Refusal) => void;
}

export interface RunnerListener {
  frame(frame: Buffer): void;
  call(call: TaskCall): Promise<Reply>;
  memorySampled(): void;
  /** The runner has no attempts, and no order is on its way to it. */
  idle(link: RunnerLink): void;
  /** The runner has exited, or could not be started. */
  lost(link: RunnerLink): void;
}

/** A node manager's connection to one runner. Orders are buffered while the runner is starting. */
export class RunnerLink {
  readonly record: RunnerRecord;
  /** Why the runner could not be started. */
  failure: unknown = null;
  /** Resolves when the runner has ended. */
  readonly ended: Promise<void>;
  /** How many checks have run since the runner's last message. */
  silentChecks = 0;
  memorySamples: MemoryUse[] = [];
  /** False for a runner from before workers, which would never answer a dismissal. */
  runsWorkers: boolean = true;
  readonly #listener: RunnerListener;
  readonly #end = Promise.withResolvers<void>();
  readonly #questions: PendingQuestion[] = [];
  readonly #reads = new Map<number, (answer: OutputFileAnswer) => void>();
  readonly #dismissals = new Map<number, PromiseWithResolvers<string[]>>();
  #lastNumber = 0;
  /** Once the runner is retired, the attempts that it still holds. */
  #remainingAttempts: Set<number> | null = null;
  #isLeaving = false;
  #socket: Socket | null = null;
  #unsent = '';
  #linesSent = 0;

  constructor(record: RunnerRecord, connection: Promise<Socket>, listener: RunnerListener) {
    this.record = record;
    this.#listener = listener;
    this.ended = this.#end.promise;
    connection.then(
      (socket) => this.#attach(socket),
      (error: unknown) => {
        this.failure = error;
        this.#disconnected();
      },
    );
  }

  get isRetired(): boolean {
    return this.#remainingAttempts !== null;
  }

  /** Whether it has yet to accept the connection. */
  get isStarting(): boolean {
    return this.#socket === null;
  }

  get isStuck(): boolean {
    return this.silentChecks >= maxSilentChecks;
  }

  get fault(): string {
    return `The runner for ${this.record.account ?? 'the owner'} does not answer.`;
  }

  /** A retired runner gets no new attempts, and is idle once those that it holds are stored or returned. */
  retire(holding: number[]): void {
    this.#remainingAttempts = new Set(holding);
    this.#release([]);
  }

  /** Pings the runner. If it has been silent for too long, its pending questions are rejected. */
  check(): void {
    if (this.isStarting) return;
    if (this.silentChecks++ === 0) this.ask('count').catch(() => {});
    if (this.isStuck) for (const { reject } of this.#questions) reject(new Refusal('unavailable', this.fault));
  }

  send(orders: RunnerOrder[]): void {
    if (orders.length === 0) return;
    const line = `${JSON.stringify(orders)}\n`;
    this.#linesSent++;
    if (this.#socket) this.#socket.write(line);
    else this.#unsent += line;
    if (this.isRetired) this.#release(orders.flatMap((order) => (order.type === 'stored' ? order.ids : [])));
  }

  /** Resolves to null if the runner exits before it answers. Rejects if the runner is stuck. */
  ask<Type extends Question['type']>(type: Type): Promise<Extract<Answer, { type: Type }> | null> {
    return new Promise((resolve, reject) => {
      if (this.isStuck) throw new Refusal('unavailable', this.fault);
      this.send([{ type }]);
      this.#questions.push({ type, resolve: resolve as (answer: unknown) => void, reject });
    });
  }

  async readOutputFile(read: OutputFileRead): Promise<OutputFileAnswer> {
    if (this.isStuck) return { problem: "the runner of the task's account does not answer" };
    const number = ++this.#lastNumber;
    this.send([{ type: 'readOutputFile', number, read }]);
    return new Promise<OutputFileAnswer>((resolve) => this.#reads.set(number, resolve)).finally(() =>
      this.#reads.delete(number),
    );
  }

  /** Resolves when the workers are gone, to how any of them failed to leave. */
  async dismissWorkers(dismissal: Dismissal | null): Promise<string[]> {
    if (!this.runsWorkers) return [];
    const [number, answer] = [++this.#lastNumber, Promise.withResolvers<string[]>()];
    this.#dismissals.set(number, answer);
    this.send([{ type: 'dismissWorkers', number, dismissal }]);
    return answer.promise.finally(() => this.#dismissals.delete(number));
  }

  #release(ids: number[]): void {
    for (const id of ids) this.#remainingAttempts?.delete(id);
    if (this.#remainingAttempts?.size !== 0 || this.#isLeaving) return;
    this.#isLeaving = true;
    // An idle runner is made to exit, which would kill its workers before they had seen the end of their input.
    this.dismissWorkers(null).then(
      () => this.#listener.idle(this),
      // The runner has ended, which `lost` deals with.
      () => {},
    );
  }

  #onFrame(frame: Buffer): void {
    this.#listener.frame(frame);
    if (!this.isRetired) return;
    const reports = JSON.parse(frame.toString()) as Report[];
    this.#release(reports.flatMap((report) => (report.type === 'returned' ? report.ids : [])));
  }

  #attach(socket: Socket): void {
    this.#socket = socket;
    // A close follows each error.
    socket.on('error', () => {}).on('close', () => this.#disconnected());
    readLines(socket, (line) => {
      this.silentChecks = 0;
      if (line[0] === arrayStart) this.#onFrame(line);
      else this.#onMessage(JSON.parse(line.toString()) as RunnerMessage);
    });
    socket.write(this.#unsent);
    this.#unsent = '';
  }

  #onMessage(message: RunnerMessage): void {
    if (message.type === 'call') {
      const { number, call } = message;
      void this.#listener.call(call).then((reply) => this.send([{ type: 'reply', number, reply }]));
    } else if (message.type === 'outputFileRead') {
      this.#reads.get(message.number)?.(message.answer);
    } else if (message.type === 'workersGone') {
      this.#dismissals.get(message.number)?.resolve(message.faults);
    } else if (message.type === 'memorySamples') {
      this.memorySamples = message.tasks;
      this.#listener.memorySampled();
    } else if (message.type !== 'idle') {
      const at = this.#questions.findIndex(({ type }) => type === message.type);
      if (at >= 0) this.#questions.splice(at, 1)[0]?.resolve(message);
    } else if (message.linesRead === this.#linesSent) {
      this.#listener.idle(this);
    }
  }

  #disconnected(): void {
    this.#listener.lost(this);
    this.#end.resolve();
    for (const { resolve } of this.#questions.splice(0)) resolve(null);
    for (const { reject } of this.#dismissals.values()) reject(new Refusal('unavailable', 'A runner has ended.'));
    for (const resolve of this.#reads.values()) resolve({ problem: "the runner of the task's account has ended" });
  }
}
