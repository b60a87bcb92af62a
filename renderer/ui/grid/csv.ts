import { byteOrderMark, csvText } from '../../../core/formats/csv.ts';
import type { Subject } from '../../app/actions.ts';
import { timeText } from '../format.ts';
import type { Column } from './column.ts';

const limit = 20_000;

export function csvHeader<Row>(columns: Column<Row>[]): string {
  return byteOrderMark + csvText([columns.map((column) => column.label)]);
}

function valueOf<Row>(column: Column<Row>, row: Row): unknown {
  const value = row[column.field];
  return column.text?.(row) ?? (column.type === 'time' ? timeText(value as number | null) : value);
}

export function csvRows<Row>(columns: Column<Row>[], rows: Row[]): string {
  return csvText(rows.map((row) => columns.map((column) => valueOf(column, row))));
}

/** Every row of a list, a page at a time. */
export async function* csvOfList<Row>(
  columns: Column<Row>[],
  subject: Subject<Row>,
  read: (range: { offset: number; limit: number }) => Promise<Row[]>,
): AsyncIterable<string> {
  yield csvHeader(columns);
  // Rows that arrive meanwhile push others into the next page.
  const written = new Set<string | number>();
  for (let offset = 0; ; offset += limit) {
    const rows = await read({ offset, limit });
    const fresh = rows.filter((row) => !written.has(subject.key(row)));
    yield csvRows(columns, fresh);
    if (rows.length < limit) return;
    for (const row of fresh) written.add(subject.key(row));
  }
}
