import { invalid, notSupported } from './errors.ts';
import { ExpressionParser } from './parse-expression.ts';
import type { CommonTable, Query, QueryBody, Select, SelectItem, Source, Statement, Top } from './syntax.ts';

/** The settings that change no answer, or that name what is assumed. */
const harmlessSettings = [
  ...['NOCOUNT', 'ANSI_NULLS', 'QUOTED_IDENTIFIER', 'ANSI_WARNINGS', 'ARITHABORT'].map((name) => `${name} ON`),
  ...['UNCOMMITTED', 'COMMITTED'].map((level) => `TRANSACTION ISOLATION LEVEL READ ${level}`),
  'NOCOUNT OFF',
  'DATEFORMAT MDY',
  'LANGUAGE US_ENGLISH',
];

const joins = ['JOIN', 'INNER JOIN', 'CROSS JOIN'].concat(
  ['LEFT', 'RIGHT', 'FULL'].flatMap((side) => [`${side} JOIN`, `${side} OUTER JOIN`]),
);

const set = (operator: string, left: QueryBody, right: QueryBody): QueryBody => ({ is: 'set', operator, left, right });

class ScriptParser extends ExpressionParser {
  script(): Statement[] {
    const statements: Statement[] = [];
    while (this.peek().kind !== 'end') if (!this.take(';', 'GO')) statements.push(...this.statement());
    return statements;
  }

  private statement(): Statement[] {
    if (this.take('USE')) {
      this.name();
      return [];
    }
    if (this.take('DECLARE')) return this.list(() => this.declaration());
    if (this.take('SET')) return this.setting();
    const tables = this.take('WITH') ? this.list(() => this.commonTable()) : [];
    const query = this.query();
    if (this.take('OPTION'))
      this.inParentheses(() => this.take('RECOMPILE') ?? notSupported(`OPTION (${this.peek().key})`));
    return [{ is: 'query', tables, query }];
  }

  private declaration(): Statement {
    const name = this.peek().kind === 'variable' ? this.next().text : this.fail('a variable');
    this.take('AS');
    return { is: 'declare', name, type: this.typeName(), value: this.take('=') ? this.sum() : { is: 'null' } };
  }

  private setting(): Statement[] {
    if (this.take(...harmlessSettings)) return [];
    const { kind, text: name } = this.next();
    if (kind !== 'variable') notSupported(`SET ${name} ${this.peek().text}`);
    if (!this.take('=')) notSupported(`SET with ${this.peek().text}=`);
    return [{ is: 'assign', name, value: this.sum() }];
  }

  private commonTable(): CommonTable {
    const name = this.name();
    const columns = this.columnNames();
    this.expect('AS');
    return { name, columns, query: this.inParentheses(() => this.query()) };
  }

  private columnNames(): string[] | undefined {
    return this.sees('(') ? this.inParentheses(() => this.list(() => this.name())) : undefined;
  }

  protected query(): Query {
    const body = this.chain(
      ['UNION ALL', 'UNION', 'EXCEPT'],
      () => this.chain(['INTERSECT'], () => this.operand(), set),
      set,
    );
    const query: Query = { body, order: this.orderBy() };
    if (query.order.length === 0 || !this.take('OFFSET')) return query;
    query.offset = this.sum();
    this.expect('ROWS', 'ROW');
    if (!this.take('FETCH NEXT', 'FETCH FIRST')) return query;
    query.fetch = this.sum();
    this.expect('ROWS ONLY', 'ROW ONLY');
    return query;
  }

  private operand(): QueryBody {
    if (this.sees('(')) return { is: 'nested', query: this.inParentheses(() => this.query()) };
    if (this.peek(-1).key !== '(' || !this.take('VALUES')) return this.select();
    return { is: 'values', rows: this.list(() => this.inParentheses(() => this.list(() => this.expression()))) };
  }

  private select(): Select {
    this.expect('SELECT');
    const distinct = this.take('DISTINCT', 'ALL') === 'DISTINCT';
    const top: Top | undefined = this.take('TOP')
      ? { count: this.primary(), percent: Boolean(this.take('PERCENT')), ties: Boolean(this.take('WITH TIES')) }
      : undefined;
    const items = this.list(() => this.item());
    const from = this.take('FROM') ? this.list(() => this.joined()) : [];
    const where = this.take('WHERE') ? this.expression() : undefined;
    const other = this.take('GROUP BY GROUPING SETS');
    const groupBy = this.take('GROUP BY') ? this.list(() => this.expression()) : [];
    const totals = other ?? this.take('WITH ROLLUP', 'WITH CUBE');
    if (totals) notSupported(totals);
    const having = this.take('HAVING') ? this.expression() : undefined;
    return { is: 'select', distinct, top, items, from, where, groupBy, having };
  }

  private item(): SelectItem {
    if (this.take('*')) return { is: 'star' };
    const first = this.peek();
    if (this.peek(1).key === '.' && this.peek(2).key === '*') {
      this.next();
      this.expect('. *');
      return { is: 'star', table: first.text };
    }
    if (this.peek(1).key === '=' && (this.seesName() || first.kind === 'string' || first.kind === 'variable')) {
      this.next();
      this.expect('=');
      const variable = first.kind === 'variable' ? first.text : undefined;
      return { is: 'value', name: first.text, variable, value: this.sum() };
    }
    const value = this.expression();
    // SQL Server leaves an expression's column without a name, which a row in JSON or CSV needs.
    const name = value.is === 'column' ? value.name : this.textSince(first);
    return { is: 'value', value, name: this.alias() ?? name };
  }

  private alias(): string | undefined {
    const announced = this.take('AS');
    if (this.peek().kind === 'string') return this.next().text;
    return announced || this.seesName() ? this.name() : undefined;
  }

  private joined(): Source {
    let left = this.source();
    for (let kind; (kind = this.take(...joins));) {
      const right = this.source();
      if (kind !== 'CROSS JOIN' && joins.some((join) => this.sees(join)))
        notSupported('a JOIN before the ON of the one before');
      if (kind !== 'CROSS JOIN') this.expect('ON');
      left = { is: 'join', kind, left, right, on: kind === 'CROSS JOIN' ? undefined : this.expression() };
    }
    const apply = this.take('CROSS APPLY', 'OUTER APPLY');
    return apply ? notSupported(apply) : left;
  }

  private source(): Source {
    let depth = 0;
    while (this.peek(depth).key === '(') depth++;
    if (depth > 0 && !/^(SELECT|VALUES|WITH)$/.test(this.peek(depth).key))
      return this.inParentheses(() => this.joined());
    if (depth > 0) {
      const query = this.inParentheses(() => this.query());
      return { is: 'derived', query, alias: this.alias() ?? this.fail('a name'), columns: this.columnNames() };
    }
    const [name = '', schema = ''] = this.path().toReversed();
    if (/^(main|temp)$/i.test(schema)) invalid(`there is no schema ${schema}`);
    this.hints();
    if (this.sees('(')) invalid(`the table function ${name} is not supported`);
    const alias = this.alias() ?? name;
    this.hints();
    return { is: 'table', name, alias };
  }

  private hints(): void {
    if (this.take('( NOLOCK )') || !this.sees('WITH (')) return;
    this.next();
    const hint = (): string => this.take('NOLOCK', 'READUNCOMMITTED') ?? notSupported(`the hint ${this.peek().text}`);
    this.inParentheses(() => this.list(hint));
  }
}

/** As in SQLite, which would refuse a deeper expression. */
const maxHeight = 1000;

/** A chain such as `a + b + c` is read in a loop, but each link is a level of the tree, which is translated by recursion. */
function checkHeight(tree: object): void {
  let level = new Set([tree]);
  for (let height = 0; level.size > 0; height++) {
    if (height > maxHeight) throw new Error(`the query chains or nests about ${maxHeight} operators or more`);
    level = new Set([...level].flatMap(Object.values).filter((child) => typeof child === 'object'));
  }
}

export function parseScript(sql: string): Statement[] {
  const statements = new ScriptParser(sql).script();
  checkHeight(statements);
  return statements;
}
