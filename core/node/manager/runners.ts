import type { Socket } from 'node:net';
import type { TaskCall } from '../../contract/task-calls.ts';
import type { Reply } from '../../contract/transport.ts';
import type { DataFolder } from '../../host/data-folder.ts';
import type { ServiceLog } from '../../host/service-log.ts';
import { Refusal } from '../../model/refusal.ts';
import type { RunnerOrder } from '../runner-protocol.ts';
import { RunnerRecord } from '../runner-record.ts';
import { beginEpoch, currentEpoch } from './epoch.ts';
import { RunnerLink } from './runner-link.ts';
import { callRunner, startRunner } from './runner-process.ts';
import { system } from './this-system.ts';

export interface RunnersListener {
  frame(frame: Buffer): void;
  call(call: TaskCall, account: string | null): Promise<Reply>;
  /** What the head was last told of the node's attempts no longer holds. */
  lost(): void;
}

/** The node's runners, one for each account. All that is known of them is in their records and in themselves. */
export class Runners {
  readonly #folder: DataFolder;
  readonly #log: ServiceLog;
  readonly #listener: RunnersListener;
  readonly #links = new Set<RunnerLink>();
  /** The head's last one, for a runner that starts after it. */
  #welcome: RunnerOrder[] = [];
  #settling: Promise<unknown> = Promise.resolve();
  #losses = 0;
  #shuttingDown = false;

  constructor(folder: DataFolder, log: ServiceLog, listener: RunnersListener) {
    this.#folder = folder;
    this.#log = log;
    this.#listener = listener;
  }

  /** Finds the runners of earlier managers, and starts the owner's so that no task has to wait for it. */
  async open(): Promise<void> {
    await this.#settle();
    if (!this.#shuttingDown && !this.#linkFor(null)) this.#start(new RunnerRecord(this.#folder, null).create());
  }

  /** What `hello` says of the node's attempts. It silences the runners, so it is not taken for a connection that is past. */
  async snapshot(isWanted: () => boolean): Promise<{ epoch: string; holding: number[] }> {
    const losses = this.#losses;
    await this.open();
    if (!isWanted()) throw new Error('the connection was given up');
    const links = [...this.#links];
    const answers = await Promise.all(links.map((link) => link.ask('snapshot')));
    if (losses !== this.#losses) throw links.find(({ failure }) => failure)?.failure ?? new Error('a runner has ended');
    return { epoch: currentEpoch(this.#folder), holding: answers.flatMap((answer) => answer?.holding ?? []) };
  }

  /** A `run` goes to its account's runner. The rest go to all, and each ignores the ids that it does not hold. */
  pass(orders: RunnerOrder[]): void {
    for (const order of orders) {
      if (order.type === 'welcome') this.#welcome = [order];
      if (order.type !== 'run' || this.#linkFor(order.launch.account)) continue;
      this.#start(new RunnerRecord(this.#folder, order.launch.account).create()).send(this.#welcome);
    }
    const isFor = (link: RunnerLink, order: RunnerOrder): boolean =>
      order.type !== 'run' || this.#linkFor(order.launch.account) === link;
    for (const link of this.#links) link.send(orders.filter((order) => isFor(link, order)));
  }

  async runningTasks(): Promise<number> {
    const answers = await Promise.all([...this.#links].map((link) => link.ask('count')));
    return answers.reduce((sum, answer) => sum + (answer?.running ?? 0), 0);
  }

  /** Resolves when the tasks and the runners are gone, and what the head has not stored is on disk. */
  async shutDown(): Promise<void> {
    this.#shuttingDown = true;
    try {
      await this.#settle();
      const failed = (await Promise.all([...this.#links].map((link) => link.ask('shutDown')))).find(Boolean);
      if (failed) {
        throw new Refusal(
          'unavailable',
          `The node runs on, because it cannot save its tasks' results: ${failed.failure}.`,
        );
      }
      await this.#settle();
    } catch (error) {
      this.#shuttingDown = false;
      throw error;
    }
  }

  #linkFor(account: string | null): RunnerLink | undefined {
    for (const link of this.#links) if (link.record.account === account) return link;
    return undefined;
  }

  #start(record: RunnerRecord): RunnerLink {
    return this.#link(record, startRunner(record));
  }

  #link(record: RunnerRecord, connection: Promise<Socket>): RunnerLink {
    const link = new RunnerLink(record, connection, {
      frame: (frame) => this.#listener.frame(frame),
      call: (call) => this.#listener.call(call, record.account),
      idle: () => {
        this.#links.delete(link);
        record.remove();
      },
      lost: () => void this.#lost(link),
    });
    this.#links.add(link);
    return link;
  }

  async #lost(link: RunnerLink): Promise<void> {
    if (!this.#links.delete(link)) return;
    this.#losses++;
    if (this.#shuttingDown) return;
    if (link.failure) this.#log.error('Could not start a runner', link.failure);
    else await this.#settle().catch((error: unknown) => this.#log.error('Could not clear up after a runner', error));
    if (!this.#shuttingDown) this.#listener.lost();
  }

  /** Deals with each record that has no link, one pass at a time. */
  #settle(): Promise<void> {
    const pass = this.#settling.then(async () => {
      const linked = new Set([...this.#links].map(({ record }) => record.id));
      for (const record of RunnerRecord.all(this.#folder)) if (!linked.has(record.id)) await this.#recover(record);
    });
    this.#settling = pass.catch(() => {});
    return pass;
  }

  async #recover(record: RunnerRecord): Promise<void> {
    const socket = await callRunner(record);
    if (socket) return void this.#link(record, Promise.resolve(socket));
    const saved = record.saved();
    if (saved === 'results') {
      if (!this.#shuttingDown) this.#start(record.successor());
      return;
    }
    if (saved === null) {
      this.#log.write('Warning', `The runner for ${record.account ?? 'the owner'} has died. Ending its tasks.`);
      // In this order, a manager that is killed half-way leaves the next one to do it all again.
      await system.killProcessesOf(record.id);
      beginEpoch(this.#folder);
    }
    record.remove();
  }
}
