/**
 * HPC Pack's syntax for values. Only syntax is checked here, and the head checks ranges. Like the rest of core/formats,
 * which reads and writes users' files and text, it does no I/O.
 */
import { priorityBand, priorityNames } from '../model/job-properties.ts';
import {
  nodeOrders,
  unitTypes,
  type Bounds,
  type ExitCodes,
  type IndexRange,
  type Kind,
  type Licenses,
  type Size,
  type Sweep,
  type Variables,
} from '../model/property.ts';
import { Refusal } from '../model/refusal.ts';
import { isOverLines, rangesOf } from '../model/sweep.ts';
import { counted } from '../model/wording.ts';
import { readMoment, writeMoment } from './moments.ts';
import { readVariables, writeVariables } from './variables.ts';

interface Syntax<Value> {
  /** For help texts and placeholders. */
  pattern: string;
  /** Completes "... is not". */
  expected: string;
  /** Undefined if the text is malformed. */
  read(text: string): Value | undefined;
  write(value: Value): string;
}

/** A longer number could not be held exactly. */
const tooManyDigits = /\d{16}/;
const int32 = { min: -(2 ** 31), max: 2 ** 31 - 1 };

export function matchingName<Name extends string>(names: readonly Name[], text: string): Name | undefined {
  return names.find((name) => name.toLowerCase() === text.toLowerCase());
}

function readInteger(text: string): number | undefined {
  return /^[+-]?\d{1,15}$/.test(text) ? Number(text) : undefined;
}

/** Scripts that join a list in a loop leave a comma at its end. */
function readList<Item>(text: string, readItem: (text: string) => Item | undefined): Item[] | undefined {
  const pieces = text.split(',').map((piece) => piece.trim());
  const items = pieces.filter((piece) => piece !== '').map(readItem);
  return items.every((item) => item !== undefined) ? items : undefined;
}

function listOf<Item>(pattern: string, expected: string, readItem: (text: string) => Item | undefined): Syntax<Item[]> {
  return { pattern, expected, read: (text) => readList(text, readItem), write: (items) => items.join(',') };
}

/** Wraps the syntax of a kind that can be unset. An unset value is written as empty text. */
function orUnset<Value>(syntax: Syntax<Value>): Syntax<Value | null> {
  return {
    ...syntax,
    read: (text) => (text === '' ? null : syntax.read(text)),
    write: (value) => (value === null ? '' : syntax.write(value)),
  };
}

const integer: Syntax<number> = { pattern: 'N', expected: 'a whole number', read: readInteger, write: String };

const megabytes = orUnset({
  ...integer,
  pattern: 'MB',
  expected: 'a whole number of megabytes. The unit is MB, so write 2 GB as 2048',
});

const flag: Syntax<boolean> = {
  pattern: 'true|false',
  expected: 'true or false',
  read: (text) => (/^(true|1)$/i.test(text) ? true : /^(false|0)$/i.test(text) ? false : undefined),
  write: String,
};

const priority: Syntax<number> = {
  pattern: 'NAME[+N]|0-4000',
  expected: `a priority. Use ${priorityNames.join(', ')}, one of them with an offset as in Normal+100, or 0 to 4000`,
  read(text) {
    const [, word = '', sign, offset = '0'] = /^([a-z]+)(?: *([+-]) *(\d{1,9}))?$/i.exec(text) ?? [];
    const name = matchingName(priorityNames, word);
    if (!name) return readInteger(text);
    return priorityNames.indexOf(name) * priorityBand + (sign === '-' ? -1 : 1) * Number(offset);
  },
  write(value) {
    const nearest = Math.ceil(value / priorityBand - 0.5);
    const [name, offset] = [priorityNames[nearest], value - nearest * priorityBand];
    return name === undefined ? String(value) : `${name}${offset > 0 ? '+' : ''}${offset || ''}`;
  },
};

const duration: Syntax<number | null> = {
  pattern: '[[DAYS:]HOURS:]MINUTES|Ns|Infinite',
  expected: 'a run time. Write [[days:]hours:]minutes as in 1:30, seconds as in 90s, or Infinite',
  read(text) {
    if (/^(infinite)?$/i.test(text)) return null;
    if (/^\d{1,15}s$/i.test(text)) return parseInt(text);
    if (!/^\d{1,9}(:\d{1,9}){0,2}$/.test(text)) return undefined;
    const [minutes = 0, hours = 0, days = 0] = text.split(':').map(Number).toReversed();
    return ((days * 24 + hours) * 60 + minutes) * 60;
  },
  write(seconds) {
    if (seconds === null) return 'Infinite';
    if (seconds % 60 !== 0) return `${seconds}s`;
    const fields = [Math.floor(seconds / 86_400), Math.floor(seconds / 3600) % 24, (seconds / 60) % 60];
    const shown = fields[0] === 0 ? fields.slice(1) : fields;
    return shown.map((field, place) => String(field).padStart(place === 0 ? 1 : 2, '0')).join(':');
  },
};

const moment: Syntax<number> = {
  pattern: 'YYYY-MM-DD HH:MM|MINUTES',
  expected: 'a time. Write it as in 2030-12-31 18:30, or give the minutes from now',
  read: (text) => (/^\d{1,7}$/.test(text) ? Date.now() + Number(text) * 60_000 : readMoment(text, 'local')),
  write: writeMoment,
};

const bounds: Syntax<Bounds> = {
  pattern: 'MIN[-MAX]',
  expected: 'a number or a range. Write it as in 4, 4-8 or 4-*',
  read(text) {
    const [, min, max = min] = /^(\d{1,15}|\*)(?: *- *(\d{1,15}|\*))?$/.exec(text || '*') ?? [];
    if (min === undefined) return undefined;
    return { min: min === '*' ? null : Number(min), max: max === '*' ? null : Number(max) };
  },
  write: ({ min, max }) => (min === max ? `${min ?? '*'}` : `${min ?? '*'}-${max ?? '*'}`),
};

const boundsFromMinimum: Syntax<Bounds> = {
  ...bounds,
  read: (text) => bounds.read(/^\d+$/.test(text) ? `${text}-*` : text),
  write: (value) => (value.min !== null && value.min === value.max ? `${value.min}-${value.max}` : bounds.write(value)),
};

/** Counts cores, unless a unit follows: `2-4 nodes`. */
const size: Syntax<Size> = {
  ...bounds,
  read(text) {
    const [, amount = text, word = 'Core'] = /^(\S+) +([a-z]+?)s?$/i.exec(text) ?? [];
    const [range, unit] = [bounds.read(amount), matchingName(unitTypes, word)];
    return range && unit && { unit, ...range };
  },
  write(value) {
    const amount = bounds.write(value);
    return value.unit === 'Core' ? amount : `${amount} ${value.unit.toLowerCase()}${amount === '1' ? '' : 's'}`;
  },
};

/** Alone, 5 means 1-5, as in HPC Pack. In a list it is one index. */
function readRange(text: string, isInList: boolean): IndexRange | undefined {
  if (tooManyDigits.test(text)) return undefined;
  // 1,000 is more likely a thousand than the indexes 1 and 0.
  if (isInList && /^0\d\d\b/.test(text)) return undefined;
  if (isInList && /^-?\d+$/.test(text)) return { start: Number(text), end: Number(text), step: 1 };
  const match = /^(-?\d+):(-?\d+):(\d+)$/.exec(text) ?? /^(?:(-?\d+)-)?(-?\d+)(?::(\d+))?$/.exec(text);
  return match ? { start: Number(match[1] ?? 1), end: Number(match[2]), step: Number(match[3] ?? 1) } : undefined;
}

function writeRange({ start, end, step }: IndexRange, isInList: boolean): string {
  if (step !== 1) return `${start}-${end}:${step}`;
  return isInList && start === end ? String(start) : `${start}-${end}`;
}

const sweep: Syntax<Sweep> = {
  pattern: '[START-]END[:STEP][,...]',
  expected: 'a sweep. Write it as in 1-500, with a step as in 0-100:10, or as a list as in 1,5,9-12',
  read(text) {
    const isList = text.includes(',');
    const [first, ...more] = readList(text, (piece) => readRange(piece, isList)) ?? [];
    return first && more.length > 0 ? { ...first, more } : first;
  },
  write(value) {
    if (isOverLines(value)) return `${counted(value.end, 'line')} of input`;
    return rangesOf(value)
      .map((range) => writeRange(range, value.more !== undefined))
      .join(',');
  },
};

const variables: Syntax<Variables> = {
  pattern: 'NAME=VALUE[;...]',
  expected: 'a list of variables. Write it as in A=1;B=2',
  read: readVariables,
  write: writeVariables,
};

function readCodeRange(text: string): ExitCodes[number] | undefined {
  const match = /^(-?\d+)$|^(min|-?\d+) *\.\. *(max|-?\d+)$/.exec(text.toLowerCase());
  if (!match || tooManyDigits.test(text)) return undefined;
  const [, only, from = only, to = only] = match;
  return [from === 'min' ? int32.min : Number(from), to === 'max' ? int32.max : Number(to)];
}

function writeCodeRange([from, to]: ExitCodes[number]): string {
  return from === to ? String(from) : `${from === int32.min ? 'min' : from}..${to === int32.max ? 'max' : to}`;
}

const exitCodes: Syntax<ExitCodes> = {
  pattern: 'N[..N][,...]',
  expected: 'a list of exit codes. Write it as in 0,3..5,100..max',
  // Commas alone would make no exit code valid.
  read: (text) => (/[^\s,]/.test(text) ? readList(text, readCodeRange) : undefined),
  write: (ranges) => ranges.map(writeCodeRange).join(','),
};

const licenses: Syntax<Licenses> = {
  pattern: 'NAME:COUNT[,...]',
  expected: 'a list of licences. Name each one once, as in solver:2,mesher:*',
  read(text) {
    const pairs = readList(text, (piece) => {
      const [, name, count] = /^(.*\S) *: *(\d{1,15}|\*)$/.exec(piece) ?? [];
      return name === undefined ? undefined : ([name, count === '*' ? count : Number(count)] as const);
    });
    const distinct = pairs && new Set(pairs.map(([name]) => name.toLowerCase())).size === pairs.length;
    return distinct ? Object.fromEntries(pairs) : undefined;
  },
  write: (counts) =>
    Object.entries(counts)
      .map(([name, count]) => `${name}:${count}`)
      .join(','),
};

const syntaxes: Record<Exclude<Kind['type'], 'choice'>, Syntax<unknown>> = {
  text: { pattern: 'TEXT', expected: 'text', read: (text) => text, write: String },
  integer: orUnset(integer),
  flag,
  names: listOf('NAME[,...]', 'a list of names', (name) => name),
  ids: listOf('ID[,...]', 'a list of ids. Write it as in 12,13', readInteger),
  priority,
  duration,
  moment: orUnset(moment),
  bounds,
  size: orUnset(size),
  sweep: orUnset(sweep),
  variables,
  exitCodes: orUnset(exitCodes),
  licenses,
  nodeOrder: listOf('[-]Memory,[-]Cores', 'an order. Use Memory and Cores, with - for the least first', (text) =>
    matchingName(nodeOrders, text),
  ),
};

function syntaxFor(kind: Kind): Syntax<unknown> {
  if (kind.type === 'integer' && kind.isMegabytes) return megabytes;
  if ('oneIsMinimum' in kind) return boundsFromMinimum;
  if (kind.type !== 'choice') return syntaxes[kind.type];
  const { values } = kind;
  return {
    pattern: values.join('|'),
    expected: `one of ${values.join(', ')}`,
    read: (text) => matchingName(values, text),
    write: String,
  };
}

/** Empty text gives null for the kinds that can be unset. */
export function parseValue(kind: Kind, text: string): unknown {
  const syntax = syntaxFor(kind);
  const value = syntax.read(kind.type === 'text' || kind.type === 'variables' ? text : text.trim());
  if (value === undefined)
    throw new Refusal('invalid', `${JSON.stringify(text.slice(0, 80))} is not ${syntax.expected}.`);
  return value;
}

export function formatValue(kind: Kind, value: unknown): string {
  return syntaxFor(kind).write(value);
}

export function syntaxOf(kind: Kind): string {
  return syntaxFor(kind).pattern;
}
