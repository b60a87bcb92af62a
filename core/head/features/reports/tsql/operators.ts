import { withoutDomain } from '../../../../model/domains.ts';
import { trimEnd } from './collation.ts';
import { convert, fitFloat, fitInteger } from './conversions.ts';
import { digitsOf, rescale, resultType, storeDecimal, tenTo } from './decimal.ts';
import { invalid } from './errors.ts';
import { finder } from './patterns.ts';
import type { Runtime } from './runtime.ts';
import { dayZero, fitTime } from './time.ts';
import {
  commonType,
  countsDays,
  int,
  isFloat,
  isNumber,
  text,
  typeOf,
  type Stored,
  type Type,
  type Value,
} from './types.ts';

function calculate<Operand extends bigint | number>(operator: string, left: Operand, right: Operand): Operand {
  // The operators work alike on two numbers and on two bigints.
  const [a, b] = [left as number, right as number];
  if (operator === '+') return (a + b) as Operand;
  if (operator === '-') return (a - b) as Operand;
  if (operator === '*') return (a * b) as Operand;
  if (!b) throw new Error('division by zero');
  return (operator === '/' ? a / b : a % b) as Operand;
}

/** Beside a decimal, a whole number counts with the digits that it has, not with the ten of an int. */
const exactType = ({ type, literal }: Value): Type =>
  literal === undefined ? type : typeOf('decimal', String(Number(literal)).length);

function decimalArithmetic(runtime: Runtime, operator: string, left: Value, right: Value): Value {
  const [a, b] = [left.type.scale, right.type.scale];
  const finer = Math.max(a, b);
  const common = commonType([left.type, right.type]);
  const type = common.isMoney ? common : resultType(operator, exactType(left), exactType(right));
  const exact = (x: bigint, y: bigint): bigint => {
    if (operator === '*') return rescale(x * y, a + b, type.scale);
    // A quotient is cut off, not rounded.
    if (operator === '/') return calculate('/', x * tenTo(type.scale + b), y * tenTo(a));
    return rescale(calculate(operator, rescale(x, a, finer), rescale(y, b, finer)), finer, type.scale);
  };
  return runtime.call(operator, [left, right], type, (x: Stored, y: Stored) =>
    storeDecimal(exact(digitsOf(x), digitsOf(y)), type),
  );
}

export function arithmetic(runtime: Runtime, operator: string, left: Value, right: Value): Value {
  const type = commonType([left.type, right.type]);
  if (left.type.kind === 'null' || right.type.kind === 'null') return { sql: 'NULL', type };
  if (type.kind === 'text' && operator === '+')
    return { sql: `(${left.sql} || ${right.sql})`, type: text(left.type.size + right.type.size) };
  const operand = (value: Value): Value =>
    type.kind === 'decimal' && value.type.kind !== 'text' ? value : convert(runtime, value, type);
  if (countsDays(type) && (operator === '+' || operator === '-'))
    return runtime.call(operator, [operand(left), operand(right)], type, (a: bigint, b: bigint) =>
      BigInt(fitTime(calculate(operator, Number(a), Number(b) - dayZero), type)),
    );
  if (!isNumber(type) || (isFloat(type) && operator === '%')) invalid(`${operator} cannot be used on ${type.kind}`);
  const operands: [Value, Value] = [operand(left), operand(right)];
  if (type.kind === 'decimal') return decimalArithmetic(runtime, operator, ...operands);
  return isFloat(type)
    ? runtime.call(operator, operands, type, (a: number, b: number) => fitFloat(calculate(operator, a, b), type))
    : runtime.call(operator, operands, type, (a: bigint, b: bigint) => fitInteger(calculate(operator, a, b), type));
}

export function negative(runtime: Runtime, value: Value): Value {
  const { type } = value;
  if (!isNumber(type) && type.kind !== 'null') invalid(`- cannot be used on ${type.kind}`);
  if (type.kind !== 'decimal') return { sql: `(-${value.sql})`, type };
  return runtime.call('negative', [value], type, (stored: Stored) => storeDecimal(-digitsOf(stored), type));
}

/** No operand loses digits or gains spaces in a comparison, as it may in the common type. */
export function comparedType(values: Value[]): Type {
  const type = commonType(values.map((value) => value.type));
  if (type.kind === 'text') return text();
  return type.kind === 'decimal' ? typeOf('decimal', 38, Math.max(...values.map((value) => value.type.scale))) : type;
}

/** HPC Pack's queries name a user as DOMAIN\name, which would match nobody here. */
export function withoutDomains<Values extends Value[]>(runtime: Runtime, values: [...Values]): Values {
  const users = values.filter(({ type }) => type.isUser).length;
  if (users === 0 || users === values.length) return values;
  return values.map((value) =>
    value.type.kind === 'text' ? runtime.call('user', [value], value.type, withoutDomain) : value,
  ) as Values;
}

export function compare(runtime: Runtime, operator: string, ...operands: [Value, Value]): string {
  const [left, right] = withoutDomains(runtime, operands);
  const type = comparedType([left, right]);
  const ordered = /^[<>]=?$/.test(operator);
  if (!ordered && left.plain && right.plain) return `(${left.sql} ${operator} ${right.sql} COLLATE NOCASE)`;
  const [a, b] = [left, right]
    .map((value) => convert(runtime, value, type))
    .map((value) => (ordered ? runtime.sortKey(value) : runtime.equalityKey(value)));
  return `(${a} ${operator} ${b})`;
}

export function like(runtime: Runtime, value: Value, pattern: Value, escape?: Value): string {
  if (countsDays(value.type) && /^\d|^%\d{4}-|^[%_-]*-\d\d/.test(pattern.literal ?? ''))
    invalid(`LIKE reads a time as 'Jan  2 2030  6:30PM', which '${pattern.literal}' never matches`);
  const operands = escape ? [value, pattern, escape] : withoutDomains(runtime, [value, pattern]);
  const args = operands.map((each) => convert(runtime, each, text()));
  return runtime.call('like', args, int, (subject: string, source: string, mark: string = '') => {
    const find = finder(source, mark);
    return BigInt(find(subject) >= 0 || (value.type.padded === true && find(trimEnd(subject)) >= 0));
  }).sql;
}
