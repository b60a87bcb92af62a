/** A query is read as T-SQL, unless it names a dialect or has something that only SQLite accepts. */
import type Database from 'better-sqlite3';
import { messageOf } from '../../../model/refusal.ts';
import { namedDialect, type Dialect } from '../../../model/sql-dialects.ts';
import { InvalidTsql } from './tsql/errors.ts';
import { prepareTsql } from './tsql/script.ts';
import { tokenize } from './tsql/tokens.ts';
import { hideAdminJobs, prepareOnViews } from './views-only.ts';

export interface PreparedQuery {
  statement: Database.Statement<[], unknown[]>;
  dialect: Dialect;
}

/** The functions of SQLite whose names T-SQL has too, as functions, keywords or types. */
const sharedNames = new Set(
  `abs acos asin atan avg ceiling char coalesce concat concat_ws cos count cume_dist current_date current_timestamp degrees
  dense_rank exp first_value floor format if iif json_array json_object lag last_value lead like log log10 lower ltrim max
  min ntile nullif percent_rank percentile_cont percentile_disc pi power radians rank replace round row_number rtrim sign
  sin soundex sqrt string_agg substring sum tan trim unicode unistr upper`.split(/\s+/),
);

/** A word or a function that only SQLite has. It settles the matter even if some T-SQL before it would be refused. */
function sqliteWord(database: Database.Database, sql: string): string | undefined {
  const functions = new Set(database.prepare('SELECT name FROM pragma_function_list WHERE builtin').pluck().all());
  return tokenize(sql).find(({ key }, place, tokens) => {
    const [name, next] = [key.toLowerCase(), tokens[place + 1]];
    if (key === 'LIMIT') return next?.kind === 'number' || next?.key === '-';
    if (key === 'RECURSIVE') return tokens[place - 1]?.key === 'WITH' && next?.key !== 'AS' && next?.key !== '(';
    if (key === 'COLLATE') return /^(NOCASE|BINARY|RTRIM)$/.test(next?.key ?? '');
    const before = tokens[place - 1];
    const isType =
      before?.key === 'AS' || before?.kind === 'variable' || /^(TRY_)?CONVERT$/.test(tokens[place - 2]?.key ?? '');
    const isCall = next?.key === '(' && !isType;
    return key === '||' || (isCall && (key === 'USING' || (functions.has(name) && !sharedNames.has(name))));
  })?.text;
}

/** A time or a bit that is compared with a literal which only T-SQL reads as one. */
const tsqlLiteral =
  /\b(?:(?:Event|Submit|Start|End)Time|Date)]?\s*(?:[<>=!]+|BETWEEN)\s*('(?:\d+\/|\d{8}|[\d-]+T)[^']*')|\b(?:Preemptable|RunUntilCanceled|IsExclusive|FailOnTaskFailure)]?\s*[<>=!]+\s*('(?:True|False)')/i;

/** SQLite has no types for times. It takes a CAST to one for a CAST to a number, which leaves only the year. */
function timeTypeInCast(sql: string): string | undefined {
  const enclosing: (string | undefined)[] = [];
  return tokenize(sql).find(({ key }, place, tokens) => {
    const before = tokens[place - 1]?.key;
    if (key === '(') enclosing.push(before);
    if (key === ')') enclosing.pop();
    return enclosing.at(-1) === 'CAST' && before === 'AS' && /^(DATE|TIME|DATETIME2?|SMALLDATETIME)$/.test(key);
  })?.text;
}

function isPrepared(prepare: () => PreparedQuery): boolean {
  try {
    return prepare().statement.reader;
  } catch {
    return false;
  }
}

export function prepareQuery(
  database: Database.Database,
  sql: string,
  { dialect = namedDialect(sql), viewsOnly = false }: { dialect?: Dialect; viewsOnly?: boolean } = {},
): PreparedQuery {
  // SQLite stops reading at a NUL, and would run the part before it as if it were the whole query.
  if (sql.includes('\0')) throw new Error('it holds a NUL character');
  if (viewsOnly) hideAdminJobs(database);
  // The translation names nothing but views, so it needs no such check.
  const asTsql = (): PreparedQuery => ({ statement: prepareTsql(database, sql), dialect: 'tsql' });
  const asSqlite = (): PreparedQuery => ({
    statement: viewsOnly ? prepareOnViews(database, sql) : database.prepare(sql),
    dialect: 'sqlite',
  });
  if (dialect) return dialect === 'tsql' ? asTsql() : asSqlite();

  const word = sqliteWord(database, sql);
  let notTsql = `there is no ${word}`;
  try {
    if (!word) return asTsql();
  } catch (error) {
    if (!(error instanceof InvalidTsql)) {
      const advice = isPrepared(asSqlite)
        ? `; if the query is SQLite's, start it with the line "-- dialect: sqlite"`
        : '';
      throw new Error(`as T-SQL: ${messageOf(error)}${advice}`, { cause: error });
    }
    notTsql = error.message;
  }
  try {
    const prepared = asSqlite();
    const misread = tsqlLiteral.exec(sql);
    if (misread) throw new Error(`${misread[1] ?? misread[2]} would be compared as text`);
    const timeType = timeTypeInCast(sql);
    if (timeType) throw new Error(`CAST to ${timeType} would give a number`);
    return prepared;
  } catch (error) {
    const notSqlite = messageOf(error);
    throw new Error(notSqlite === notTsql ? notTsql : `as T-SQL: ${notTsql}; as SQLite: ${notSqlite}`, {
      cause: error,
    });
  }
}
