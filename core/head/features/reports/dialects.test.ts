import * as fc from 'fast-check';
import { DateTime } from 'luxon';
import { describe, expect, test } from 'vitest';
import { propertyRuns } from '../../../../tests/support/property-runs.ts';
import { aReportingDatabase } from '../../../../tests/support/reporting-database.ts';
import { savedQueryDialect } from '../../kernel/store/migrations/0002/saved-queries.ts';
import { prepareQuery } from './dialects.ts';

const database = aReportingDatabase();
const prepared = (sql, options?) => prepareQuery(database, sql, options);
const rows = (sql, options?) => prepared(sql, options).statement.raw().all();
const asTsql = { dialect: 'tsql' };
const jobs = 'FROM JobHistoryView';

test.each([
  [
    `USE [HPCReporting]
     GO
     SET NOCOUNT ON /* a /* nested */ comment */
     DECLARE @from datetime, @to datetime, @rate decimal(5, 2) = 0.35
     SET @from = '01/01/2027'
     SELECT @to = DATEADD(mm, 1, @from)
     SELECT [User] = UPPER(SUBSTRING(Owner, CHARINDEX('\\', Owner) + 1, 80)), SUM(RunTime) / 3600000.0 AS 'Hours',
       CAST(SUM(RunTime / 3600000.0) * @rate AS decimal(10, 2)) Charge
     FROM [HPCReporting].[HpcReportingView].[JobHistoryView] WITH (NOLOCK)
     WHERE EventTime >= @from AND EventTime < @to GROUP BY Owner ORDER BY Charge DESC`,
    ['ANA', 2.166666666, 0.76, 'BO', 0.666666666, 0.23],
  ],
  [
    `SELECT [Date], V.UtilizedTime / N.NumberOfCores, ROUND(100.0 * UtilizedTime / NULLIF(CoreAvailableTime, 0), 1)
     FROM dbo.DailyNodeStatView V INNER JOIN Node N ON N.NodeName = V.NodeName
     WHERE CONVERT(DATE, [Date]) = CONVERT(DATE, CAST('20270103 9:00' AS datetime) - 1)`,
    ['2027-01-02', 25_000, 33.3],
  ],
  [
    `SELECT A.NodeName, SUM(DATEDIFF(minute, A.StartTime, ISNULL(A.EndTime, GETUTCDATE()))) FROM AllocationHistoryView A
     LEFT JOIN JobHistoryView J ON A.JobID = J.JobId JOIN NodeGroupView G ON G.GroupID = 1
     WHERE J.Type <> 'admin' GROUP BY A.NodeName ORDER BY 1`,
    ['N1', 130, 'n2', 40],
  ],
  [
    `SELECT CONVERT(char(7), EventTime, 120), SUM(IIF(State = 'finished', 1, 0)) * 100 / COUNT(*) ${jobs}
     GROUP BY CONVERT(char(7), EventTime, 120) HAVING COUNT(*) > 1`,
    ['2027-01', 66],
  ],
  [`SELECT DATEADD(wk, DATEDIFF(wk, 0, MAX(EventTime)), 0) ${jobs}`, ['2027-02-01 00:00:00.000']],
  [`SELECT JobID ${jobs} J WHERE RunTime = (SELECT MAX(RunTime) ${jobs} WHERE Owner = J.Owner) ORDER BY 1`, [1, 3, 4]],
  [`SELECT JobID ${jobs} J WHERE NOT EXISTS (SELECT * ${jobs} WHERE JobID > J.JobID)`, [4]],
  [`SELECT COUNT(*) ${jobs} WHERE Project IN (SELECT UPPER(Project) ${jobs} WHERE JobID = 1)`, [2]],
  [`SELECT TOP 2 WITH TIES RunTime / 60000 ${jobs} ORDER BY RunTime DESC`, [90, 40, 40]],
  [`SELECT TOP (30) PERCENT JobID ${jobs} ORDER BY EventTime DESC`, [4, 3]],
  [`SELECT JobID ${jobs} ORDER BY JobID OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY`, [2, 3]],
  [`SELECT SUM(JobID / 2.0) OVER (ORDER BY JobID ROWS 1 PRECEDING) ${jobs} ORDER BY JobID`, [0.5, 1.5, 2.5, 3.5]],
  [`SELECT ROW_NUMBER() OVER (PARTITION BY Project ORDER BY JobID DESC) ${jobs} ORDER BY JobID`, [2, 1, 1, 1]],
  [`SELECT LAG(JobID, 1, 0) OVER (ORDER BY EventTime) ${jobs} ORDER BY JobID`, [0, 1, 2, 3]],
  [`SELECT SUM(COUNT(*)) OVER () ${jobs} GROUP BY Type`, [4, 4]],
  [`SELECT JobID ${jobs} ORDER BY Project, JobID`, [4, 1, 2, 3]],
  [
    `SELECT MIN(Project), MAX(Project), COUNT(DISTINCT Project), AVG(JobID), AVG(JobID * 1.0), VARP(JobID) ${jobs}`,
    ['_misc', 'Zinc', 3, 2, 2.5, 1.25],
  ],
  [`SELECT STRING_AGG(JobID, ',') WITHIN GROUP (ORDER BY JobID DESC) ${jobs}`, ['4,3,2,1']],
  [`WITH d (p) AS (SELECT DISTINCT Project ${jobs}) SELECT COUNT(*) FROM d`, [3]],
  [
    `WITH t AS (SELECT Project, COUNT(*) n ${jobs} GROUP BY Project)
    SELECT SUM(n) ${jobs} J JOIN t ON t.Project = J.Project GROUP BY t.Project ORDER BY t.Project`,
    [1, 4, 1],
  ],
  [`SELECT COUNT(*) ${jobs} WHERE CAST(EventTime AS date) LIKE '2027-01%'`, [3]],
  [`DECLARE @t time(0) = '13:05' SELECT JobID ${jobs} WHERE CONVERT(time(0), EventTime) = @t`, [3]],
  [`SELECT JobID ${jobs} WHERE Project LIKE '[A-z]%' ORDER BY 1`, [1, 2, 3]],
  [`SELECT TOP 1 JobID, RunTime AS 'Core time' ${jobs} ORDER BY 'Core time'`, [4, 60_000]],
  [`SELECT 1 FROM NodeView HAVING 1 = 1`, [1]],
  ["SELECT ISNULL(State, 'Still running') FROM NodeView LEFT JOIN JobHistoryView ON 1 = 0", ['Still ru']],
  ['SELECT 2 AS n UNION SELECT 1.5 UNION SELECT 2.00 ORDER BY n', [1.5, 2]],
  [`SELECT State ${jobs} EXCEPT SELECT 'FINISHED' ORDER BY 1`, ['Canceled', 'Failed']],
  [`SELECT x FROM (VALUES (1), (2)) v (x) INTERSECT SELECT 2`, [2]],
  [`SELECT Owner + Project, ROUND(JobID, 0) ${jobs} WHERE JobID = 3`, ['LAB\\boZinc', 3]],
  [`SELECT JobID ${jobs} WHERE Owner LIKE 'lab\\[b-c]_' AND Project NOT LIKE '!_%' ESCAPE '!'`, [3]],
  ...["= 'bo'", "= 'OTHER\\bo'", "IN ('OTHER\\bo', 'x')", "LIKE '%\\bo'"].map((condition) => [
    `SELECT TOP 1 JobID ${jobs} WHERE Owner ${condition} ORDER BY 1`,
    [3],
  ]),
  [`DECLARE @rate money = 0.12 SELECT CONCAT('$', SUM(JobID * @rate)), AVG(@rate / JobID) ${jobs}`, ['$1.20', 0.0625]],
  [`SELECT JobID ${jobs} WHERE IsExclusive = 'True' AND Project = N'éMAIL '`, [1]],
  ...[
    '01/02/2027 00:00:00',
    '20270102',
    '2027-01-02T00:00:00',
    '2027-01-02',
    'Jan 2 2027 12:00AM',
    '1/1/27 23:59:59.999',
  ].map((day) => [`SELECT JobID ${jobs} WHERE EventTime = '${day}'`, [2]]),
  [
    "DECLARE @s varchar(3); SELECT ISNULL(@s, 'abcdef'), COALESCE(@s, 'abcdef'), ISNULL(CAST(NULL AS int), 2.7)",
    ['abc', 'abcdef', 2],
  ],
])('%s', (sql, expected) => {
  expect(prepared(sql).dialect).toBe('tsql');
  expect(rows(sql).flat()).toEqual(expected);
});

test.each([
  ['2 / 3.0', 0.666666],
  ['CAST(1 AS money) / CAST(18.4172 AS money)', 0.0542],
  ['CAST(18.4172 AS money) * CAST(1.1562 AS money)', 21.294],
  ['CAST(1 AS money) / 3 * 3', 0.9999],
  ['CAST(0.12 AS money) * 0.00001', 0.0000012],
  ['CAST(CAST(10.6496 AS money) AS int)', 11],
  ['CAST(CAST(4235.9819 AS money) AS varchar)', '4235.98'],
  ['CONVERT(varchar, CAST(4235.9819 AS money), 1)', '4,235.98'],
  ['CONVERT(varchar, CAST(4235.9819 AS money), 2)', '4235.9819'],
  ['-7 / 2', -3],
  ['100 / -100 * 10', 0],
  ['3000000000 / 7', 428_571_428.571428],
  ['CAST(0.0000009 AS decimal(30, 10)) * CAST(1 AS decimal(30, 10))', 0.000001],
  ['CAST(1 AS float) / 4', 0.25],
  ['CAST(-10.6496 AS int)', -10],
  ['CAST(10.6496 AS numeric)', 11],
  ['CAST(ROUND(123.4545, 2) AS varchar)', '123.4500'],
  ['ROUND(748.58, -2)', 700],
  ['ROUND(150.75, 0, 1)', 150],
  ['ROUND(2.675e0, 2)', 2.67],
  ['FLOOR(-123.45) + CEILING(0.1)', -123],
  ['POWER(2, -1)', 0],
  [
    "FORMAT(-1234567.895, 'N2') + FORMAT(EOMONTH('20270102'), ' ddd dd MMM yyyy-MM')",
    '-1,234,567.90 Sun 31 Jan 2027-01',
  ],
  ["'1' + 2", 3],
  ['CAST(1234567e0 AS varchar) + STR(123.45, 6, 1) + STR(123.45, 2, 2)', '1.23457e+006 123.5**'],
  ["CONCAT('a', NULL, 1.50, CAST('b' AS char(2)))", 'a1.50b '],
  ["LEN('ab  ') + PATINDEX('%[0-9]%', 'ab1')", 5],
  ["REPLACE('aXb', 'x', '$&') + SUBSTRING('abc', 0, 2) + RIGHT('00' + CAST(7 AS varchar), 2)", 'a$&ba07'],
  ["PATINDEX('%[^a-Z0-9-_]%', 'aZ-9_.')", 6],
  ["STUFF('abcdef', 2, 3, NULL)", 'aef'],
  ["TRY_CAST('x' AS int)", null],
  ["DATEADD(month, 1, '20060831')", '2006-09-30 00:00:00.000'],
  ["EOMONTH('20280115', 1)", '2028-02-29'],
  ["CONVERT(date, '02/01/2027', 103)", '2027-01-02'],
  ["CONVERT(varchar, CAST('20270102 18:30' AS datetime))", 'Jan  2 2027  6:30PM'],
  ['CONVERT(varchar(8), DATEADD(s, 3725, 0), 108)', '01:02:05'],
  ["DATENAME(dw, '20070421') + CAST(DATEPART(wk, '20070421') AS varchar)", 'Saturday16'],
  ["DATEDIFF(year, '2005-12-31 23:59:59', '20060101')", 1],
  ['CAST(1e22 AS decimal(38, 1))', '10000000000000000000000.0'],
  ['ROUND(1e22, -1)', 1e22],
  [`PATINDEX('${'%a'.repeat(30)}%b', REPLICATE('a', 8000))`, 0],
  ["PATINDEX('%[9-!]%', '9') + PATINDEX('%[^!-/]_', '#ab') + PATINDEX('a%a', 'a')", 2],
  ["REPLICATE('ab', 2) + REPLICATE('', 9) + REPLACE('a-A', 'a', '$&')", 'abab$&-$&'],
  ["LEN(REPLICATE(REPLICATE('ab', 8000), 2147483647))", 8000],
])('%s', (expression, expected) => expect(rows(`SELECT ${expression}`, asTsql)).toEqual([[expected]]));

test.each([
  [`SELECT FORMAT(RunTime, 'C') ${jobs}`, "FORMAT with 'C' is not supported"],
  [`SELECT SOUNDEX(Owner) ${jobs}`, 'the function SOUNDEX is not supported'],
  [`SELECT UNICODE(Owner) ${jobs}`, 'the function UNICODE is not supported'],
  [`SELECT CAST(EventTime AS date) AS Day, COUNT(*) ${jobs} GROUP BY Day`, 'CAST to date would give a number'],
  [`SELECT JobID & 1, AVG(JobID) ${jobs}`, 'the operator &'],
  [`SELECT * ${jobs} CROSS APPLY (SELECT 1 a) b`, 'CROSS APPLY'],
  [`SELECT * ${jobs}\nPIVOT (SUM(RunTime) FOR State IN (Failed)) p`, 'PIVOT, on line 2,'],
  [`SELECT * INTO #t ${jobs}`, 'SELECT INTO'],
  [`SELECT Owner ${jobs} GROUP BY ROLLUP (Owner)`, 'ROLLUP'],
  ['WITH r AS (SELECT 1 n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r', 'recursive WITH'],
  ['SET DATEFIRST 1 SELECT 1', 'SET DATEFIRST 1'],
  ['SELECT 1; SELECT 2', 'a second SELECT'],
  [`SELECT TOP 1 Owner, COUNT(*) ${jobs}`, 'Owner is neither in an aggregate nor in GROUP BY'],
  [`SELECT 1 ${jobs} WHERE EventTime > '1/2/2027' LIMIT 1`, "'1/2/2027' would be compared as text"],
  [`SELECT 1 ${jobs} WHERE EventTime > '13/2/2027'`, "'13/2/2027' cannot be read as a datetime"],
  ["SELECT DATEPART(hour, EOMONTH('20270102'))", 'a date has no hour'],
  ['SELECT 1 / 0', 'division by zero'],
  ['SELECT 2147483647 + 1', 'overflow'],
  ['SELECT ROUND(748.58, -3)', 'overflow'],
  [`SELECT (SELECT JobID ${jobs})`, 'more than one row'],
  ['SELECT 1e999', 'not a valid float'],
  ['SELECT CAST(SUM(x) AS int) FROM (VALUES (1e308), (1e308)) v (x)', 'not a valid float'],
  ['SELECT STR(1, 2147483647)', 'out of range'],
  ['SELECT STR(1, 5, -1)', 'out of range'],
  ["SELECT EOMONTH('20270102', 2147483647)", 'out of the range of date'],
  ["-- dialect: tsql\nSELECT CAST('a' AS char(max))", 'there is no type char(max)'],
  ['-- dialect: tsql\nSELECT 1 /* /* */', 'the /* on line 2 is never closed'],
  ['SELECT [a', 'the [ on line 1 is never closed'],
  ["SELECT PATINDEX(SPACE(8000) + 'a', 'a')", 'longer than 8000'],
  ["SELECT REPLACE(REPLACE(SPACE(99), ' ', SPACE(8000)), ' ', SPACE(8000))", 'longer than a result'],
])('%s is refused', (sql, cause) => expect(() => rows(sql)).toThrow(cause));

test.each([
  [`SELECT avg(JobID) ${jobs} LIMIT 1`, [2.5]],
  [`-- dialect: sqlite\r\nSELECT avg(JobID) ${jobs}`, [2.5]],
  [`SELECT format('%d', 1), date(max(EventTime), '+1 day') ${jobs}`, ['1', '2027-02-02']],
  [`SELECT count(*) ${jobs} JOIN AllocationHistoryView USING (JobID, RequeueID)`, [4]],
  [`SELECT sum(State = 'Failed') ${jobs}`, [1]],
  [`SELECT JobID, min(RunTime) ${jobs}`, [4, 60_000]],
  [`SELECT count(*) ${jobs} WHERE EventTime LIKE '2027-01%'`, [3]],
  [`SELECT count(*) ${jobs} WHERE EventTime LIKE '2027%'`, [4]],
  [`SELECT substring(EventTime, 1, 7) ${jobs} WHERE JobID = 4`, ['2027-02']],
  ["SELECT CAST((SELECT date('2027-01-02') AS date) AS text)", ['2027-01-02']],
  [`SELECT Type, count(*) n ${jobs} GROUP BY 1 HAVING n > 1`, ['Batch', 3]],
  ['SELECT count(*) FROM job_history', [4]],
  ["SELECT format('%.1f', 2)", ['2.0']],
  [`SELECT count(*) AS User ${jobs} WHERE JobID > 1`, [3]],
  [`SELECT count(*) ${jobs} WHERE EventTime >= '2027-02'`, [1]],
])("%s is SQLite's", (sql, expected) => {
  expect(prepared(sql).dialect).toBe('sqlite');
  expect(rows(sql).flat()).toEqual(expected);
});

test('a query that release 0.1.0 saved keeps its answer', () => {
  const upgraded = aReportingDatabase();
  upgraded.prepare("INSERT INTO saved_queries VALUES ('Mean', ?)").run(`SELECT avg(JobID) ${jobs}`);
  upgraded.exec(savedQueryDialect);
  expect(rows(upgraded.prepare('SELECT sql FROM saved_queries').pluck().get())).toEqual([[2.5]]);
});

test('a query whose translation doubles at each level is refused', () => {
  const tables = Array.from({ length: 40 }, (_, n) => `t${n + 1} AS (SELECT a.x FROM t${n} a, t${n} b)`);
  expect(() => rows(`WITH t0 AS (SELECT 1 x), ${tables.join()} SELECT * FROM t40`, asTsql)).toThrow('too complex');
  expect(() => rows(`SELECT ${'NULLIF('.repeat(40)}1${', 0)'.repeat(40)}`, asTsql)).toThrow('too complex');
  // The work doubles here, though the translation stays short.
  const discarded = `${'NULL + CASE '.repeat(40)}1${' WHEN 1 THEN 1 WHEN 2 THEN 2 END'.repeat(40)}`;
  expect(() => rows(`SELECT ${discarded}`, asTsql)).toThrow('too complex');
});

test.each([
  ['(', ')', 'nested over 200 deep'],
  ['ABS(', ')', 'nested over 200 deep'],
  ['(SELECT ', ')', 'nested over 200 deep'],
  ['- ', '', 'nested over 200 deep'],
  ['NOT ', '', 'nested over 200 deep'],
  ['CASE 1 WHEN 1 THEN ', ' END', 'nested over 200 deep'],
  ['1 + ', '', 'about 1000 operators'],
  ['1 UNION SELECT ', '', 'about 1000 operators'],
  ['1, ', '', 'over 2000 columns'],
])('%s1%s repeated without end is refused', (before, after, cause) => {
  expect(() => rows(`SELECT ${before.repeat(4000)}1${after.repeat(4000)}`, asTsql)).toThrow(cause);
});

test('a deep query runs, until SQLite cannot parse its translation', () => {
  expect(rows(`SELECT ${'ABS('.repeat(200)}1${')'.repeat(200)}, 1${' + 1'.repeat(400)}`, asTsql)).toEqual([[1, 401]]);
  expect(() => rows(`SELECT 1${' + 1'.repeat(900)}`, asTsql)).toThrow('too complex');
});

test.each([undefined, 'tsql', 'sqlite'])('a NUL is refused and never cuts a query short, in dialect %s', (dialect) => {
  for (const sql of [`SELECT JobID ${jobs} \0 WHERE JobID = 1`, `SELECT UPPER('a\0')`])
    expect(() => rows(sql, { dialect })).toThrow('it holds a NUL character');
});

test('a Reporter reads only views, without Admin jobs, in T-SQL too', () => {
  const run = (sql) => prepareQuery(aReportingDatabase(), sql, { viewsOnly: true }).statement.raw().all();
  expect(run(`DECLARE @n int = (SELECT COUNT(*) ${jobs}) SELECT @n, COUNT(*) FROM dbo.JobHistoryView`)).toEqual([
    [3, 3],
  ]);
  expect(() => run('SELECT * FROM job_history')).toThrow('only the reporting views');
  expect(() => run('DECLARE @n int = (SELECT COUNT(*) FROM job_history) SELECT @n')).toThrow('no such table');
});

test('a range of EventTime is found by its index', () => {
  const { source } = prepared(`SELECT JobID ${jobs} WHERE EventTime >= DATEADD(day, -1, GETUTCDATE())`).statement;
  expect(JSON.stringify(database.prepare(`EXPLAIN QUERY PLAN ${source}`).all())).toMatch(/SEARCH.*end_time>/);
});

describe('for any values', () => {
  const check = (property) => fc.assert(property, propertyRuns({ seed: 1 }));
  const moments = fc.date({ min: new Date('1950-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });

  test("the calendar agrees with Luxon's", () =>
    check(
      fc.asyncProperty(
        moments,
        fc.constantFrom('year', 'quarter', 'month', 'week', 'day', 'hour'),
        fc.integer({ min: -99, max: 99 }),
        async (date, unit, n) => {
          const from = DateTime.fromJSDate(date, { zone: 'utc' });
          const sql = `DECLARE @t datetime2 = '${from.toISO()}' SELECT DATEADD(${unit}, ${n}, @t),
          DATEDIFF(${unit}, @t, DATEADD(${unit}, ${n}, @t)), DATEPART(isowk, @t), DATEPART(dy, @t), DATEPART(q, @t)`;
          const later = from.plus({ [unit]: n }).toFormat('yyyy-MM-dd HH:mm:ss.SSS');
          expect(rows(sql)).toEqual([[later, n, from.weekNumber, from.ordinal, from.quarter]]);
        },
      ),
    ));

  test('decimals add up and sort exactly', () =>
    check(
      fc.asyncProperty(fc.array(fc.integer(), { minLength: 1 }), async (cents) => {
        const list = cents.map((each) => `(${(each / 100).toFixed(2)})`).join();
        const total = cents.reduce((sum, each) => sum + each);
        const expected = cents.toSorted((a, b) => a - b).map((each) => [each / 100, total / 100]);
        expect(rows(`SELECT x, SUM(x) OVER () FROM (VALUES ${list}) v (x) ORDER BY x`, asTsql)).toEqual(expected);
      }),
    ));

  test('a query that is cut short runs or is refused, and never breaks the translation', async () => {
    const sql = `WITH t AS (SELECT TOP 3 Owner, CASE WHEN JobID IN (1, 2) THEN 'a''b' END c ${jobs} ORDER BY 1) SELECT LEFT(c, 1) FROM t`;
    const cuts = Array.from(sql, async (_, end) => rows(sql.slice(0, end), asTsql));
    const faults = (await Promise.allSettled(cuts)).map((outcome) => outcome.reason?.name ?? 'Error');
    expect(new Set(faults)).toEqual(new Set(['Error']));
  });
});
