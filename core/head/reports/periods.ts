import type { Database, Statement } from 'better-sqlite3';

export type Period<State> = State & { name: string; start: number; end: number | null };

/** The states of named things through time, in a table whose other columns are the state's fields. */
export class Periods<State extends Record<string, string | number>> {
  readonly present: Map<string, Period<State>>;
  readonly #fields: (keyof State & string)[];
  readonly #insert: Statement<[Period<State>]>;
  readonly #end: Statement<[number, string]>;
  readonly #since: Statement<[number], Period<State>>;
  readonly #ofOneSince: Statement<[{ name: string; time: number }], Period<State>>;

  constructor(database: Database, table: string, fields: (keyof State & string)[]) {
    const select = `SELECT name, start_time AS start, end_time AS "end", ${fields.join(', ')}, rowid FROM ${table}`;
    this.#fields = fields;
    this.#insert = database.prepare(
      `INSERT INTO ${table} (name, start_time, ${fields.join(', ')}) VALUES (@name, @start, @${fields.join(', @')})`,
    );
    this.#end = database.prepare(`UPDATE ${table} SET end_time = ? WHERE name = ? AND end_time IS NULL`);
    this.#since = database.prepare(
      `${select} WHERE end_time >= ? UNION ALL ${select} WHERE end_time IS NULL ORDER BY rowid`,
    );
    this.#ofOneSince = database.prepare(`${select} WHERE name = @name AND end_time > @time
      UNION ALL ${select} WHERE name = @name AND end_time IS NULL ORDER BY rowid`);
    this.present = new Map(this.since(Number.MAX_SAFE_INTEGER).map((period) => [period.name, period]));
  }

  /** Begins a period, unless the state is as it was. Null ends the last one. */
  set(name: string, state: State | null, time: number): void {
    const last = this.present.get(name);
    if (this.#fields.every((field) => last?.[field] === state?.[field])) return;
    const start = Math.max(time, last?.start ?? 0);
    this.#end.run(start, name);
    this.present.delete(name);
    if (!state) return;
    const period = { ...state, name, start, end: null };
    this.#insert.run(period);
    this.present.set(name, period);
  }

  /** Oldest first. */
  since(time: number): Period<State>[] {
    return this.#since.all(time);
  }

  ofOneSince(name: string, time: number): Period<State>[] {
    return this.#ofOneSince.all({ name, time });
  }
}
