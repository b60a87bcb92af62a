/** Aggregate and window functions. `over` is the translated OVER clause, or empty. */
import { convert, fitFloat, fitInteger } from './conversions.ts';
import { digitsOf, rescale, storeDecimal } from './decimal.ts';
import { invalid, notSupported } from './errors.ts';
import type { Runtime } from './runtime.ts';
import type { Call } from './syntax.ts';
import {
  bigint,
  float,
  int,
  isFloat,
  isNumber,
  text,
  money,
  typeOf,
  widened,
  type Stored,
  type Value,
} from './types.ts';

export const isAggregate = (name: string): boolean =>
  /^(COUNT|COUNT_BIG|SUM|AVG|MIN|MAX|STDEVP?|VARP?|STRING_AGG)$/.test(name);

function exactSum(runtime: Runtime, name: string, { type: from }: Value, argument: string): Value {
  const type = from.isMoney ? money : typeOf('decimal', 38, name === 'AVG' ? Math.max(6, from.scale) : from.scale);
  type Sum = { total: bigint; count: bigint };
  const add =
    (sign: bigint) =>
    (sum: Sum, stored: unknown): Sum =>
      stored === null ? sum : { total: sum.total + sign * digitsOf(stored as Stored), count: sum.count + sign };
  const aggregate = runtime.aggregate<Sum>(`${name} ${from.scale} ${type.size}`, {
    start: { total: 0n, count: 0n },
    step: add(1n),
    inverse: add(-1n),
    result: ({ total, count }) =>
      count === 0n ? null : storeDecimal(rescale(total, from.scale, type.scale) / (name === 'AVG' ? count : 1n), type),
  });
  return { sql: aggregate + argument, type };
}

function sumOrMean(runtime: Runtime, name: string, value: Value, argument: string): Value {
  if (isFloat(value.type))
    return runtime.call('fit', [{ sql: name + argument, type: float }], float, (total: number) =>
      fitFloat(total, float),
    );
  if (value.type.kind === 'decimal') return exactSum(runtime, name, value, argument);
  const type = widened(value.type);
  const sum = runtime.call('fit', [{ sql: `sum${argument}`, type }], type, (total: bigint) => fitInteger(total, type));
  return name === 'SUM' ? sum : { sql: `(${sum.sql} / count${argument})`, type };
}

function spread(runtime: Runtime, name: string, argument: string): Value {
  type Moments = { count: number; mean: number; squares: number };
  // Welford's method, which does not lose the differences between large values.
  const add =
    (sign: number) =>
    (before: Moments, value: unknown): Moments => {
      if (value === null) return before;
      const [count, distance] = [before.count + sign, Number(value) - before.mean];
      if (count === 0) return { count, mean: 0, squares: 0 };
      const mean = before.mean + (sign * distance) / count;
      return { count, mean, squares: Math.max(0, before.squares + sign * distance * (Number(value) - mean)) };
    };
  const aggregate = runtime.aggregate<Moments>(name, {
    start: { count: 0, mean: 0, squares: 0 },
    step: add(1),
    inverse: add(-1),
    result({ count, squares }) {
      const divisor = name.endsWith('P') ? count : count - 1;
      return divisor <= 0 ? null : fitFloat((squares / divisor) ** (name.startsWith('VAR') ? 1 : 0.5), float);
    },
  });
  return { sql: aggregate + argument, type: float };
}

/** The text rides behind its sort key, and is cut from it afterwards. */
function extremeText(runtime: Runtime, name: string, value: Value, over: string): Value {
  const keyed = { sql: `${name}(${runtime.sortKey(value)} || char(1) || ${value.sql})${over}`, type: value.type };
  return runtime.call('unkey', [keyed], value.type, (both: string) => both.slice(both.indexOf('\u0001') + 1));
}

export function aggregate(runtime: Runtime, call: Call, args: Value[], over: string, order: string): Value {
  const { name, distinct } = call;
  const [value, separator] = args;
  const argument = (sql: string): string => `(${distinct ? 'DISTINCT ' : ''}${sql})${over}`;
  if (name === 'STRING_AGG' && value && separator && !distinct) {
    const [item, between] = [value, separator].map((each) => convert(runtime, each, text()).sql);
    return { sql: `group_concat(${item}, ${between}${order})${over}`, type: text() };
  }
  if (name.startsWith('COUNT') && !separator)
    return {
      sql: `count${argument(value ? (distinct ? runtime.equalityKey(value) : value.sql) : '*')}`,
      type: name === 'COUNT' ? int : bigint,
    };
  if (!value || separator || name === 'STRING_AGG') invalid(`${name} does not take these arguments`);
  const { type } = value;
  if ((name === 'MIN' || name === 'MAX') && type.kind !== 'bit')
    return type.kind === 'text'
      ? extremeText(runtime, name, value, over)
      : { sql: name + argument(value.sql), type, wholeDay: value.wholeDay };
  if (!isNumber(type)) invalid(`${name} cannot be used on ${type.kind}`);
  if (name === 'SUM' || name === 'AVG') return sumOrMean(runtime, name, value, argument(value.sql));
  return spread(runtime, name, argument(convert(runtime, value, float).sql));
}

export function windowFunction(runtime: Runtime, name: string, args: Value[], over: string): Value {
  const [value, offset, otherwise] = args;
  const sql = (...given: (Value | undefined)[]): string =>
    `${name}(${given.flatMap((each) => each?.sql ?? []).join(', ')})${over}`;
  if (/^(ROW_NUMBER|RANK|DENSE_RANK|NTILE)$/.test(name)) return { sql: sql(...args), type: bigint };
  if (/^(PERCENT_RANK|CUME_DIST)$/.test(name)) return { sql: sql(...args), type: float };
  if (!value || !/^(LAG|LEAD|FIRST_VALUE|LAST_VALUE)$/.test(name)) notSupported(`the function ${name} with OVER`);
  const { type, wholeDay } = value;
  return {
    sql: sql(value, offset && convert(runtime, offset, bigint), otherwise && convert(runtime, otherwise, type)),
    type,
    wholeDay: wholeDay && !otherwise,
  };
}
