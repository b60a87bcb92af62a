import type Database from 'better-sqlite3';
import { messageOf } from '../../../../model/refusal.ts';
import { convert } from './conversions.ts';
import { invalid, notSupported, tooComplex } from './errors.ts';
import { Expressions } from './expressions.ts';
import { parseScript } from './parse-script.ts';
import { Queries } from './queries.ts';
import { Runtime, sqlOf } from './runtime.ts';
import { Scope } from './scope.ts';
import type { Expression, Statement } from './syntax.ts';
import { int, typeNamed, type Stored, type Type, type Value } from './types.ts';

/** Works out a script's variables, and translates the one query that gives its result. */
class Script {
  private readonly runtime: Runtime;
  private readonly variables = new Map<string, Value>([['@@datefirst', { sql: sqlOf(7n), type: int }]]);
  result: string | undefined;

  constructor(database: Database.Database) {
    this.runtime = new Runtime(database);
  }

  private readonly variable = (name: string): Value =>
    this.variables.get(name.toLowerCase()) ??
    (name.startsWith('@@') ? notSupported(name) : invalid(`${name} is not declared`));

  run(statement: Statement): void {
    if (statement.is === 'declare') return this.assign(statement.name, typeNamed(statement.type, 1), statement.value);
    if (statement.is === 'assign')
      return this.assign(statement.name, this.variable(statement.name).type, statement.value);
    const { query, tables } = statement;
    const queries = new Queries(this.runtime, this.variable, tables);
    const items = query.body.is === 'select' ? query.body.items : [];
    const names = items.flatMap((item) => (item.is === 'value' && item.variable) || []);
    if (names.length === 0) {
      if (this.result) notSupported('a second SELECT that returns rows');
      this.result = queries.result(query);
      return;
    }
    if (
      query.body.is === 'select' &&
      query.body.from.length === 0 &&
      !query.body.where &&
      names.length === items.length
    ) {
      // Each may use the ones before it.
      for (const item of items) if (item.is === 'value') this.run({ is: 'assign', name: item.name, value: item.value });
      return;
    }
    const { sql, columns } = queries.query(query);
    if (names.length !== columns.length) invalid('a SELECT cannot both set variables and return rows');
    this.assignRow(names, sql, columns);
  }

  private assign(name: string, type: Type, expression: Expression): void {
    const value = new Expressions(new Queries(this.runtime, this.variable), new Scope()).value(expression);
    this.variables.set(name.toLowerCase(), {
      sql: sqlOf(this.runtime.evaluate(convert(this.runtime, value, type).sql)),
      type,
    });
  }

  /** With no row, the variables stay as they are. */
  private assignRow(names: string[], sql: string, columns: Value[]): void {
    const types = names.map((name) => this.variable(name).type);
    const converted = columns.map((column, place) => convert(this.runtime, column, types[place] ?? column.type));
    const [row, another] = this.runtime.database
      .prepare<[], (Stored | null)[]>(`SELECT ${converted.map((value) => value.sql).join(', ')} FROM (${sql}) LIMIT 2`)
      .raw()
      .safeIntegers()
      .all();
    if (another) notSupported('a SELECT that sets variables from several rows');
    for (const [place, name] of row ? names.entries() : [])
      this.variables.set(name.toLowerCase(), { ...this.variable(name), sql: sqlOf(row?.[place] ?? null) });
  }
}

/** Prepares the translation into SQLite's dialect, which calls functions that this adds to the database. */
export function prepareTsql(database: Database.Database, tsql: string): Database.Statement<[], unknown[]> {
  const script = new Script(database);
  try {
    for (const statement of parseScript(tsql)) script.run(statement);
    return database.prepare(script.result ?? invalid('there is no SELECT that returns rows'));
  } catch (error) {
    // SQLite's parser says so of a translation that is nested too deeply for it.
    if (messageOf(error) === 'Recursion limit') tooComplex();
    throw error;
  }
}
