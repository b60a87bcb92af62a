/** T-SQL's scalar functions. Each is listed with the least and the most arguments that it takes. */
import { counted } from '../../../../model/wording.ts';
import { trimEnd } from './collation.ts';
import { convert, fitFloat, fitInteger, unify } from './conversions.ts';
import { decimalText, digitsOf, floatDigits, rescale, storeDecimal, tenTo } from './decimal.ts';
import { invalid, notSupported } from './errors.ts';
import { formatted } from './format.ts';
import { compare } from './operators.ts';
import { finder, replaced } from './patterns.ts';
import { sqlOf, type Operation, type Runtime } from './runtime.ts';
import * as time from './time.ts';
import {
  bigint,
  datetime,
  float,
  int,
  isFloat,
  isInteger,
  isTime,
  maxTextSize,
  text,
  typeOf,
  widened,
} from './types.ts';
import type { Stored, Type, Value } from './types.ts';

/** There are as many arguments as the function's listing allows. */
type Arguments = [Value, Value, Value, ...Value[]];
type Translation = (runtime: Runtime, args: Arguments, name: string) => Value;
type Listing = [least: number, most: number, translate: Translation];

const date = typeOf('date');
const datetime2 = typeOf('datetime2', 0, 7);
const anyText = text();

/** A function whose arguments are converted to fixed types. Its integers are numbers. */
function fixed(
  parameters: Type[],
  result: Type | ((args: Arguments) => Type),
  operation: Operation,
  least = parameters.length,
): Listing {
  const translate: Translation = (runtime, args, name) => {
    const type = typeof result === 'function' ? result(args) : result;
    const converted = args.map((arg, place) => convert(runtime, arg, parameters[place] ?? arg.type));
    return runtime.call(name, converted, type, (...values: Stored[]) => {
      const answer = operation(...(values.map((each) => (typeof each === 'bigint' ? Number(each) : each)) as never[]));
      if (typeof answer !== 'number') return answer;
      return isFloat(type) ? fitFloat(answer, type) : BigInt(isTime(type) ? time.fitTime(answer, type) : answer);
    });
  };
  return [least, parameters.length, translate];
}

const sameText = ([{ type }]: Arguments): Type => (type.kind === 'text' ? text(type.size) : anyText);
const cutText = (args: Arguments): Type =>
  text(Math.min(sameText(args).size, Number(args.at(-1)?.literal ?? Infinity)));

function length(count: number): number {
  if (count < 0) throw new Error('LEFT, RIGHT or SUBSTRING was given a negative length');
  return count;
}

const replicated = (s: string, n: number): string | null =>
  n < 0 ? null : ''.padEnd(Math.min(s.length * n, maxTextSize), s);

function str(value: number, width = 10, places = 0): string {
  if (width < 0 || width > maxTextSize || places < 0) throw new Error('STR was given a length that is out of range');
  const room = Math.max(0, width - String(Math.trunc(value)).length - 1);
  const digits = value.toFixed(Math.min(places, room, 16));
  return digits.length > width ? '*'.repeat(width) : digits.padStart(width);
}

const concatenated: Translation = (runtime, args, name) => ({
  sql: `${name}(${args.map((arg) => convert(runtime, arg, anyText).sql).join(', ')})`,
  type: anyText,
});

const textFunctions: Record<string, Listing> = {
  LEN: fixed([anyText], int, (s: string) => trimEnd(s).length),
  LOWER: fixed([anyText], sameText, (s: string) => s.toLowerCase()),
  UPPER: fixed([anyText], sameText, (s: string) => s.replaceAll(/[^ß]+/g, (part) => part.toUpperCase())),
  LTRIM: fixed([anyText], sameText, (s: string) => s.replace(/^ +/, '')),
  RTRIM: fixed([anyText], sameText, trimEnd),
  TRIM: fixed([anyText], sameText, (s: string) => trimEnd(s).replace(/^ +/, '')),
  REVERSE: fixed([anyText], sameText, (s: string) => Array.from(s).toReversed().join('')),
  LEFT: fixed([anyText, int], cutText, (s: string, n: number) => s.slice(0, length(n))),
  RIGHT: fixed([anyText, int], cutText, (s: string, n: number) => s.slice(Math.max(0, s.length - length(n)))),
  SUBSTRING: fixed([anyText, bigint, bigint], cutText, (s: string, start: number, n: number) =>
    s.slice(Math.max(0, start - 1), Math.max(0, start - 1 + length(n))),
  ),
  CHARINDEX: fixed(
    [anyText, anyText, bigint],
    int,
    (sought: string, s: string, start: number = 1) =>
      sought === '' ? 0 : s.toLowerCase().indexOf(sought.toLowerCase(), start - 1) + 1,
    2,
  ),
  PATINDEX: fixed([anyText, anyText], int, (pattern: string, s: string) => finder(pattern)(s) + 1),
  REPLACE: fixed([anyText, anyText, anyText], anyText, replaced),
  REPLICATE: fixed([anyText, int], anyText, replicated),
  SPACE: fixed([int], anyText, (n: number) => replicated(' ', n)),
  CHAR: fixed([int], text(1), (code: number) =>
    code < 0 || code > 255 ? null : new TextDecoder('windows-1252').decode(Uint8Array.of(code)),
  ),
  STR: fixed([float, int, int], anyText, str, 1),
  STUFF: [
    4,
    4,
    (runtime, [s, start, count, fresh = s], name) => {
      const stuff = (old: string, at: number, n: number, inserted: string): string | null =>
        at < 1 || n < 0 || at > old.length ? null : old.slice(0, at - 1) + inserted + old.slice(at - 1 + n);
      const inserted = { sql: `ifnull(${convert(runtime, fresh, anyText).sql}, '')`, type: anyText };
      return fixed([anyText, bigint, bigint, anyText], anyText, stuff)[2](runtime, [s, start, count, inserted], name);
    },
  ],
  CONCAT: [2, 254, concatenated],
  FORMAT: [2, 3, formatted],
};

/** A function of one number that keeps its type. `exact` is given the digits of an integer or a decimal. */
function numeric(
  runtime: Runtime,
  name: string,
  [given, ...rest]: Value[] & { 0: Value },
  exact: (digits: bigint, scale: number, ...rest: number[]) => bigint,
  approximate: (value: number, ...rest: number[]) => number,
  scale = given.type.scale,
): Value {
  const own = isInteger(given.type) ? widened(given.type) : given.type.kind === 'decimal' ? given.type : float;
  const type = { ...own, scale: own.kind === 'decimal' ? scale : 0 };
  const args = [convert(runtime, given, own), ...rest.map((arg) => convert(runtime, arg, int))];
  return runtime.call(name, args, type, (value: Stored, ...more: bigint[]) => {
    if (typeof value === 'number') return approximate(value, ...more.map(Number));
    const digits = exact(digitsOf(value), own.scale, ...more.map(Number));
    return type.kind === 'decimal' ? storeDecimal(digits, type) : fitInteger(digits, type);
  });
}

function roundDigits(digits: bigint, scale: number, places = 0, truncate = 0): bigint {
  const kept = Math.max(-39, Math.min(places, scale));
  return rescale(rescale(digits, scale, kept, truncate !== 0), kept, scale);
}

const floatScale = 60;

/** Goes by the float's exact value, in which 2.675 is a little less than it looks. */
function roundFloat(value: number, places = 0, truncate = 0): number {
  if (Number.isInteger(value) && places >= 0) return value;
  const digits = floatDigits(value, floatScale);
  return Number(decimalText(roundDigits(digits, floatScale, places, truncate), floatScale));
}

const floorDigits = (digits: bigint, scale: number): bigint =>
  digits / tenTo(scale) - BigInt(digits % tenTo(scale) < 0n);

const numberFunctions: Record<string, Listing> = {
  ROUND: [2, 3, (runtime, args, name) => numeric(runtime, name, args, roundDigits, roundFloat)],
  ABS: [1, 1, (runtime, args, name) => numeric(runtime, name, args, (n) => (n < 0n ? -n : n), Math.abs)],
  SIGN: [
    1,
    1,
    (runtime, args, name) =>
      numeric(runtime, name, args, (n, scale) => BigInt(Math.sign(Number(n))) * tenTo(scale), Math.sign),
  ],
  FLOOR: [1, 1, (runtime, args, name) => numeric(runtime, name, args, floorDigits, Math.floor, 0)],
  CEILING: [
    1,
    1,
    (runtime, args, name) => numeric(runtime, name, args, (n, scale) => -floorDigits(-n, scale), Math.ceil, 0),
  ],
  POWER: [
    2,
    2,
    (runtime, args, name) => {
      const { type } = args[0];
      const power = fixed([float, float], float, Math.pow)[2](runtime, args, name);
      if (type.kind === 'decimal') return convert(runtime, power, { ...type, size: 38 });
      return isInteger(type) ? convert(runtime, power, widened(type)) : power;
    },
  ],
  SQRT: fixed([float], float, Math.sqrt),
  SQUARE: fixed([float], float, (x: number) => x * x),
  EXP: fixed([float], float, Math.exp),
  LOG: fixed([float, float], float, (x: number, base: number = Math.E) => Math.log(x) / Math.log(base), 1),
  LOG10: fixed([float], float, Math.log10),
  PI: fixed([], float, () => Math.PI),
};

/** Text is read as `textAs`, and a number as days since 1900. */
const asTime = (runtime: Runtime, value: Value, textAs = datetime2): Value =>
  isTime(value.type) ? value : convert(runtime, value, value.type.kind === 'text' ? textAs : datetime);

const partOf = ({ literal = '' }: Value): string => time.partNamed(literal);

function checkPart(part: string, { kind }: Type): void {
  if (kind === (time.isPartOfDay(part) ? 'date' : 'time')) invalid(`a ${kind} has no ${part}`);
}

function datePart(runtime: Runtime, part: string, value: Value): Value {
  checkPart(part, value.type);
  return runtime.call(`DATEPART ${part}`, [asTime(runtime, value)], int, (at: bigint) =>
    BigInt(time.datePart(part, Number(at))),
  );
}

const dateDiff: Translation = (runtime, [word, from, to], name) => {
  const [part, type] = [partOf(word), name === 'DATEDIFF' ? int : bigint];
  if (part === 'iso_week') invalid(`${name} does not take iso_week`);
  return runtime.call(`${name} ${part}`, [asTime(runtime, from), asTime(runtime, to)], type, (a: bigint, b: bigint) =>
    fitInteger(BigInt(time.ordinal(part, Number(b)) - time.ordinal(part, Number(a))), type),
  );
};

const dateAdd: Translation = (runtime, [word, count, value]) => {
  const [part, start] = [partOf(word), asTime(runtime, value, datetime)];
  const { type } = start;
  if (part === 'iso_week') invalid('DATEADD does not take iso_week');
  checkPart(part, type);
  return runtime.call(`DATEADD ${part}`, [convert(runtime, count, int), start], type, (n: bigint, at: bigint) => {
    const sum = time.dateAdd(part, Number(n), Number(at));
    return BigInt(time.fitTime(part === 'millisecond' && type.kind === 'datetime' ? time.roundToTick(sum) : sum, type));
  });
};

function now(type: Type, zone: 'local' | 'utc'): Listing {
  return [
    0,
    0,
    ({ now: at }) => {
      const ms = at.getTime() - (zone === 'local' ? at.getTimezoneOffset() * 60_000 : 0);
      return { sql: sqlOf(BigInt(ms)), type };
    },
  ];
}

const dayFromParts = (year: number, month: number, day: number): number =>
  time.timeFromParts(year, month, day) ?? invalid(`there is no day ${year}-${month}-${day}`);

const timeFunctions: Record<string, Listing> = {
  GETDATE: now(datetime, 'local'),
  GETUTCDATE: now(datetime, 'utc'),
  SYSDATETIME: now(datetime2, 'local'),
  SYSUTCDATETIME: now(datetime2, 'utc'),
  YEAR: [1, 1, (runtime, [value]) => datePart(runtime, 'year', value)],
  MONTH: [1, 1, (runtime, [value]) => datePart(runtime, 'month', value)],
  DAY: [1, 1, (runtime, [value]) => datePart(runtime, 'day', value)],
  DATEPART: [2, 2, (runtime, [word, value]) => datePart(runtime, partOf(word), value)],
  DATENAME: [
    2,
    2,
    (runtime, [word, value]) => {
      const part = partOf(word);
      checkPart(part, value.type);
      return runtime.call(`DATENAME ${part}`, [asTime(runtime, value)], text(30), (at: bigint) =>
        time.dateName(part, Number(at)),
      );
    },
  ],
  DATEDIFF: [3, 3, dateDiff],
  DATEDIFF_BIG: [3, 3, dateDiff],
  DATEADD: [3, 3, dateAdd],
  EOMONTH: fixed([date, int], date, (at: number, later: number = 0) => time.endOfMonth(at, later), 1),
  DATEFROMPARTS: fixed([int, int, int], date, dayFromParts),
};

const nullFunctions: Record<string, Listing> = {
  ISNULL: [
    2,
    2,
    (runtime, [value, other]) => {
      const { type } = value.type.kind === 'null' ? other : value;
      return { sql: `ifnull(${value.sql}, ${convert(runtime, other, type).sql})`, type };
    },
  ],
  COALESCE: [
    2,
    Infinity,
    (runtime, args) => {
      const { type, sql } = unify(runtime, args);
      return { sql: `coalesce(${sql.join(', ')})`, type };
    },
  ],
  NULLIF: [
    2,
    2,
    (runtime, [value, other]) => ({
      sql: `iif(${compare(runtime, '=', value, other)}, NULL, ${value.sql})`,
      type: value.type,
    }),
  ],
};

const functions = { ...textFunctions, ...numberFunctions, ...timeFunctions, ...nullFunctions };

export const takesDatePart = (name: string): boolean => /^DATE(PART|NAME|DIFF|DIFF_BIG|ADD)$/.test(name);

/** Looks the function up before its arguments are translated, so that a refusal names it and not one of them. */
export function scalarFunction(runtime: Runtime, name: string, count: number): (args: Value[]) => Value {
  const [least, most, translate] = functions[name] ?? notSupported(`the function ${name}`);
  if (count === 2 && /^(LTRIM|RTRIM|SUBSTRING)$/.test(name)) notSupported(`${name} with two arguments`);
  if (count < least || count > most) invalid(`${name} does not take ${counted(count, 'argument')}`);
  return (args) => {
    // Unlike LEFT, it does not turn a time into text.
    if (name === 'SUBSTRING' && args[0] && isTime(args[0].type)) invalid('SUBSTRING cannot be used on a time');
    return translate(runtime, args as Arguments, name);
  };
}
