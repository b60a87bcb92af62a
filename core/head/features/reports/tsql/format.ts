/** FORMAT, for the .NET formats that reports use, in the culture en-US. */
import { decimalText, digitsOf, rescale, withThousands } from './decimal.ts';
import { invalid, notSupported } from './errors.ts';
import type { Runtime } from './runtime.ts';
import { dateName, formatTime } from './time.ts';
import { isFloat, isNumber, isTime, text, type Stored, type Value } from './types.ts';

type Field = (time: number) => string;

const field =
  (letter: string): Field =>
  (time) =>
    formatTime(time, letter);

const timeFields: Record<string, Field> = {
  yyyy: field('Y'),
  yy: field('y'),
  MMMM: (time) => dateName('month', time),
  MMM: field('b'),
  MM: field('m'),
  dddd: (time) => dateName('weekday', time),
  ddd: (time) => dateName('weekday', time).slice(0, 3),
  dd: field('d'),
  HH: field('H'),
  mm: field('i'),
  ss: field('s'),
  fff: field('f'),
};

function timeFormat(format: string): (stored: Stored) => string {
  const fields = Array.from(format.matchAll(/(.)\1*/gs), ([part]): Field => {
    if (/^[-/:., \d]/.test(part) && format.length > 1) return () => part;
    return timeFields[part] ?? notSupported(`${part} in the format of FORMAT`);
  });
  return (stored) => fields.map((each) => each(Number(stored))).join('');
}

function numberFormat(format: string, scale: number): (stored: Stored) => string {
  const [, letter = '', digits = '2'] = /^([NF])(\d)?$/i.exec(format) ?? notSupported(`FORMAT with '${format}'`);
  const places = Number(digits);
  return (stored) => {
    const plain = decimalText(rescale(digitsOf(stored), scale, places), places);
    return /N/i.test(letter) ? withThousands(plain) : plain;
  };
}

export function formatted(runtime: Runtime, [value, { literal }, culture]: [Value, Value, ...Value[]]): Value {
  const { type } = value;
  if (type.kind === 'text') invalid('FORMAT takes a number or a time');
  if (!literal) notSupported('FORMAT with a format that is not written out');
  if (culture && culture.literal?.toLowerCase() !== 'en-us') notSupported('FORMAT in a culture other than en-US');
  if (type.kind === 'time' || isFloat(type) || !(isTime(type) || isNumber(type)))
    notSupported(`FORMAT of a ${type.kind}`);
  const operation = isTime(type) ? timeFormat(literal) : numberFormat(literal, type.scale);
  return runtime.call(`FORMAT ${literal}`, [value], text(), operation);
}
