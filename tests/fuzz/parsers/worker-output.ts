/** A worker's output, in which M stands for its marker. The context is the size of a read. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { scanInReads } from '../../support/worker-output.ts';
import type { Parser } from '../parser.ts';

const pieces = ['M', 'M 0\n', 'M -1 \r\n', 'M\t255\n', '@', '@drover-done-', '+ ', 'echo ', 'printf', 'answer 1\n'];

export const workerOutput: Parser<number> = {
  valid: fc.record({
    text: fc.string({ unit: fc.constantFrom(...pieces) }),
    context: fc.integer({ min: 1, max: 300 }),
  }),
  pieces,
  maxLength: 1_000_000,
  check({ text, context: size }) {
    const whole = scanInReads(text, 65_536);
    assert.deepEqual(scanInReads(text, size + Math.floor(text.length / 1000)), whole);
    if (whole[1].length === 0) assert.equal(whole[0], text.toWellFormed());
  },
  isRefusal: () => false,
};
