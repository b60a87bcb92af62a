import { expect, test } from 'vitest';
import { asPage } from './whole-list.ts';

const rows = [
  { name: 'beta', steps: Array.from({ length: 10 }) },
  { name: 'Alpha', steps: [1, 2] },
  { name: 'ALPS', steps: [] },
];
const columns = [
  { field: 'name', label: 'Name' },
  { field: 'steps', label: 'Steps', type: 'number', text: ({ steps }) => String(steps.length) },
];
const names = (query) =>
  asPage(rows, columns, { filters: [], offset: 0, limit: 100, ...query }).rows.map(({ name }) => name);

test('text goes without case, and a number by what its column shows', () => {
  expect(names({ sort: { column: 'name', descending: false } })).toEqual(['Alpha', 'ALPS', 'beta']);
  expect(names({ sort: { column: 'steps', descending: true }, offset: 1 })).toEqual(['Alpha', 'ALPS']);
  expect(names({ filters: [{ column: 'name', operator: 'startsWith', value: 'alp' }] })).toEqual(['Alpha', 'ALPS']);
  expect(names({ filters: [{ column: 'steps', operator: '>', value: 2 }] })).toEqual(['beta']);
});
