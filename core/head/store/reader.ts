import { Worker } from 'node:worker_threads';
import { installed } from '../../host/installation.ts';
import { Refusal } from '../../model/refusal.ts';

export interface Query {
  sql: string;
  parameters: Record<string, unknown>;
}

export type ReadReply = { results: unknown[][] } | { error: string };

interface Read extends PromiseWithResolvers<unknown[][]> {
  queries: Query[];
}

const idleMs = 60_000;
const mostThreads = 3;
/** A thread takes about as long to start, so quick reads are better off waiting their turn. */
const patienceMs = 40;

/**
 * Reads on other threads, so that no list, however long, delays dispatch. A read that is kept waiting by a slow one gets
 * a thread of its own. The threads end when idle.
 */
export class Reader {
  readonly #file: string;
  readonly #waiting: Read[] = [];
  /** What each is busy with. */
  readonly #threads = new Map<Worker, Read | null>();
  readonly #idle = setTimeout(() => [...this.#threads.values()].some(Boolean) || void this.close(), idleMs).unref();
  #impatience: NodeJS.Timeout | undefined;

  constructor(file: string) {
    this.#file = file;
  }

  /** The rows of each query, all from one snapshot. */
  read(...queries: Query[]): Promise<unknown[][]> {
    const read = { queries, ...Promise.withResolvers<unknown[][]>() };
    this.#waiting.push(read);
    this.#handOut();
    return read.promise;
  }

  async all<Row>(sql: string, parameters: Query['parameters'] = {}): Promise<Row[]> {
    return (await this.read({ sql, parameters }))[0] as Row[];
  }

  async close(): Promise<void> {
    const threads = [...this.#threads.keys()];
    for (const read of [...this.#threads.values(), ...this.#waiting.splice(0)])
      read?.reject(new Refusal('unavailable', 'The head node closed its database. Try again.'));
    this.#threads.clear();
    await Promise.all(threads.map((thread) => thread.terminate()));
  }

  #handOut(mayGrow: boolean = this.#threads.size === 0): void {
    if (mayGrow && this.#waiting.length > 0) this.#threads.set(this.#start(), null);
    for (const [thread, busyWith] of this.#threads) {
      const read = busyWith ? undefined : this.#waiting.shift();
      if (!read) continue;
      this.#threads.set(thread, read);
      thread.postMessage(read.queries);
      this.#stopWaiting();
    }
    if (this.#waiting.length === 0 || this.#threads.size >= mostThreads) return;
    this.#impatience ??= setTimeout(() => {
      this.#stopWaiting();
      this.#handOut(true);
    }, patienceMs).unref();
  }

  #stopWaiting(): void {
    clearTimeout(this.#impatience);
    this.#impatience = undefined;
  }

  #start(): Worker {
    const thread = new Worker(installed('dist/head/reader.js'), { workerData: this.#file });
    thread.on('message', (reply: ReadReply) => {
      const read = this.#threads.get(thread);
      if (!read) return;
      this.#threads.set(thread, null);
      this.#idle.refresh();
      if ('error' in reply) read.reject(new Error(reply.error));
      else read.resolve(reply.results);
      this.#handOut();
    });
    return thread.on('error', (error) => {
      this.#threads.get(thread)?.reject(error);
      this.#threads.delete(thread);
      this.#handOut();
    });
  }
}
