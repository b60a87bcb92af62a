import type { Statement } from 'better-sqlite3';
import type { Caller } from '../../model/roles.ts';
import type { Journal, Services } from '../services.ts';

const keptForMs = 24 * 3_600_000;

/** Remembers what requests answered, so that a caller who saw no answer can safely ask again. */
export class Requests {
  readonly #journal: Journal;
  readonly #select: Statement<[string, string], { result: string | null }>;
  readonly #insert: Statement<[string, string, string | null, number]>;

  constructor({ store: { cluster }, journal }: Services) {
    this.#journal = journal;
    this.#select = cluster.prepare('SELECT result FROM requests WHERE caller = ? AND id = ?');
    this.#insert = cluster.prepare('INSERT INTO requests (caller, id, result, time) VALUES (?, ?, ?, ?)');
    const forget = cluster.prepare('DELETE FROM requests WHERE time < ?');
    journal.every(3_600_000, () => journal.post(() => forget.run(journal.now - keptForMs)));
  }

  once<Result>(caller: Caller, id: string | undefined, decide: () => Result): Promise<Result> {
    if (id === undefined) return this.#journal.change(decide);
    return this.#journal.change(() => {
      const earlier = this.#select.get(caller.name, id);
      if (earlier) return (earlier.result === null ? undefined : JSON.parse(earlier.result)) as Result;
      const result = decide();
      this.#insert.run(caller.name, id, JSON.stringify(result) ?? null, this.#journal.now);
      return result;
    });
  }
}
