import { notSupported } from './errors.ts';
import type { Call, Expression, Ordering, Query, TypeName, Window } from './syntax.ts';
import { TokenReader } from './token-reader.ts';

const comparison = (operator: string, left: Expression, right: Expression): Expression => ({
  is: 'comparison',
  operator: { '!<': '>=', '!>': '<=', '!=': '<>' }[operator] ?? operator,
  left,
  right,
});

const binary =
  (is: 'logic' | 'arithmetic') =>
  (operator: string, left: Expression, right: Expression): Expression => ({ is, operator, left, right });
const [logic, arithmetic] = [binary('logic'), binary('arithmetic')];

/** Each method reads one level of precedence, lowest first. Conditions are told from values later. */
export abstract class ExpressionParser extends TokenReader {
  protected abstract query(): Query;

  protected expression(): Expression {
    return this.chain(['OR'], () => this.chain(['AND'], () => this.negation(), logic), logic);
  }

  private negation(): Expression {
    if (this.take('NOT')) return { is: 'not', value: this.nested(() => this.negation()) };
    if (this.take('EXISTS')) return { is: 'exists', query: this.inParentheses(() => this.query()) };
    const value = this.sum();
    const operator = this.take('=', '<>', '!=', '<', '<=', '>', '>=', '!<', '!>');
    if (operator) return comparison(operator, value, this.sum());
    if (this.take('IS DISTINCT FROM')) return comparison('IS NOT', value, this.sum());
    if (this.take('IS NOT DISTINCT FROM')) return comparison('IS', value, this.sum());
    if (this.take('IS NULL')) return { is: 'isNull', value };
    if (this.take('IS NOT NULL')) return { is: 'not', value: { is: 'isNull', value } };
    if (this.take('NOT')) return { is: 'not', value: this.test(value) ?? this.fail('IN, LIKE or BETWEEN') };
    return this.test(value) ?? value;
  }

  private test(value: Expression): Expression | undefined {
    if (this.take('LIKE'))
      return { is: 'like', value, pattern: this.sum(), escape: this.take('ESCAPE') ? this.sum() : undefined };
    if (this.take('IN')) {
      const among = this.inParentheses(() => (this.sees('SELECT') ? this.query() : this.list(() => this.sum())));
      return { is: 'in', value, among };
    }
    if (!this.take('BETWEEN')) return undefined;
    const left = comparison('>=', value, this.sum());
    this.expect('AND');
    return logic('AND', left, comparison('<=', value, this.sum()));
  }

  protected sum(): Expression {
    return this.chain(['+', '-'], () => this.product(), arithmetic);
  }

  private product(): Expression {
    return this.chain(['*', '/', '%'], () => this.signed(), arithmetic);
  }

  /** A sign binds less tightly than a product in T-SQL, so that 100 / -100 * 10 is 100 / -1000. */
  private signed(): Expression {
    if (this.take('-')) return { is: 'negative', value: this.nested(() => this.product()) };
    if (this.take('+')) return this.nested(() => this.product());
    const value = this.primary();
    return this.sees('AT TIME ZONE') ? notSupported('AT TIME ZONE') : value;
  }

  protected primary(): Expression {
    const { kind, key } = this.peek();
    if (kind === 'number' || kind === 'string' || kind === 'variable') return { is: kind, text: this.next().text };
    if (this.take('NULL')) return { is: 'null' };
    if (this.take('CURRENT_TIMESTAMP')) return { is: 'call', name: 'GETDATE', args: [] };
    if (this.take('CASE')) return this.nested(() => this.cases());
    if (this.sees('( SELECT')) return { is: 'subquery', query: this.inParentheses(() => this.query()) };
    if (this.sees('(')) return this.inParentheses(() => this.expression());
    if (this.peek(1).key === '(') {
      if (this.take('CAST', 'TRY_CAST', 'CONVERT', 'TRY_CONVERT')) return this.inParentheses(() => this.cast(key));
      if (this.seesName() || key === 'LEFT' || key === 'RIGHT')
        return this.nested(() => this.call(this.next().text.toUpperCase()));
    }
    if (!this.seesName()) this.fail('a value');
    const path = this.path();
    if (this.sees('(')) notSupported(`the function ${path.join('.')}`);
    return { is: 'column', table: path.at(-2), name: path.at(-1) ?? '' };
  }

  /** A name after its prefixes, of which the schema may be left empty. */
  protected path(): string[] {
    const names = [this.name()];
    while (this.take('. .', '.')) names.push(this.name());
    return names;
  }

  private cases(): Expression {
    const subject = this.sees('WHEN') ? undefined : this.sum();
    const branches = [];
    do {
      this.expect('WHEN');
      const when = subject ? comparison('=', subject, this.sum()) : this.expression();
      this.expect('THEN');
      branches.push({ when, result: this.expression() });
    } while (this.sees('WHEN'));
    const otherwise: Expression = this.take('ELSE') ? this.expression() : { is: 'null' };
    this.expect('END');
    return { is: 'case', branches, otherwise };
  }

  private cast(name: string): Expression {
    const orNull = name.startsWith('TRY_');
    if (name.endsWith('CAST')) {
      const value = this.expression();
      this.expect('AS');
      return { is: 'cast', value, type: this.typeName(), orNull };
    }
    const type = this.typeName();
    this.expect(',');
    return { is: 'cast', type, value: this.sum(), style: this.take(',') ? this.wholeNumber() : undefined, orNull };
  }

  protected typeName(): TypeName {
    const name = this.take('DOUBLE PRECISION') ? 'float' : this.name().toLowerCase();
    if (this.sees('VARYING')) notSupported(`the type ${name} varying`);
    const size = (): number => (this.take('MAX') ? Infinity : this.wholeNumber());
    return { name, sizes: this.sees('(') ? this.inParentheses(() => this.list(size)) : [] };
  }

  private call(name: string): Call {
    if (/^(TRY_)?PARSE$|^ROLLUP$|^CUBE$/.test(name)) notSupported(name);
    this.expect('(');
    const distinct = this.take('DISTINCT', 'ALL') === 'DISTINCT';
    const args = this.take('*') || this.sees(')') ? [] : this.list(() => this.expression());
    if (name === 'TRIM' && !this.sees(')')) notSupported('TRIM with FROM');
    this.expect(')');
    if (this.sees('IGNORE NULLS') || this.sees('RESPECT NULLS')) notSupported(`${this.peek().key} NULLS`);
    const withinGroup = this.take('WITHIN GROUP') ? this.inParentheses(() => this.orderBy()) : undefined;
    return { is: 'call', name, args, distinct, withinGroup, over: this.take('OVER') ? this.window() : undefined };
  }

  private window(): Window {
    if (!this.sees('(')) notSupported('a named window');
    return this.inParentheses(() => ({
      partition: this.take('PARTITION BY') ? this.list(() => this.expression()) : [],
      order: this.orderBy(),
      frame: this.frame(),
    }));
  }

  private frame(): string {
    const unit = this.take('ROWS', 'RANGE');
    if (!unit) return '';
    const bound = (): string =>
      this.take('CURRENT ROW') ??
      `${this.take('UNBOUNDED') ?? (unit === 'ROWS' ? this.wholeNumber() : this.fail('UNBOUNDED'))} ${this.expect('PRECEDING', 'FOLLOWING')}`;
    return this.take('BETWEEN') ? `${unit} BETWEEN ${bound()} ${this.expect('AND')} ${bound()}` : `${unit} ${bound()}`;
  }

  protected orderBy(): Ordering[] {
    if (!this.take('ORDER BY')) return [];
    return this.list(() => ({ by: this.expression(), descending: this.take('ASC', 'DESC') === 'DESC' }));
  }
}
