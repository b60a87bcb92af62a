import { aggregate, isAggregate, windowFunction } from './aggregates.ts';
import { clause, direction } from './clauses.ts';
import { convert, fitFloat, tryConvert, unify } from './conversions.ts';
import { parseDecimal, storeDecimal } from './decimal.ts';
import { invalid, notSupported } from './errors.ts';
import { scalarFunction, takesDatePart } from './functions.ts';
import { arithmetic, compare, comparedType, like, negative, withoutDomains } from './operators.ts';
import { sqlOf, type Runtime } from './runtime.ts';
import type { Scope } from './scope.ts';
import type { Call, Expression, Ordering, Query, Window } from './syntax.ts';
import { float, int, text, typeNamed, typeOf, type Value } from './types.ts';
import type { Column, Table } from './views.ts';

/** What expressions need from the script around them. */
export interface Surroundings {
  runtime: Runtime;
  variable(name: string): Value;
  query(query: Query, outer: Scope): Table;
}

function numberLiteral(literal: string): Value {
  if (/^0x/i.test(literal)) notSupported('a binary literal');
  if (/e/i.test(literal)) return { sql: sqlOf(fitFloat(Number(literal), float)), type: float };
  const [whole = '', fraction] = literal.replace(/^0+/, '').split('.');
  if (fraction === undefined && Number(literal) < 2 ** 31) return { sql: sqlOf(BigInt(literal)), type: int, literal };
  const scale = fraction?.length ?? 0;
  const type = typeOf('decimal', Math.max(1, whole.length + scale), scale);
  if (type.size > 38) invalid(`${literal} has more than 38 digits`);
  return { sql: sqlOf(storeDecimal(parseDecimal(literal, scale), type)), type };
}

/** Translates the values and conditions of one SELECT. */
export class Expressions {
  private readonly script: Surroundings;
  private readonly runtime: Runtime;
  private readonly scope: Scope;

  constructor(script: Surroundings, scope: Scope) {
    this.script = script;
    this.runtime = script.runtime;
    this.scope = scope;
  }

  value(node: Expression): Value {
    const before = this.scope.ungrouped.length;
    const value = this.translate(node);
    this.runtime.counted(value.sql);
    if (this.scope.groups.has(value.sql)) this.scope.ungrouped.length = before;
    return value;
  }

  condition(node: Expression): string {
    switch (node.is) {
      case 'logic':
        return `(${this.condition(node.left)} ${node.operator} ${this.condition(node.right)})`;
      case 'not':
        return `(NOT ${this.condition(node.value)})`;
      case 'isNull':
        return `(${this.value(node.value).sql} IS NULL)`;
      case 'comparison':
        return compare(this.runtime, node.operator, this.value(node.left), this.value(node.right));
      case 'like':
        return like(
          this.runtime,
          this.value(node.value),
          this.value(node.pattern),
          node.escape && this.value(node.escape),
        );
      case 'exists':
        return `EXISTS (${this.script.query(node.query, this.scope).sql})`;
      case 'in':
        return this.membership(this.value(node.value), node.among);
      default:
        return invalid('a value stands where a condition should be');
    }
  }

  private translate(node: Expression): Value {
    const { runtime } = this;
    switch (node.is) {
      case 'null':
        return { sql: 'NULL', type: typeOf('null') };
      case 'number':
        return numberLiteral(node.text);
      case 'string': {
        const literal = node.text;
        return { sql: sqlOf(literal), type: text(literal.length || 1), literal, plain: /^[!-~]*$/.test(literal) };
      }
      case 'variable':
        return this.script.variable(node.text);
      case 'column':
        return this.scope.find(node.name, node.table);
      case 'cast':
        return (node.orNull ? tryConvert : convert)(
          runtime,
          this.value(node.value),
          typeNamed(node.type, 30),
          node.style,
        );
      case 'negative':
        return negative(runtime, this.value(node.value));
      case 'arithmetic':
        return arithmetic(runtime, node.operator, this.value(node.left), this.value(node.right));
      case 'case': {
        const results = [...node.branches.map(({ result }) => result), node.otherwise];
        const { type, sql } = unify(
          runtime,
          results.map((result) => this.value(result)),
        );
        const branches = node.branches.map(({ when }, place) => `WHEN ${this.condition(when)} THEN ${sql[place]}`);
        return { sql: `(CASE ${branches.join(' ')} ELSE ${sql.at(-1)} END)`, type };
      }
      case 'subquery':
        return this.scalar(node.query);
      case 'call':
        return this.call(node);
      default:
        return invalid('a condition stands where a value should be');
    }
  }

  private oneColumn(query: Query): [sql: string, column: Column] {
    const { sql, columns } = this.script.query(query, this.scope);
    const [column, another] = columns;
    return column && !another ? [sql, column] : invalid('a subquery that gives a value must have one column');
  }

  private scalar(query: Query): Value {
    const [sql, column] = this.oneColumn(query);
    const only = this.runtime.aggregate<unknown[]>('only', {
      start: () => [],
      step(seen, value) {
        if (seen.push(value) > 1) throw new Error('a subquery that gives a value returned more than one row');
      },
      result: ([value]) => value ?? null,
    });
    return { sql: `(SELECT ${only}(${column.sql}) FROM (${sql}))`, type: column.type, wholeDay: column.wholeDay };
  }

  private membership(value: Value, among: Expression[] | Query): string {
    const [from, column] = Array.isArray(among) ? [] : this.oneColumn(among);
    const values = [value, ...(Array.isArray(among) ? among.map((each) => this.value(each)) : column ? [column] : [])];
    const type = comparedType(values);
    const [sought, ...keys] = withoutDomains(this.runtime, values).map((each) =>
      this.runtime.equalityKey(convert(this.runtime, each, type)),
    );
    return `(${sought} IN (${from ? `SELECT ${keys[0]} FROM (${from})` : keys.join(', ')}))`;
  }

  private call(node: Call): Value {
    const { name, args, over, withinGroup = [] } = node;
    const values = (): Value[] => args.map((arg) => this.value(arg));
    if (isAggregate(name)) {
      const before = this.scope.ungrouped.length;
      const value = aggregate(this.runtime, node, values(), over ? this.window(over) : '', this.order(withinGroup));
      if (over) return value;
      this.scope.aggregated = true;
      this.scope.ungrouped.length = before;
      return value;
    }
    if (over) return windowFunction(this.runtime, name, values(), this.window(over));
    const [first, result, otherwise] = args;
    if (name === 'IIF') {
      if (!first || !result || !otherwise || args.length > 3) invalid('IIF takes 3 arguments');
      return this.value({ is: 'case', branches: [{ when: first, result }], otherwise });
    }
    const translate = scalarFunction(this.runtime, name, args.length);
    if (!takesDatePart(name)) return translate(values());
    if (first?.is !== 'column') invalid(`${name} starts with a date part, such as day`);
    return translate([{ is: 'string', text: first.name } as const, ...args.slice(1)].map((arg) => this.value(arg)));
  }

  private order(order: Ordering[]): string {
    return clause(
      'ORDER BY',
      order.map((each) => this.runtime.sortKey(this.value(each.by)) + direction(each)),
    );
  }

  private window({ partition, order, frame }: Window): string {
    const keys = partition.map((each) => this.runtime.equalityKey(this.value(each)));
    return ` OVER (${clause('PARTITION BY', keys)}${this.order(order)} ${frame})`;
  }
}
