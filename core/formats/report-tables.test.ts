import { expect, test } from 'vitest';
import { textsOf } from './report-tables.ts';

const shown = (...hours) => textsOf({ columns: [{ label: 'Held', unit: 'hours' }], rows: hours.map((each) => [each]) });

test('a column has one unit and one precision, and only nothing shows as zero', () => {
  expect(shown(1200.5, 0.0056, 0, null)).toEqual([['Held (hours)'], [['1,200.50'], ['<0.01'], ['0.00'], ['']]]);
  expect(shown(0.05, 0.000_000_28, 0)).toEqual([['Held (seconds)'], [['180.0'], ['<0.1'], ['0.0']]]);
});
