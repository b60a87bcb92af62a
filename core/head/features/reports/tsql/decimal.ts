/** Exact arithmetic, on a decimal's digits without its point. */
import { typeOf, type Stored, type Type } from './types.ts';

const powers: bigint[] = [];
export const tenTo = (power: number): bigint => (powers[power] ??= 10n ** BigInt(power));

/** Added to every decimal, so that all have as many digits and no sign, and sort as text. */
const bias = 2n * tenTo(38);

export const digitsOf = (stored: Stored): bigint =>
  typeof stored === 'string' ? BigInt(stored) - bias : BigInt(stored);

export function storeDecimal(digits: bigint, { size, scale }: Type): string {
  if (digits >= tenTo(size) || -digits >= tenTo(size))
    throw new Error(`arithmetic overflow: ${decimalText(digits, scale)} does not fit decimal(${size}, ${scale})`);
  return String(digits + bias);
}

/** Rounds a half away from zero. */
export function rescale(digits: bigint, from: number, to: number, truncate = false): bigint {
  if (to >= from) return digits * tenTo(to - from);
  const unit = tenTo(from - to);
  return (truncate ? digits : digits + (digits < 0n ? -unit : unit) / 2n) / unit;
}

export function decimalText(digits: bigint, scale: number): string {
  const all = String(digits < 0n ? -digits : digits).padStart(scale + 1, '0');
  return (digits < 0n ? '-' : '') + (scale === 0 ? all : `${all.slice(0, -scale)}.${all.slice(-scale)}`);
}

export const withThousands = (text: string): string =>
  text.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en-US'));

export function parseDecimal(text: string, scale: number): bigint {
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)$/.test(text)) throw new Error(`'${text}' cannot be converted to a decimal`);
  const [whole = '', fraction = ''] = text.split('.');
  return rescale(BigInt(whole + fraction), fraction.length, scale);
}

/** `toFixed` writes an exponent from 1e21 on, where every float is whole. */
export const floatDigits = (value: number, scale: number): bigint =>
  Number.isInteger(value) ? BigInt(value) * tenTo(scale) : parseDecimal(value.toFixed(scale), scale);

/** The type of a result, by the table in Microsoft's "Precision, scale, and length". */
export function resultType(operator: string, a: Type, b: Type): Type {
  const [wholeA, wholeB] = [a.size - a.scale, b.size - b.scale];
  const finer = Math.max(a.scale, b.scale);
  if (operator === '%') return typeOf('decimal', Math.min(wholeA, wholeB) + finer, finer);
  if (operator === '+' || operator === '-') {
    const whole = Math.max(wholeA, wholeB);
    return typeOf('decimal', Math.min(38, whole + finer + 1), Math.min(finer, 38 - whole));
  }
  const whole = operator === '*' ? wholeA + wholeB + 1 : wholeA + b.scale;
  const scale = operator === '*' ? a.scale + b.scale : Math.max(6, a.scale + b.size + 1);
  return typeOf('decimal', Math.min(38, whole + scale), Math.min(scale, Math.max(6, 38 - whole)));
}
