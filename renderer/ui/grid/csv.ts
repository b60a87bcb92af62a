import { stringify } from 'csv-stringify/browser/esm/sync';
import { timeText } from '../format.ts';
import type { Column } from './column.ts';

// The mark makes Excel read the file as UTF-8.
export function csvHeader<Row>(columns: Column<Row>[]): string {
  return stringify([columns.map((column) => column.label)], { bom: true, record_delimiter: 'windows' });
}

export function csvRows<Row>(columns: Column<Row>[], rows: Row[]): string {
  const cells = rows.map((row) =>
    columns.map(({ field, type }) => (type === 'time' ? timeText(row[field] as number | null) : row[field])),
  );
  return stringify(cells, {
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    // A negative number is no formula.
    cast: { boolean: String, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
}
