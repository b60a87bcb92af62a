import { byteOrderMark, csvText } from '../../../core/formats/csv.ts';
import { timeText } from '../format.ts';
import type { Column } from './column.ts';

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
