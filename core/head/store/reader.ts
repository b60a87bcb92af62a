import { Worker } from 'node:worker_threads';
import { installed } from '../../host/installation.ts';
import { Refusal } from '../../model/refusal.ts';

export interface Query {
  sql: string;
  parameters: Record<string, unknown>;
}

export type ReadRequest = { id: number; queries: Query[] };
export type ReadReply = { id: number; results: unknown[][] } | { id: number; error: string };

const idleMs = 60_000;

/** Reads on another thread, so that no list, however long, delays dispatch. The thread ends when idle. */
export class Reader {
  readonly #file: string;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown[][]>>();
  readonly #idle = setTimeout(() => this.#waiting.size === 0 && void this.close(), idleMs).unref();
  #thread: Worker | null = null;
  #lastId = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** The rows of each query, all from one snapshot. */
  read(...queries: Query[]): Promise<unknown[][]> {
    const id = ++this.#lastId;
    const reply = Promise.withResolvers<unknown[][]>();
    this.#waiting.set(id, reply);
    this.#thread ??= this.#start();
    this.#thread.postMessage({ id, queries } satisfies ReadRequest);
    return reply.promise;
  }

  async all<Row>(sql: string, parameters: Query['parameters'] = {}): Promise<Row[]> {
    return (await this.read({ sql, parameters }))[0] as Row[];
  }

  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = null;
    this.#fail(new Refusal('unavailable', 'The head node closed its database. Try again.'));
    await thread?.terminate();
  }

  #start(): Worker {
    return new Worker(installed('dist/head/reader.js'), { workerData: this.#file })
      .on('message', (reply: ReadReply) => {
        const waiter = this.#waiting.get(reply.id);
        this.#waiting.delete(reply.id);
        this.#idle.refresh();
        if ('error' in reply) waiter?.reject(new Error(reply.error));
        else waiter?.resolve(reply.results);
      })
      .on('error', (error) => {
        this.#thread = null;
        this.#fail(error);
      });
  }

  #fail(error: unknown): void {
    for (const waiter of this.#waiting.values()) waiter.reject(error);
    this.#waiting.clear();
  }
}
