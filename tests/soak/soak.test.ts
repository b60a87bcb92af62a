import { expect, test } from 'vitest';
import { propertyRuns } from '../support/property-runs.ts';
import { soak } from './soak.ts';

test('a short soak breaks no promise', async ({ annotate, signal }) => {
  // One round, which has each kind of fault but those that take long.
  const { seed, numRuns: faults } = propertyRuns({ seed: 1, numRuns: 9 });
  const result = await soak({ seed, faults, timeUp: signal });
  if (result.leftOut.length > 0) await annotate(`Left out: ${result.leftOut.join(', ')}.`);
  expect(result.broken).toEqual([]);
  expect(result.events['runs']).toBeGreaterThan(0);
});
