/** The patterns of LIKE and PATINDEX, and the search of REPLACE. */
import { limits } from '../../../../model/limits.ts';
import { sortKey } from './collation.ts';
import { notSupported } from './errors.ts';
import { maxTextSize } from './types.ts';

const escapeRegExp = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|/-]/g, '\\$&');

function checkSize(pattern: string): void {
  if (pattern.length > maxTextSize) throw new Error(`a pattern is longer than ${maxTextSize} characters`);
}

const latinKeys = Array.from({ length: 0x180 }, (_, code) => String.fromCodePoint(code))
  .filter((character) => /[\p{L}\d]/u.test(character))
  .map((character) => ({ character, key: sortKey(character) }));

/** A range of letters or digits goes by the sort order, so that A-z holds é, but not the symbols between Z and a. */
function rangeSource(first: string, last: string): string {
  if (!/^[a-z\d]+$/i.test(first + last)) return first <= last ? `${escapeRegExp(first)}-${escapeRegExp(last)}` : '';
  const [from, to] = [sortKey(first), sortKey(last)];
  const within = latinKeys.filter(({ key }) => from <= key && key <= to);
  return within.map(({ character }) => character).join('');
}

/** One character's part of a pattern, as the source of a regular expression. */
function partSource(part: string, escape: string): string {
  if (escape && part.startsWith(escape)) return escapeRegExp(part.slice(1)) || '[]';
  if (part === '_') return '.';
  if (!part.startsWith('[')) return escapeRegExp(part);
  if (escape && part.includes(escape)) notSupported('an ESCAPE character within brackets');
  if (!part.endsWith(']')) return '[]';
  const start = part.startsWith('[^') ? '[^' : '[';
  const members = part
    .slice(start.length, -1)
    .replaceAll(/(.)-(.)|./gs, (member, first?: string, last?: string) =>
      first && last ? rangeSource(first, last) : escapeRegExp(member),
    );
  return `${start}${members}]`;
}

/** Gives the place at which a text matches, after any leading %, or -1. */
type Finder = (text: string) => number;

/** Each stretch between two % takes its earliest place and keeps it, so that many of them cannot make a match slow. */
function compile(pattern: string, escape: string): Finder {
  checkSize(pattern);
  if (escape.length > 1) throw new Error('ESCAPE takes one character');
  const parts = new RegExp(`${escape && `${escapeRegExp(escape)}.?|`}\\[[^\\]]*\\]?|.`, 'gs');
  const sources = ['^'];
  for (const part of pattern.match(parts) ?? [])
    sources.push(part === '%' && escape !== '%' ? '' : sources.pop() + partSource(part, escape));
  sources.push(`${sources.pop()}$`);
  const stretches = sources.filter((source) => !/^[$^]?$/.test(source)).map((source) => new RegExp(source, 'gis'));
  return (text) => {
    let [start, end] = [-1, 0];
    for (const stretch of stretches) {
      stretch.lastIndex = end;
      const match = stretch.exec(text);
      if (!match) return -1;
      if (start < 0) start = match.index;
      end = stretch.lastIndex;
    }
    return Math.max(0, start);
  };
}

const compiled = new Map<string, Finder>();

export function finder(pattern: string, escape = ''): Finder {
  const key = `${escape.length}${escape}${pattern}`;
  const find = compiled.get(key) ?? compile(pattern, escape);
  compiled.set(key, find);
  return find;
}

export function replaced(text: string, old: string, fresh: string): string {
  if (old === '') return text;
  checkSize(old);
  const kept = text.split(new RegExp(escapeRegExp(old), 'i'));
  if (text.length + (kept.length - 1) * (fresh.length - old.length) > limits.sqlResultBytes)
    throw new Error('REPLACE gives a text that is longer than a result may be');
  return kept.join(fresh);
}
