/** CAST, CONVERT and the conversions that SQL Server makes unasked. */
import { dayMs } from '../../../../model/days.ts';
import { decimalText, digitsOf, floatDigits, parseDecimal, rescale, storeDecimal, withThousands } from './decimal.ts';
import { invalid, notSupported } from './errors.ts';
import { sqlOf, type Runtime } from './runtime.ts';
import { dayZero, fitTime, formatOf, formatTime, parseTime, roundToTick } from './time.ts';
import { commonType, countsDays, isFloat, isInteger, isTime, type Stored, type Type, type Value } from './types.ts';

type Conversion = (stored: Stored) => Stored;

const integerBits: Record<string, number> = { bigint: 64, int: 32, smallint: 16 };

export function fitInteger(value: bigint, { kind }: Type): bigint {
  const fitted = kind === 'tinyint' ? BigInt.asUintN(8, value) : BigInt.asIntN(integerBits[kind] ?? 64, value);
  if (fitted !== value) throw new Error(`arithmetic overflow: ${value} does not fit ${kind}`);
  return value;
}

export function fitFloat(value: number, { kind }: Type): number {
  const fitted = kind === 'real' ? Math.fround(value) : value;
  if (!Number.isFinite(fitted)) throw new Error(`a result is not a valid ${kind}`);
  return fitted;
}

function toFloat(from: Type): (stored: Stored) => number {
  if (from.kind === 'decimal') return (stored) => Number(decimalText(digitsOf(stored), from.scale));
  if (countsDays(from)) return (stored) => (Number(stored) - dayZero) / dayMs;
  if (isTime(from)) invalid(`a ${from.kind} cannot be converted to a number`);
  if (from.kind !== 'text') return Number;
  return (stored) =>
    /^ *([+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)? *)?$/i.test(String(stored))
      ? Number(stored)
      : invalid(`'${stored}' cannot be converted to a number`);
}

function toInteger(from: Type): (stored: Stored) => bigint {
  if (isInteger(from)) return BigInt;
  if (from.kind === 'decimal') return (stored) => rescale(digitsOf(stored), from.scale, 0, !from.isMoney);
  if (from.kind === 'text')
    return (stored) =>
      /^ *([+-]?\d+ *)?$/.test(String(stored)) ? BigInt(stored) : invalid(`'${stored}' cannot be converted to int`);
  const [asFloat, whole] = [toFloat(from), isTime(from) ? Math.round : Math.trunc];
  return (stored) => BigInt(whole(asFloat(stored)));
}

function toDigits(from: Type, scale: number): (stored: Stored) => bigint {
  if (from.kind === 'text') return (stored) => parseDecimal(String(stored).trim(), scale);
  if (from.kind === 'decimal' || isInteger(from)) return (stored) => rescale(digitsOf(stored), from.scale, scale);
  const asFloat = toFloat(from);
  return (stored) => floatDigits(asFloat(stored), scale);
}

function toTime(from: Type, to: Type, style?: number): (stored: Stored) => number {
  if (from.kind === 'text') return (stored) => parseTime(String(stored), to, style);
  if ([from.kind, to.kind].toSorted().join() === 'date,time')
    invalid(`a ${from.kind} cannot be converted to ${to.kind}`);
  if (isTime(from)) return Number;
  if (!countsDays(to)) invalid(`a number cannot be converted to ${to.kind}`);
  const asFloat = toFloat(from);
  return (stored) => dayZero + roundToTick(asFloat(stored) * dayMs);
}

/** At most six digits, as C's %g writes them. */
function floatText(value: number): string {
  const [digits, exponent] = value.toExponential(5).split('e').map(Number) as [number, number];
  if (exponent >= -4 && exponent < 6) return String(Number(value.toPrecision(6)));
  return `${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(3, '0')}`;
}

function timeFormat(type: Type, style?: number): string {
  const { kind, scale } = type;
  if (countsDays(type)) return formatOf(style ?? 0);
  const format = formatOf(style ?? 121);
  const fraction = scale ? `.${'f'.padEnd(scale - 2, '0')}` : '';
  const [day = '', clock = ''] = format.startsWith('H') ? ['', format] : format.split(/[ T](?=H)/);
  const own = (kind === 'date' ? day : kind === 'time' ? clock : format).replace('.f', fraction);
  if (!own || /[:s][fF]|p/.test(own) || scale === 1 || scale === 2)
    notSupported(`the style ${style ?? 121} for this ${kind}`);
  return own;
}

/** Money has two places, except in the styles 2 and 126, and style 1 adds commas. */
function exactText(digits: bigint, { scale, isMoney }: Type, style = 0): string {
  if (!isMoney) return decimalText(digits, scale);
  const places = style === 2 || style === 126 ? 4 : 2;
  const text = decimalText(rescale(digits, scale, places), places);
  return style === 1 ? withThousands(text) : text;
}

function toText(from: Type, { size }: Type, style?: number): (stored: Stored) => string {
  if (from.kind === 'text') return String;
  if (isTime(from)) {
    const format = timeFormat(from, style);
    return (stored) => formatTime(Number(stored), format);
  }
  if (isFloat(from) && style) notSupported(`the style ${style} for a float`);
  return (stored) => {
    const text = isFloat(from) ? floatText(Number(stored)) : exactText(digitsOf(stored), from, style);
    if (text.length > size) throw new Error(`arithmetic overflow: ${text} is longer than ${size} characters`);
    return text;
  };
}

function conversion(from: Type, to: Type, style?: number): Conversion {
  const then =
    <Step>(first: (stored: Stored) => Step, second: (step: Step) => Stored): Conversion =>
    (stored) =>
      second(first(stored));
  if (to.kind === 'text')
    return then(toText(from, to, style), (text) => text.slice(0, to.size).padEnd(to.padded ? to.size : 0));
  if (to.kind === 'decimal') return then(toDigits(from, to.scale), (digits) => storeDecimal(digits, to));
  if (isTime(to)) return then(toTime(from, to, style), (time) => BigInt(fitTime(time, to)));
  if (isFloat(to)) return then(toFloat(from), (value) => fitFloat(value, to));
  if (to.kind !== 'bit') return then(toInteger(from), (value) => fitInteger(value, to));
  const asFloat = toFloat(from);
  return (stored) => {
    const word = String(stored).trim().toLowerCase();
    return BigInt(word === 'true' || (word !== 'false' && asFloat(stored) !== 0));
  };
}

function holdsAll(to: Type, from: Type): boolean {
  if (isInteger(from) && isInteger(to)) return from.kind === to.kind || commonType([from, to]).kind === to.kind;
  if (isTime(from) && to.kind === 'datetime2') return to.scale >= 3;
  if (from.kind === 'smalldatetime' && to.kind === 'datetime') return true;
  return from.kind === to.kind && from.scale === to.scale && from.size <= to.size && !to.padded;
}

export function convert(runtime: Runtime, value: Value, type: Type, style?: number): Value {
  if (value.type.kind === 'null' || holdsAll(type, value.type))
    return { sql: value.sql, type, plain: value.plain, key: value.key };
  const operation = conversion(value.type, type, style);
  // A literal that cannot be converted is reported even if no row is read.
  if (value.type.kind === 'text' && value.literal !== undefined) return { sql: sqlOf(operation(value.literal)), type };
  return runtime.call(`convert ${style}`, [value], type, operation);
}

export function tryConvert(runtime: Runtime, value: Value, type: Type, style?: number): Value {
  const operation = conversion(value.type, type, style);
  // Some of the forms of a date that SQL Server reads are unknown here, and must not pass for NULL.
  if (isTime(type) && value.type.kind === 'text') notSupported('TRY_CAST or TRY_CONVERT of text to a time');
  // An int that is too long gives * as a varchar and NULL as an nvarchar, which are one type here.
  if (type.kind === 'text' && isInteger(value.type) && type.size <= value.type.size)
    notSupported('TRY_CAST or TRY_CONVERT of an integer to short text');
  return runtime.call(`try ${style}`, [value], type, (stored: Stored) => {
    try {
      return operation(stored);
    } catch {
      return null;
    }
  });
}

export function unify(runtime: Runtime, values: Value[]): { type: Type; sql: string[] } {
  const type = commonType(values.map((value) => value.type));
  return { type, sql: values.map((value) => convert(runtime, value, type).sql) };
}

/** The value as a result shows it. A decimal becomes the nearest number, or text if a number would lose whole digits. */
export function displayed(runtime: Runtime, value: Value): string {
  const { kind, scale } = value.type;
  const show = (operation: Conversion): string => runtime.call('show', [value], value.type, operation).sql;
  if (kind === 'real') return show((stored) => Number(Number(stored).toPrecision(7)));
  if (kind === 'decimal')
    return show((stored) => {
      const text = decimalText(digitsOf(stored), scale);
      return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? text : Number(text);
    });
  if (!isTime(value.type)) return value.sql;
  const clock = kind === 'datetime' || scale > 0 ? '%H:%M:%f' : '%H:%M:%S';
  const format = kind === 'time' ? clock : kind === 'date' || value.wholeDay ? '%Y-%m-%d' : `%Y-%m-%d ${clock}`;
  return `strftime('${format}', ${value.sql} / 1000.0, 'unixepoch')`;
}
