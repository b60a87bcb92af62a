import { stringify } from 'csv-stringify/browser/esm/sync';
import { timeText } from '../format.ts';
import type { Column } from './column.ts';

// The mark makes Excel read the file as UTF-8.
export function csvHeader<Row>(columns: Column<Row>[]): string {
  return stringify([columns.map((column) => column.label)], { bom: true, record_delimiter: 'windows' });
}

function valueOf<Row>(column: Column<Row>, row: Row): unknown {
  const value = row[column.field];
  return column.text?.(row) ?? (column.type === 'time' ? timeText(value as number | null) : value);
}

export function csvRows<Row>(columns: Column<Row>[], rows: Row[]): string {
  const cells = rows.map((row) => columns.map((column) => valueOf(column, row)));
  return stringify(cells, {
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    // A negative number is no formula.
    cast: { boolean: String, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
