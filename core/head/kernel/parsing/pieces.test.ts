import { expect, test } from 'vitest';
import { joinJson, jsonPieces, splitJson } from './pieces.ts';

const rows = Array.from({ length: 3000 }, (_, id) => ({ id, name: `"流体"\n${'x'.repeat(300)}`, gone: undefined }));
const page = { first: undefined, rows, total: 3000, ids: [...rows.map(({ id }) => id), undefined], few: [1] };

test('pieces add up to the whole JSON', () => {
  const pieces = [...jsonPieces(page)];
  expect(pieces.join('')).toBe(JSON.stringify(page));
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(300_000);
});

test.each([[page], [null], ['text'], [[1, 2]], [{}]])('a value survives being split and joined (%#)', async (value) => {
  expect(JSON.stringify(await joinJson(splitJson(value)))).toBe(JSON.stringify(value));
});
