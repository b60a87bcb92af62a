/** A query is translated and run, on views that hold one job. */
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { prepareQuery } from '../../../core/head/features/reports/dialects.ts';
import { InvalidTsql } from '../../../core/head/features/reports/tsql/errors.ts';
import { limits } from '../../../core/model/limits.ts';
import { aReportingDatabase } from '../../support/reporting-database.ts';
import type { Parser } from '../parser.ts';

const listed = (text: string): string[] => text.split(/\s*\|\s*/);

/** Each rule lists its forms, the simplest first. `<rule>` stands for any form of that rule. */
const grammar: Record<string, string[]> = {
  script: listed(`<query> | SELECT <value> FROM JobHistoryView | SELECT <number>, <text>, <time> FROM JobHistoryView |
    DECLARE @v1 <type> = <literal>; SET @v1 = @v1 + @v1; SELECT @v1 = MAX(<value>) FROM JobHistoryView; SELECT @v1 |
    WITH t1 AS (<query>), t2 (c1) AS (SELECT a.c1 FROM t1 a, t1 b) SELECT * FROM t2 /* c */ -- d`),
  query: listed(`SELECT <value> c1 FROM <source> | SELECT DISTINCT <value> c1 FROM <source> WHERE <condition> |
    SELECT TOP (<literal>) PERCENT WITH TIES <value> c1 FROM <source> ORDER BY 1 | (<query>) UNION (<query>) |
    SELECT 1 c1 UNION ALL SELECT <literal> EXCEPT SELECT 2 | SELECT c1 FROM (<query>) d1 ORDER BY c1 OFFSET <literal> ROWS |
    SELECT <aggregate> c1 FROM <source> GROUP BY <value> HAVING COUNT(*) > 0 |
    SELECT <aggregate> OVER (PARTITION BY <value> ORDER BY <value> ROWS 1 PRECEDING) c1 FROM <source> |
    SELECT LAG(<value>, <literal>) OVER (ORDER BY <value>) c1 FROM <source>`),
  source:
    listed(`JobHistoryView | dbo.[JobHistoryView] WITH (NOLOCK) | JobHistoryView LEFT JOIN Node n1 ON <condition> |
    (JobHistoryView CROSS JOIN (VALUES (<literal>, 1)) v1 (x1, y1))`),
  condition: listed(`JobID = 1 | <value> < <value> | <text> LIKE <text> | <text> LIKE <text> ESCAPE <text> |
    NOT <condition> | (<condition> OR <condition>) | <condition> AND <condition> | <value> IS NULL | EXISTS (<query>) |
    <number> IN (<number>, 2) | <value> IN (<query>) | <number> BETWEEN <number> AND <number>`),
  aggregate: listed(
    `COUNT(*) | SUM(<number>) | AVG(<number>) | MIN(<value>) | STDEV(<number>) | STRING_AGG(<text>, ',')`,
  ),
  value:
    listed(`<number> | <text> | <time> | <literal> | (<query>) | CAST(<value> AS <type>) | NULLIF(<value>, <value>) |
    TRY_CONVERT(<type>, <value>) | COALESCE(<value>, <value>) | ISNULL(<value>, <value>) | IIF(<condition>, <value>, NULL) |
    CASE <value> WHEN <value> THEN <value> END`),
  number: listed(`JobID | RunTime | 0 | 2.50 | 1e30 | 2147483647 | - <number> | (<number>) | <number> + <number> |
    <number> * <number> | <number> / <number> | <number> % <number> | ROUND(<number>, <number>) | FLOOR(<number>) |
    POWER(<number>, <number>) | LOG(<number>) | LEN(<text>) | CHARINDEX(<text>, <text>, <number>) | PATINDEX(<text>, <text>) |
    DATEDIFF(<part>, <time>, <time>) | DATEPART(<part>, <time>) | CAST(<value> AS int)`),
  text: listed(`Owner | 'a b' | '%a%_[a-c]' | '[^z-]' | N'é''' | '1.5' | <text> + <text> | TRIM(<text>) | LEFT(<text>, <number>) |
    SUBSTRING(<text>, <number>, <number>) | REPLACE(<text>, <text>, <text>) | REPLICATE(<text>, <number>) | CHAR(<number>) |
    STR(<number>, <number>, <number>) | STUFF(<text>, 1, <number>, <text>) | CONCAT(<value>, <value>) | FORMAT(<number>, 'N2') |
    FORMAT(<time>, 'yyyy-MM') | DATENAME(<part>, <time>) | CONVERT(varchar(30), <value>, 120)`),
  time: listed(`EventTime | '2027-01-02 3:04:05.678 PM' | 'Jan 2 2027' | DATEADD(<part>, <number>, <time>) | <time> - <number> |
    EOMONTH(<time>, <number>) | DATEFROMPARTS(<number>, 1, 1) | CAST(<value> AS datetime)`),
  literal: listed(`1 | NULL | 0.5 | -1e308 | 99999999999999999999 | '' | '20270102'`),
  type: listed(
    `int | bit | bigint | real | float | decimal(38, 10) | char(9) | varchar(max) | date | time(3) | datetime2(1)`,
  ),
  part: listed('day | year | week | ms | isowk'),
};

const expanded = (form: string, rule = (name: string) => rules[name]!): fc.Arbitrary<string> =>
  fc
    .tuple(...form.split(/<(\w+)>/).map((part, place) => (place % 2 ? rule(part) : fc.constant(part))))
    .map((parts) => parts.join(''));

const depth = { maxDepth: 6, depthSize: 0.05, depthIdentifier: 'query' };
const rules: Record<string, fc.Arbitrary<string>> = fc.letrec<Record<string, string>>((rule) =>
  Object.fromEntries(
    Object.entries(grammar).map(([name, forms]) => [
      name,
      fc.oneof(depth, ...forms.map((form) => expanded(form, rule))),
    ]),
  ),
);

/** The text before and after a place where a form holds its own rule. */
const recursions = Object.entries(grammar).flatMap(([name, forms]) =>
  forms.flatMap((form) =>
    Array.from(form.matchAll(new RegExp(`<${name}>`, 'g')), ({ 0: hole, index }) => ({
      name,
      sides: [form.slice(0, index), form.slice(index + hole.length)],
    })),
  ),
);

/** One form within itself, again and again. */
const nests = fc.tuple(fc.constantFrom(...recursions), fc.nat(12)).chain(([{ name, sides }, power]) =>
  fc.tuple(expanded(sides[0]!), rules[name]!, expanded(sides[1]!)).map(([before, core, after]) => {
    const count = Math.min(2 ** power, (limits.sqlLength - 1000) / (before + after).length);
    const nest = before.repeat(count) + core + after.repeat(count);
    return name === 'query' ? nest : `SELECT ${name === 'condition' ? `IIF(${nest}, 1, 0)` : nest} FROM JobHistoryView`;
  }),
);

const stored = aReportingDatabase(1).serialize();

export const tsql: Parser<null> = {
  valid: fc.record({
    text: fc.oneof({ arbitrary: rules['script']!, weight: 9 }, { arbitrary: nests, weight: 1 }),
    context: fc.constant(null),
  }),
  pieces: [
    ...'()[],.;*%-@'.split(''),
    '/*',
    '*/',
    ...' NOT | NULL |max|%a|, *|, t1 a1| SELECT | AS | DISTINCT | OVER ()'.split('|'),
  ],
  maxLength: limits.sqlLength,
  check({ text }) {
    const database = new Database(stored);
    try {
      prepareQuery(database, text, { dialect: 'tsql' }).statement.all();
    } finally {
      database.close();
    }
  },
  isRefusal(error) {
    // SQLite words some faults of a query well. These would be faults of the translation, which the user never sees.
    if (error instanceof Database.SqliteError)
      return !/syntax error|unrecognized|no such|Recursion|tsql\d/.test(error.message);
    return error instanceof InvalidTsql || (error as Error).constructor === Error;
  },
};
