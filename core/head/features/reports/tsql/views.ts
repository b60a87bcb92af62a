/** The reporting views with the types that their columns have in HPC Pack. Nothing else can be named in T-SQL. */
import type Database from 'better-sqlite3';
import { invalid } from './errors.ts';
import { bigint, datetime, int, text, typeOf, type Type, type Value } from './types.ts';

/** A column's `sql` is its name within the table. */
export type Column = Value & { name: string };

export interface Table {
  sql: string;
  columns: Column[];
}

const columnTypes: [RegExp, Type][] = [
  [/^(Event|Submit|Start|End)Time$/, datetime],
  [/^Date$/, typeOf('smalldatetime')],
  [/^(Preemptable|RunUntilCanceled|IsExclusive|FailOnTaskFailure)$/, typeOf('bit')],
  [/Time$|^(AllocationHistoryID|MemoryUsed|NumberOfCalls|Call.*)$/, bigint],
  [/(ID|Count)$|^(NumberOf|MemorySize)/i, int],
  [/^(Owner|CanceledBy)$/, { ...text(80), isUser: true }],
  [/^Project$/, text(80)],
  [/^(NodeName|PoolName)$/, text(64)],
  [/^(Name|Service|Property.*)$/, text(128)],
  [/^Template$/, text(50)],
  [/^State$/, text(8)],
  [/^Type$/, text(7)],
  [/^(Priority|Event)$/, text(11)],
  [/^License$/, text(160)],
  [/^GroupName$/, text(256)],
];
const plainColumns = /^(NodeName|State|Type|Priority|Event)$/;

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** A view's query, with its times left as the milliseconds that are stored and indexed. */
function queryOf(database: Database.Database, view: string, schema: 'temp' | 'main'): string | undefined {
  return database
    .prepare<[string], string>(
      `SELECT sql FROM ${schema}.sqlite_schema WHERE type = 'view' AND name = ? COLLATE NOCASE`,
    )
    .pluck()
    .get(view)
    ?.replace(/^.*?\bAS\b/s, '')
    .replaceAll(/strftime\('[^']*', (\w+) \/ 1000\.0, 'unixepoch'\)/g, '$1')
    .replaceAll(/\bmain\.(\w+)/g, (_, stored: string) => `(${queryOf(database, stored, 'main')})`);
}

export function viewNamed(database: Database.Database, view: string): Table {
  const sql =
    view.toLowerCase() === 'node'
      ? 'SELECT NodeID, NodeName, NumberofCore AS NumberOfCores FROM NodeView'
      : // A temporary view goes before the stored one, as in SQLite. It hides what the caller may not see.
        (queryOf(database, view, 'temp') ?? queryOf(database, view, 'main') ?? invalid(`no such table: ${view}`));
  const columns = database
    .prepare(sql)
    .columns()
    .map(({ name }): Column => {
      const type = columnTypes.find(([pattern]) => pattern.test(name))?.[1] ?? text();
      return { name, type, sql: identifier(name), plain: plainColumns.test(name), wholeDay: name === 'Date' };
    });
  const stored = columns.map(({ sql: name, wholeDay }) => (wholeDay ? `unixepoch(${name}) * 1000 AS ${name}` : name));
  return { sql: `SELECT ${stored.join(', ')} FROM (${sql})`, columns };
}
