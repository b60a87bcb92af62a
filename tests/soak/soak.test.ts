import { expect, test } from 'vitest';
import { soak } from './soak.ts';

test('a short soak breaks no promise', async ({ annotate, signal }) => {
  const result = await soak({ seed: 1, faults: 12, timeUp: signal });
  if (result.leftOut.length > 0) await annotate(`Left out: ${result.leftOut.join(', ')}.`);
  expect(result.broken).toEqual([]);
  expect(result.runs).toBeGreaterThan(0);
});
