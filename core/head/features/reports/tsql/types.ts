import { invalid, notSupported } from './errors.ts';
import type { TypeName } from './syntax.ts';

/** Highest precedence first: of two operands, the one of the later kind is converted. */
const kinds = [
  ...(['datetime2', 'datetime', 'smalldatetime', 'date', 'time', 'float', 'real', 'decimal'] as const),
  ...(['bigint', 'int', 'smallint', 'tinyint', 'bit', 'text', 'null'] as const),
];
export type Kind = (typeof kinds)[number];

export interface Type {
  kind: Kind;
  /** The characters of a text, or the digits of an exact number. */
  size: number;
  /** The digits after the point. */
  scale: number;
  /** Whether a text is filled with spaces to its size, as char is. */
  padded?: boolean;
  /** Whether a decimal is money, which keeps its four places through arithmetic. */
  isMoney?: boolean;
  /** Whether a text is a user's name, which is compared without a domain. */
  isUser?: boolean;
}

/** How SQLite holds a value: an integer or a time (in ms since 1970) as a bigint, and a decimal as text that sorts. */
export type Stored = bigint | number | string;

/** An expression in SQLite's dialect, with the type that it has in T-SQL. */
export interface Value {
  sql: string;
  type: Type;
  /** The text of a literal. */
  literal?: string;
  /** Whether it is ASCII with no trailing space, which SQLite can compare by itself and so find by an index. */
  plain?: boolean;
  /** A column that holds this text's equality key. */
  key?: string;
  /** Whether it is a time that is shown as its day alone. */
  wholeDay?: boolean;
}

const digits: Partial<Record<Kind, number>> = { bigint: 19, int: 10, smallint: 5, tinyint: 3, bit: 1 };

export const typeOf = (kind: Kind, size = digits[kind] ?? 0, scale = 0): Type => ({ kind, size, scale });
export const int = typeOf('int');
export const bigint = typeOf('bigint');
export const float = typeOf('float');
export const datetime = typeOf('datetime');
export const money: Type = { ...typeOf('decimal', 19, 4), isMoney: true };
export const text = (size = Infinity): Type => typeOf('text', size);

/** The most characters of a text that is not `max`. */
export const maxTextSize = 8000;

export const isInteger = ({ kind }: Type): boolean => kind in digits;
export const isFloat = ({ kind }: Type): boolean => kind === 'float' || kind === 'real';
export const isTime = ({ kind }: Type): boolean => kinds.indexOf(kind) <= kinds.indexOf('time');
/** Whether it is one of the times that convert to and from a number of days. */
export const countsDays = ({ kind }: Type): boolean => kind === 'datetime' || kind === 'smalldatetime';
export const isNumber = (type: Type): boolean =>
  type.kind !== 'bit' && (isInteger(type) || isFloat(type) || type.kind === 'decimal');

/** The type of a sum or a power of integers. */
export const widened = ({ kind }: Type): Type => (kind === 'bigint' ? bigint : int);

export function typeNamed({ name, sizes }: TypeName, defaultLength: number): Type {
  const [size, scale] = sizes;
  const sized = (type: Type, exists: boolean): Type =>
    exists ? type : invalid(`there is no type ${name}(${sizes.join(', ').replaceAll('Infinity', 'max')})`);
  if (/^n?(var)?char$/.test(name)) {
    const type = { ...text(size ?? defaultLength), padded: !name.includes('var') };
    return sized(type, !type.padded || type.size <= maxTextSize);
  }
  if (/^(decimal|dec|numeric)$/.test(name)) {
    const type = typeOf('decimal', size ?? 18, scale);
    return sized(type, type.size <= 38 && type.scale <= type.size);
  }
  if (name === 'float') return typeOf((size ?? 53) > 24 ? 'float' : 'real');
  if (name === 'integer') return int;
  if (name === 'money') return money;
  if (name === 'text' || name === 'blob' || name === 'double') invalid(`the type ${name} is not supported`);
  const kind = kinds.find((each) => each === name) ?? notSupported(`the type ${name}`);
  return kind === 'datetime2' || kind === 'time' ? sized(typeOf(kind, 0, size ?? 7), (size ?? 7) <= 7) : typeOf(kind);
}

/** The type that all of these are converted to, in a comparison, a CASE or a UNION. */
export function commonType(types: Type[]): Type {
  const kind = kinds.find((each) => types.some((type) => type.kind === each)) ?? 'null';
  if (kind === 'decimal') {
    if (types.every((type) => type.kind !== kind || type.isMoney)) return money;
    const exact = types.filter((type) => type.kind !== 'text');
    const whole = Math.max(...exact.map(({ size, scale }) => size - scale));
    const scale = Math.min(38 - whole, Math.max(...exact.map((type) => type.scale)));
    return typeOf(kind, whole + scale, scale);
  }
  const alike = types.filter((type) => type.kind === kind);
  const largest = (part: 'size' | 'scale'): number => Math.max(...alike.map((type) => type[part]));
  if (kind in digits) return typeOf(kind);
  return { kind, size: largest('size'), scale: largest('scale'), padded: alike.every(({ padded }) => padded) };
}
