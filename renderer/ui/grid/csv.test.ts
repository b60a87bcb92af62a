import { expect, test } from 'vitest';
import { csvHeader, csvRows } from './csv.ts';

const columns = [
  { field: 'name', label: 'Name' },
  { field: 'exitCode', label: 'Exit Code', type: 'number' },
];

test('starts with the mark that spreadsheets need to read UTF-8', () => {
  expect(csvHeader(columns)).toBe('\uFEFFName,Exit Code\r\n');
});

test.each(['=1+1', '+1', '-x', '@SUM(A1)'])('%s stays text, and a negative number stays a number', (name) => {
  expect(csvRows(columns, [{ name, exitCode: -1 }])).toBe(`'${name},-1\r\n`);
});

test('commas, quotes and line breaks stay in their cell', () => {
  const rows = [
    { name: 'a,"b"', exitCode: null },
    { name: 'a\n=b', exitCode: 0 },
  ];
  expect(csvRows(columns, rows)).toBe('"a,""b""",\r\n"a\n=b",0\r\n');
});
