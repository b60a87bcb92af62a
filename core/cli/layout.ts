/** HPC Pack's two layouts, which scripts parse. */
import { localTime } from '../formats/moments.ts';
import { oneOf, type Option } from './options.ts';
import { printable } from './print.ts';

type Cell = string | number | null;
export type Field = [label: string, value: Cell];

export interface Column<Row> {
  title: string;
  /** The name in `/format:list`, where it differs. */
  label?: string;
  /** Longer values are cut, except in a column that `grows`: scripts pass ids and node names on. */
  width: number;
  grows?: boolean;
  value(row: Row): Cell;
}

export type Format = 'table' | 'list';

export function formatOption(usual: Format): Option<Format> {
  return oneOf(['table', 'list'], `How to lay the rows out. Unset, as a ${usual}.`);
}

/** Every field has its `: `, even with an empty value, because scripts split at it. */
export function viewLines(fields: Field[]): string[] {
  return fields.flatMap(([label, value]) => {
    const [first, ...more] = printable(String(value ?? '')).split('\n');
    return [`${printable(label).padEnd(32)}: ${first}`, ...more.map((line) => `    ${line}`)];
  });
}

/** The cluster's own sentences, without the `: ` that would make a script take them for two fields. */
export function prose(sentences: string): string {
  return sentences.replaceAll(': ', ' - ');
}

function onOneLine(text: string): string {
  return /\p{Cc}/u.test(text) ? printable(text).replaceAll(/[\n\t]/g, ' ') : text;
}

export function tableLines<Row>(columns: Column<Row>[], rows: Row[]): string[] {
  const cells = rows.map((row) => columns.map((column) => onOneLine(String(column.value(row) ?? ''))));
  const widths = columns.map(({ width, grows }, place) =>
    grows ? cells.reduce((widest, row) => Math.max(widest, row[place]?.length ?? 0), width) : width,
  );
  const line = (row: string[]): string =>
    widths
      .map((width, place) => (row[place] ?? '').slice(0, width).padEnd(width))
      .join(' ')
      .trimEnd();
  return [columns.map(({ title }) => title), widths.map((width) => '-'.repeat(width)), ...cells].map(line);
}

export function fieldsOf<Row>(columns: Column<Row>[], row: Row): Field[] {
  return columns.map((column) => [column.label ?? column.title, column.value(row)]);
}

export function rowLines<Row>(format: Format, columns: Column<Row>[], rows: Row[]): string[] {
  if (format === 'table') return tableLines(columns, rows);
  return rows.flatMap((row) => ['', ...viewLines(fieldsOf(columns, row))]).slice(1);
}

export function timeText(time: number | null): string {
  return time === null ? '' : localTime(time);
}

/** `dd:hh:mm:ss`, and with `exact` also `:ms`. */
export function spanText(ms: number | null, exact: boolean = false): string {
  if (ms === null) return '';
  const days = String(Math.floor(Math.max(ms, 0) / 86_400_000)).padStart(2, '0');
  const clock = new Date(Math.max(ms, 0)).toISOString().slice(11, exact ? 23 : 19);
  return `${days}:${clock.replace('.', ':')}`;
}

export function elapsedText(start: number | null, end: number | null): string {
  return spanText(start === null ? 0 : (end ?? Date.now()) - start);
}
