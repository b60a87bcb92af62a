import type { ReactNode } from 'react';

/** A column is a field of the list's rows, so the head can sort and filter by it. */
export interface Column<Row> {
  field: keyof Row & string;
  /** Names the unit, if there is one: filters and CSV files use the field's own value. */
  label: string;
  /** A list is the values that the field may hold. Unset, text. */
  type?: 'number' | 'id' | 'time' | readonly string[];
  width?: number;
  /** It takes a share of the room that is left, with `width` as its least. */
  grow?: boolean;
  /** Until it is picked in the column chooser. */
  hidden?: boolean;
  /** Shown and exported in place of a value that would mislead alone, such as one end of a range. */
  text?(row: Row): string;
  /** Only how it looks on the screen. */
  cell?(row: Row): ReactNode;
}
