/** Translates queries. Each step selects from the one before, whose columns are named c0, c1 and so on. */
import { clause, direction } from './clauses.ts';
import { convert, displayed, unify } from './conversions.ts';
import { invalid, notSupported } from './errors.ts';
import { Expressions, type Surroundings } from './expressions.ts';
import type { Runtime } from './runtime.ts';
import { sameName, Scope } from './scope.ts';
import type { CommonTable, Expression, Ordering, Query, QueryBody, Select, Source } from './syntax.ts';
import { bigint, commonType, float, type Type, type Value } from './types.ts';
import { identifier, viewNamed, type Column, type Table } from './views.ts';

/** A table's rows, with what they are to be sorted by. */
type Rows = Table & { order: string[] };

const numbered = (sql: string[], prefix = 'c'): string[] => sql.map((each, place) => `${each} AS ${prefix}${place}`);

const asSelected = (columns: Column[]): Column[] =>
  columns.map(({ name, type, plain, wholeDay }, place) => ({ name, type, plain, wholeDay, sql: `c${place}` }));

/** As many as SQLite allows in a result. */
const maxColumns = 2000;

function checkWidth(columns: number): void {
  if (columns > maxColumns) throw new Error(`a SELECT or its tables have over ${maxColumns} columns`);
}

function renamed(table: Table, names?: string[]): Table {
  if (names && names.length !== table.columns.length) invalid(`(${names.join(', ')}) does not name every column once`);
  return {
    ...table,
    columns: table.columns.map((column, place) => ({ ...column, name: names?.[place] ?? column.name })),
  };
}

/** The result's column that ORDER BY names by its name, which may be in single quotes, or its place. */
function orderedColumn(by: Expression, columns: Column[]): Column | undefined {
  if (by.is === 'number') return columns[Number(by.text) - 1] ?? invalid(`ORDER BY ${by.text} names no column`);
  if (by.is === 'string') return columns.find(({ name }) => sameName(name, by.text));
  return by.is === 'column' && !by.table ? columns.find(({ name }) => sameName(name, by.name)) : undefined;
}

export class Queries implements Surroundings {
  readonly runtime: Runtime;
  readonly variable: (name: string) => Value;
  /** One that is still being translated has no table yet. */
  private readonly commonTables = new Map<string, Table | undefined>();

  constructor(runtime: Runtime, variable: (name: string) => Value, commonTables: CommonTable[] = []) {
    this.runtime = runtime;
    this.variable = variable;
    for (const { name, columns, query } of commonTables) {
      this.commonTables.set(name.toLowerCase(), undefined);
      this.commonTables.set(name.toLowerCase(), renamed(this.query(query), columns));
    }
  }

  query(query: Query, outer?: Scope): Table {
    return this.limited(query, outer, ({ sql }) => sql);
  }

  /** The query whose rows the user sees. */
  result(query: Query): string {
    return this.limited(
      query,
      undefined,
      (column) => `${displayed(this.runtime, column)} AS ${identifier(column.name)}`,
    ).sql;
  }

  private count(node: Expression, type: Type): number {
    const { sql } = convert(this.runtime, new Expressions(this, new Scope()).value(node), type);
    const count = Number(this.runtime.evaluate(sql) ?? -1);
    if (count < 0 || (type === float && count > 100)) invalid('the number after TOP, OFFSET or FETCH is out of range');
    return count;
  }

  private limited(query: Query, outer: Scope | undefined, output: (column: Column) => string): Table {
    const { body, offset, fetch } = query;
    const { sql, columns, order } =
      body.is === 'select' ? this.select(body, query.order, outer) : this.sorted(this.body(body, outer), query.order);
    this.runtime.counted(sql);
    const top = body.is === 'select' ? body.top : undefined;
    const [select, orderBy] = [`SELECT ${columns.map(output).join(', ')}`, clause('ORDER BY', order)];
    if (top?.ties && !orderBy) invalid('TOP WITH TIES needs ORDER BY');
    if (top?.percent || top?.ties) {
      const ranked = `SELECT *, ${top.ties ? 'rank' : 'row_number'}() OVER (${orderBy}) AS place, count(*) OVER () AS total FROM (${sql})`;
      const last = top.percent
        ? `ceil(total * ${this.count(top.count, float)} / 100.0)`
        : this.count(top.count, bigint);
      return { sql: `${select} FROM (${ranked}) WHERE place <= ${last} ORDER BY place`, columns };
    }
    const most = top?.count ?? fetch;
    const limit =
      most || offset
        ? ` LIMIT ${most ? this.count(most, bigint) : -1} OFFSET ${offset ? this.count(offset, bigint) : 0}`
        : '';
    return { sql: `${select} FROM (${sql})${orderBy}${limit}`, columns };
  }

  private sorted(table: Table, order: Ordering[]): Rows {
    const key = ({ by }: Ordering): string =>
      this.runtime.sortKey(
        orderedColumn(by.is === 'column' ? { ...by, table: undefined } : by, table.columns) ??
          notSupported('ORDER BY an expression after UNION, EXCEPT or INTERSECT'),
      );
    return { ...table, order: order.map((each) => key(each) + direction(each)) };
  }

  private body(body: QueryBody, outer?: Scope): Table {
    switch (body.is) {
      case 'select':
        return this.query({ body, order: [] }, outer);
      case 'nested':
        return this.query(body.query, outer);
      case 'values':
        return this.values(body.rows, outer);
      case 'set':
        return this.set(body.operator, this.body(body.left, outer), this.body(body.right, outer));
    }
  }

  private values(rows: Expression[][], outer?: Scope): Table {
    const [first = []] = rows;
    if (rows.some((row) => row.length !== first.length)) invalid('the rows of VALUES differ in length');
    const expressions = new Expressions(this, new Scope(outer));
    const unified = first.map((_, place) =>
      unify(
        this.runtime,
        rows.flatMap((row) => row.slice(place, place + 1)).map((each) => expressions.value(each)),
      ),
    );
    const list = rows.map((_, row) => `(${unified.map(({ sql }) => sql[row]).join(', ')})`);
    const columns = unified.map(({ type }, place) => ({ type, name: `column${place + 1}`, sql: `column${place + 1}` }));
    return {
      sql: `SELECT ${numbered(columns.map(({ sql }) => sql)).join(', ')} FROM (VALUES ${list.join(', ')})`,
      columns: asSelected(columns),
    };
  }

  private set(operator: string, left: Table, right: Table): Table {
    if (left.columns.length !== right.columns.length)
      invalid(`the two sides of ${operator} differ in their number of columns`);
    const columns = left.columns.map((column, place): Column => {
      const other = right.columns[place] ?? column;
      return {
        ...column,
        type: commonType([column.type, other.type]),
        plain: column.plain && other.plain,
        wholeDay: column.wholeDay && other.wholeDay,
      };
    });
    const sides = [left, right].map((table, side) => {
      const converted = table.columns.map(
        (column, place) => convert(this.runtime, column, (columns[place] ?? column).type).sql,
      );
      return `SELECT ${numbered(converted).join(', ')}, ${side} AS side FROM (${table.sql})`;
    });
    const all = this.runtime.counted(sides.join(' UNION ALL '));
    if (operator === 'UNION ALL') return { sql: all, columns };
    const having = { EXCEPT: ' HAVING max(side) = 0', INTERSECT: ' HAVING min(side) < max(side)' }[operator] ?? '';
    return { sql: this.distinct(all, columns) + having, columns };
  }

  private distinct(sql: string, columns: Column[]): string {
    return `SELECT * FROM (${sql})${clause(
      'GROUP BY',
      columns.map((column) => this.runtime.equalityKey(column)),
    )}`;
  }

  private select(select: Select, order: Ordering[], outer?: Scope): Rows {
    const scope = new Scope(outer);
    const expressions = new Expressions(this, scope);
    const from = select.from.map((source) => this.source(source, scope));
    const where = select.where ? [expressions.condition(select.where)] : [];
    const groups = select.groupBy.map((each) =>
      each.is === 'number' ? invalid('GROUP BY takes no column number') : expressions.value(each),
    );
    for (const { sql } of groups) scope.groups.add(sql);
    scope.aggregated = groups.length > 0 || select.having !== undefined;
    scope.ungrouped.length = 0;

    let width = 0;
    const outputs = select.items.flatMap((item): Column[] => {
      checkWidth((width += item.is === 'star' ? scope.of(item.table).length : 1));
      if (item.is === 'value') return [{ ...expressions.value(item.value), name: item.name }];
      const all = scope.of(item.table);
      return all.length > 0 ? all.map((column) => scope.use(column)) : invalid(`no such table: ${item.table ?? '*'}`);
    });
    const having = select.having ? [expressions.condition(select.having)] : [];
    const keys = order.map(({ by }) => orderedColumn(by, outputs) ?? expressions.value(by));
    scope.checkGrouping();
    if (select.distinct && keys.some((key) => !outputs.some(({ sql }) => sql === key.sql)))
      invalid('with DISTINCT, ORDER BY may name only what is selected');

    const selected = [
      ...numbered(outputs.map(({ sql }) => sql)),
      ...numbered(
        keys.map((key) => this.runtime.sortKey(key)),
        'key',
      ),
    ];
    // SQLite allows HAVING without GROUP BY only if an aggregate is selected.
    if (select.having) selected.push('count(*)');
    const groupBy = clause(
      'GROUP BY',
      groups.map((group) => this.runtime.equalityKey(group)),
    );
    const sql = `SELECT ${selected.join(', ')}${clause('FROM', from)}${clause('WHERE', where)}${groupBy}${clause('HAVING', having)}`;
    const columns = asSelected(outputs);
    return {
      sql: select.distinct ? this.distinct(sql, columns) : sql,
      columns,
      order: order.map((each, place) => `key${place}${direction(each)}`),
    };
  }

  private source(source: Source, scope: Scope, isJoined = false): string {
    if (source.is === 'join') {
      const [left, right] = [this.source(source.left, scope, true), this.source(source.right, scope, true)];
      const on = source.on ? ` ON ${new Expressions(this, scope).condition(source.on)}` : '';
      return `(${left} ${source.kind} ${right}${on})`;
    }
    const table =
      source.is === 'table' ? this.table(source.name) : renamed(this.query(source.query, scope.outer), source.columns);
    const isView = source.is === 'table' && !this.commonTables.has(source.name.toLowerCase());
    const { sql, columns } = isJoined && !isView ? this.withKeys(table) : table;
    if (scope.of(source.alias).length > 0) invalid(`two tables are named ${source.alias}`);
    const alias = identifier(`${source.alias} ${scope.depth}`);
    for (const column of columns)
      scope.columns.push({
        ...column,
        table: source.alias,
        sql: `${alias}.${column.sql}`,
        key: column.key && `${alias}.${column.key}`,
      });
    checkWidth(scope.columns.length);
    return this.runtime.counted(`(${sql}) AS ${alias}`);
  }

  /** SQLite can index a stored key for a join on text, where it would otherwise compare every pair. OFFSET makes it store them. */
  private withKeys(table: Table): Table {
    const texts = table.columns.filter(({ type, plain }) => type.kind === 'text' && !plain);
    if (texts.length === 0) return table;
    const keys = texts.map((column) => `${this.runtime.equalityKey(column)} AS ${column.sql}_key`);
    return {
      sql: `SELECT *, ${keys.join(', ')} FROM (${table.sql}) LIMIT -1 OFFSET 0`,
      columns: table.columns.map((column) =>
        texts.includes(column) ? { ...column, key: `${column.sql}_key` } : column,
      ),
    };
  }

  private table(name: string): Table {
    if (!this.commonTables.has(name.toLowerCase())) return viewNamed(this.runtime.database, name);
    return this.commonTables.get(name.toLowerCase()) ?? notSupported(`the recursive WITH ${name}`);
  }
}
