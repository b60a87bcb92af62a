/** SQL Server's calendar in us_english: the month comes before the day, and weeks begin on Sunday. */
import { dayMs } from '../../../../model/days.ts';
import { invalid, notSupported } from './errors.ts';
import { countsDays, type Type } from './types.ts';

/** The time that the number 0 stands for. */
export const dayZero = Date.UTC(1900, 0, 1);
const aSunday = dayZero - dayMs;

const months = 'January February March April May June July August September October November December'.split(' ');
const weekdays = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

const partNames = `year yy yyyy, quarter qq q, month mm m, dayofyear dy y, day dd d, week wk ww, weekday dw w, hour hh,
  minute mi n, second ss s, millisecond ms, iso_week isowk isoww`
  .split(',')
  .map((names) => names.trim().split(' '));

export const partNamed = (name: string): string =>
  partNames.find((names) => names.includes(name.toLowerCase()))?.[0] ?? notSupported(`the date part ${name}`);

const monthsIn: Record<string, number> = { year: 12, quarter: 3, month: 1 };
const msIn: Record<string, number> = { week: 7 * dayMs, hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 };
export const isPartOfDay = (part: string): boolean => (msIn[part] ?? dayMs) < dayMs;

const startOfDay = (time: number): number => Math.floor(time / dayMs) * dayMs;

/** How many boundaries of this part lie before the time. DATEDIFF is the difference of two of these. */
export function ordinal(part: string, time: number): number {
  const length = monthsIn[part];
  if (!length) return Math.floor((time - aSunday) / (msIn[part] ?? dayMs));
  const date = new Date(time);
  return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / length);
}

export function datePart(part: string, time: number): number {
  const date = new Date(time);
  const newYear = Date.UTC(date.getUTCFullYear(), 0, 1);
  switch (part) {
    case 'year':
      return date.getUTCFullYear();
    case 'quarter':
    case 'month':
    case 'week':
    case 'dayofyear':
      return ordinal(part, time) - ordinal(part, newYear) + 1;
    case 'iso_week': {
      const thursday = time + (3 - ((date.getUTCDay() + 6) % 7)) * dayMs;
      return Math.ceil(datePart('dayofyear', thursday) / 7);
    }
    case 'day':
      return date.getUTCDate();
    case 'weekday':
      return date.getUTCDay() + 1;
    case 'hour':
      return date.getUTCHours();
    case 'minute':
      return date.getUTCMinutes();
    case 'second':
      return date.getUTCSeconds();
    default:
      return date.getUTCMilliseconds();
  }
}

export function dateName(part: string, time: number): string {
  const number = datePart(part, time);
  return { month: months, weekday: weekdays }[part]?.[number - 1] ?? String(number);
}

export function endOfMonth(time: number, monthsLater: number): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + monthsLater + 1, 0);
}

export function dateAdd(part: string, count: number, time: number): number {
  const length = monthsIn[part];
  if (!length) return time + count * (msIn[part] ?? dayMs);
  const last = endOfMonth(time, count * length);
  const daysBefore = Math.max(0, datePart('day', last) - datePart('day', time));
  return last - daysBefore * dayMs + time - startOfDay(time);
}

/** A datetime counts in three-hundredths of a second. */
export const roundToTick = (time: number): number => Math.round(Math.round((time * 3) / 10) / 0.3);

/** Drops what the type cannot hold. A datetime keeps its milliseconds, as the views' times do. */
export function fitTime(time: number, { kind, scale }: Type): number {
  const earliest = Date.UTC(kind === 'smalldatetime' ? 1900 : kind === 'datetime' ? 1753 : 100, 0, 1);
  if (!(time >= earliest && time < Date.UTC(10_000, 0, 1))) throw new Error(`a time is out of the range of ${kind}`);
  if (kind === 'datetime') return time;
  if (kind === 'date') return startOfDay(time);
  const unit = kind === 'smalldatetime' ? 60_000 : 10 ** Math.max(0, 3 - scale);
  const rounded = Math.round(time / unit) * unit;
  return kind === 'time' ? dayZero + rounded - startOfDay(rounded) : rounded;
}

export function timeFromParts(year: number, month: number, day: number): number | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? date.getTime() : undefined;
}

/** The formats of CONVERT. A style from 1 to 14 is the one 100 above it, in most cases without the century. */
const styles: Record<number, string> = {
  100: 'b e Y l:ip',
  101: 'm/d/Y',
  102: 'Y.m.d',
  103: 'd/m/Y',
  104: 'd.m.Y',
  105: 'd-m-Y',
  106: 'd b Y',
  107: 'b d, Y',
  108: 'H:i:s',
  109: 'b e Y l:i:s:fp',
  110: 'm-d-Y',
  111: 'Y/m/d',
  112: 'Ymd',
  113: 'd b Y H:i:s:f',
  114: 'H:i:s:f',
  120: 'Y-m-d H:i:s',
  121: 'Y-m-d H:i:s.f',
  126: 'Y-m-dTH:i:sF',
  127: 'Y-m-dTH:i:sF',
  23: 'Y-m-d',
};

export function formatOf(style: number): string {
  const synonym = { 0: 100, 9: 109, 13: 113, 20: 120, 21: 121, 24: 108, 25: 121 }[style];
  const short = style <= 14 ? styles[style + 100]?.replace('Y', 'y') : undefined;
  return styles[synonym ?? style] ?? short ?? notSupported(`the date style ${style}`);
}

export function formatTime(time: number, format: string): string {
  const [Y = '', m = '', d = '', H = '', i = '', s = '', f = ''] = new Date(time).toISOString().split(/\D/);
  const fields: Record<string, string | undefined> = {
    Y,
    m,
    d,
    H,
    i,
    s,
    f,
    y: Y.slice(2),
    b: months[Number(m) - 1]?.slice(0, 3),
    e: d.replace(/^0/, ' '),
    l: String(Number(H) % 12 || 12).padStart(2),
    p: Number(H) < 12 ? 'AM' : 'PM',
    F: f === '000' ? '' : `.${f}`,
  };
  return format.replaceAll(/[a-z]/gi, (letter) => fields[letter] ?? letter);
}

const fullYear = (year: string): number => Number(year) + (year.length > 2 ? 0 : Number(year) < 50 ? 2000 : 1900);

function parseDay(text: string, format: string): number | undefined {
  if (text === '') return dayZero;
  const word = /[a-z]+/i.exec(text)?.[0].toLowerCase();
  const numbers = /^(\d{4}|\d\d)(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.match(/\d+/g) ?? [];
  const [a = '', b = '', c = ''] = numbers;
  if (word) {
    const month = months.findIndex((name) => [name, name.slice(0, 3)].some((form) => form.toLowerCase() === word)) + 1;
    const [year, day] = a.length === 4 ? [a, b || '1'] : [b, a];
    return year && !c ? timeFromParts(fullYear(year), month, Number(day)) : undefined;
  }
  if (/^\d{4}$/.test(text)) return timeFromParts(Number(text), 1, 1);
  if (!/^\d{6}$|^\d{8}$|^\d+([-/.])\d+\1\d+$/.test(text)) return undefined;
  if (a.length === 4 && /\D/.test(text) && format.startsWith('d'))
    notSupported(`'${text}' in a style that starts with the day`);
  const yearFirst = a.length === 4 || /^\d+$/.test(text) || /^y/i.test(format);
  const [year, month, day] = yearFirst ? [a, b, c] : format.startsWith('d') ? [c, b, a] : [c, a, b];
  return timeFromParts(fullYear(year), Number(month), Number(day));
}

const clock =
  /(?:^|(?<!\s)\s+|(?<=-\d\d)T)(\d\d?)(?=:|\s*[AP]M)(?::(\d\d?)(?::(\d\d?)(?:([.:])(\d+))?)?)?\s*([AP]M)?Z?$/i;

export function parseTime(text: string, type: Type, style = 0): number {
  const trimmed = text.trim();
  // The start of a time's text is compared so in SQLite. Any other form might be one that SQL Server reads.
  if (/^\d{4}-\d\d(-\d\d \d\d)?$/.test(trimmed)) invalid(`'${text}' is not a whole ${type.kind}`);
  const match = clock.exec(trimmed);
  const [, hours = '0', minutes = '0', seconds = '0', mark, fraction = '', half] = match ?? [];
  const day = parseDay(trimmed.slice(0, match?.index), formatOf(style));
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  if (day === undefined || hour > 23 || Number(minutes) > 59 || Number(seconds) > 59)
    throw new Error(`'${text}' cannot be read as a ${type.kind}`);
  if (type.kind === 'date') return day;
  if (/[1-9]/.test(fraction.slice(3))) notSupported(`'${text}', a time finer than a millisecond,`);
  const ms = Number(mark === ':' ? fraction : fraction.slice(0, 3).padEnd(3, '0'));
  const time = day + ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  return time + (countsDays(type) ? roundToTick(ms) : ms);
}
