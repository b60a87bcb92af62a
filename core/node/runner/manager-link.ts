import type { Socket } from 'node:net';
import type { Dismissal, OutputFileRead } from '../../contract/node-questions.ts';
import type { Report } from '../../contract/node-reports.ts';
import type { TaskCall } from '../../contract/task-calls.ts';
import type { Reply } from '../../contract/transport.ts';
import { messageOf } from '../../model/refusal.ts';
import { readLines, type RunnerMessage, type RunnerBuild, type RunnerOrder } from '../runner-protocol.ts';
import type { Outbox } from './reports/outbox.ts';
import type { Runner } from './runner.ts';

const idleAfterMs = 60_000;

export const noManager: Reply = { refusal: { code: 'unavailable', message: 'The node manager is not running.' } };

/** A runner's connection to one node manager. */
export class ManagerLink {
  readonly #socket: Socket;
  readonly #runner: Runner;
  readonly #outbox: Outbox;
  readonly #build: RunnerBuild;
  readonly #saveAndExit: () => void;
  readonly #calls = new Map<number, (reply: Reply) => void>();
  #callsMade = 0;
  #linesRead = 0;
  #lastUsedAt = performance.now();

  constructor(socket: Socket, runner: Runner, outbox: Outbox, build: RunnerBuild, saveAndExit: () => void) {
    this.#socket = socket;
    this.#runner = runner;
    this.#outbox = outbox;
    this.#build = build;
    this.#saveAndExit = saveAndExit;
    runner.onMemorySampled = () => this.#send({ type: 'memorySamples', tasks: runner.memoryUses(false) });
    socket.on('close', () => this.#calls.forEach((resolve) => resolve(noManager)));
    readLines(socket, (line) => {
      this.#linesRead++;
      for (const order of JSON.parse(line.toString()) as RunnerOrder[]) this.#handle(order);
    });
  }

  /** Orders that are still on their way are dropped, so none can follow the next manager's snapshot. */
  close(): void {
    this.#socket.destroy();
  }

  async call(call: TaskCall): Promise<Reply> {
    if (this.#socket.destroyed) return noManager;
    const number = ++this.#callsMade;
    this.#send({ type: 'call', number, call });
    return new Promise<Reply>((resolve) => this.#calls.set(number, resolve)).finally(() => this.#calls.delete(number));
  }

  /** An idle runner is made to exit, which would kill a worker that is still finishing after its last step. */
  reportIfIdle(): void {
    if (this.#runner.runningCount > 0 || !this.#runner.workers.isEmpty || !this.#outbox.isEmpty) return;
    if (performance.now() - this.#lastUsedAt >= idleAfterMs) this.#send({ type: 'idle', linesRead: this.#linesRead });
  }

  #send(message: RunnerMessage | Report[]): void {
    if (this.#socket.writable) this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  #handle(order: RunnerOrder): void {
    switch (order.type) {
      case 'welcome':
        this.#runner.renew();
        this.#outbox.resume((frame) => this.#send(frame));
        return this.#runner.resendRankRequests();
      case 'renew':
        return this.#runner.renew();
      case 'run':
        this.#lastUsedAt = performance.now();
        return this.#runner.run(order.launch, order.attempts);
      case 'recall':
        return this.#runner.recall(order.lane, order.count);
      case 'stop':
        return this.#runner.stop(order.id, order.graceMs);
      case 'ranksEnded':
        return this.#runner.ranksEnded(order.id, order.request, order);
      case 'outputTurn':
        return this.#runner.files.sharedOutputs.answered(order);
      case 'appendOutput':
        return this.#runner.appendOutput(order.id);
      case 'stored':
        return this.#outbox.stored(order.ids);
      case 'outputStored':
        return this.#outbox.outputStored(order.id, order.offset);
      case 'reply':
        return this.#calls.get(order.number)?.(order.reply);
      case 'readOutputFile':
        return void this.#readOutputFile(order.number, order.read);
      case 'dismissWorkers':
        return void this.#dismissWorkers(order.number, order.dismissal);
      case 'snapshot':
        this.#outbox.pause();
        return this.#send({ type: 'snapshot', holding: this.#runner.holding, build: this.#build });
      case 'count':
        return this.#send({ type: 'count', running: this.#runner.runningCount });
      case 'memory':
        return this.#send({ type: 'memory', tasks: this.#runner.memoryUses(true) });
      case 'killForMemory':
        return this.#runner.killForMemory(order.id, order.excess);
      case 'shutDown':
        return void this.#shutDown();
    }
  }

  async #readOutputFile(number: number, read: OutputFileRead): Promise<void> {
    this.#lastUsedAt = performance.now();
    this.#send({ type: 'outputFileRead', number, answer: await this.#runner.files.reader.read(read) });
  }

  async #dismissWorkers(number: number, dismissal: Dismissal | null): Promise<void> {
    this.#send({ type: 'workersGone', number, faults: await this.#runner.workers.dismiss(dismissal) });
  }

  async #shutDown(): Promise<void> {
    await this.#runner.stopAll();
    try {
      // If the manager that asked has died meanwhile, a new one may already be using this runner.
      if (!this.#socket.destroyed) this.#saveAndExit();
    } catch (error) {
      this.#send({ type: 'shutDown', failure: messageOf(error) });
    }
  }
}
