import type Database from 'better-sqlite3';
import { equalityKey, sortKey } from './collation.ts';
import { tooComplex } from './errors.ts';
import type { Stored, Type, Value } from './types.ts';

export type Operation = (...args: never[]) => Stored | null;

export function sqlOf(stored: Stored | null): string {
  if (typeof stored === 'string') return `'${stored.replaceAll("'", "''")}'`;
  // SQLite would read a bare whole number in GROUP BY or ORDER BY as the place of a column.
  if (typeof stored === 'bigint') return `(${stored} + 0)`;
  return stored === null ? 'NULL' : `(${stored.toExponential()})`;
}

const maxSqlLength = 4_000_000;
/** For all the parts of a translation, each of which holds those within it. A short part counts as a longer one. */
const maxTotalLength = 30_000_000;
const minCountedLength = 200;

/** Counted across queries, since a function stays with its connection. */
let defined = 0;

/** Lets SQLite call JavaScript wherever its own operators and functions would differ from SQL Server's. */
export class Runtime {
  readonly database: Database.Database;
  readonly now = new Date();
  private readonly names = new Map<string, string>();
  private totalLength = 0;

  constructor(database: Database.Database) {
    this.database = database;
  }

  /** A WITH table or an operand may be translated twice, so each level of nesting can double the work. */
  counted(sql: string): string {
    this.totalLength += Math.max(sql.length, minCountedLength);
    return sql.length > maxSqlLength || this.totalLength > maxTotalLength ? tooComplex() : sql;
  }

  /** One description always gives one name, so that equal expressions have equal SQL, which GROUP BY goes by. */
  private define(description: unknown, register: (name: string) => void): string {
    const key = JSON.stringify(description);
    const name = this.names.get(key) ?? `tsql${defined++}`;
    if (!this.names.has(key)) register(name);
    this.names.set(key, name);
    return name;
  }

  /** The result is NULL if an argument is. The label and the types must tell this operation from every other. */
  call(label: string, args: Value[], type: Type, operation: Operation): Value {
    const name = this.define([label, type, args.map((arg) => arg.type)], (free) =>
      this.database.function(
        free,
        { deterministic: true, varargs: true, safeIntegers: true },
        (...values: unknown[]) => (values.includes(null) ? null : operation(...(values as never[]))),
      ),
    );
    return { sql: `${name}(${args.map(({ sql }) => sql).join(', ')})`, type };
  }

  /** Gives the name by which SQL calls the aggregate. */
  aggregate<State>(label: string, options: Parameters<typeof this.database.aggregate<State>>[1]): string {
    return this.define(label, (free) => this.database.aggregate(free, { ...options, safeIntegers: true }));
  }

  evaluate(sql: string): Stored | null {
    return this.database.prepare<[], Stored | null>(`SELECT ${sql}`).pluck().safeIntegers().get() ?? null;
  }

  /** SQL that is equal for values which SQL Server takes for equal. */
  equalityKey(value: Value): string {
    if (value.type.kind !== 'text') return value.sql;
    if (value.key) return value.key;
    return value.plain ? `lower(${value.sql})` : this.call('equality', [value], value.type, equalityKey).sql;
  }

  sortKey(value: Value): string {
    return value.type.kind === 'text' ? this.call('sort', [value], value.type, sortKey).sql : value.sql;
  }
}
