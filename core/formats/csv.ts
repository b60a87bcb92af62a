import { stringify } from 'csv-stringify/browser/esm/sync';

/** Starts a file, to make Excel read it as UTF-8. */
export const byteOrderMark = '\ufeff';

/** No cell runs as a formula when a spreadsheet opens it. */
export function csvText(rows: unknown[][]): string {
  return stringify(rows, {
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    cast: {
      boolean: String,
      // A negative number is no formula. Only it gets options of its own, which the library is slow to read.
      number: (value) => (value < 0 ? { value: String(value), escape_formulas: false } : String(value)),
    },
  });
}
