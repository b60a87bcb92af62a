import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { aValueOf, everyKind } from '../../tests/support/arbitrary-values.ts';
import { propertyRuns } from '../../tests/support/property-runs.ts';
import { Refusal } from '../model/refusal.ts';
import { formatValue, parseValue } from './values.ts';

describe.each(everyKind)('a value of kind $type', (kind) => {
  test('reads back as it was written', async () => {
    const property = fc.property(aValueOf(kind), (value) => {
      expect(parseValue(kind, formatValue(kind, value))).toEqual(value);
    });
    await fc.assert(property, propertyRuns({ seed: 1, numRuns: 300 }));
  });

  test('is read or refused, whatever the text', async () => {
    const pieces = fc.constantFrom(...'0123456789-:;,.*="/ s'.split(''), 'min', 'Normal', '2030');
    const property = fc.property(fc.string({ unit: pieces }), (text) => {
      try {
        expect(parseValue(kind, text)).not.toBeNaN();
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    });
    await fc.assert(property, propertyRuns({ seed: 2, numRuns: 300 }));
  });
});

test.each([
  ['duration', '90', 5400],
  ['duration', '1:30', 5400],
  ['duration', '1:0:0', 86_400],
  ['duration', '90s', 90],
  ['duration', 'infinite', null],
  ['priority', 'highest-1', 3999],
  ['priority', 'Normal+100', 2100],
  ['size', '8-*', { unit: 'Core', min: 8, max: null }],
  ['size', '4', { unit: 'Core', min: 4, max: 4 }],
  ['sweep', '500', { start: 1, end: 500, step: 1 }],
  ['sweep', '0-100:10', { start: 0, end: 100, step: 10 }],
  ['sweep', '1:40:1', { start: 1, end: 40, step: 1 }],
  ['names', 'a, b,', ['a', 'b']],
  ['variables', 'A=1;B=;', { A: '1', B: '' }],
  ['variables', String.raw`PATH=C:\a;C:\b;X="q"`, { PATH: String.raw`C:\a;C:\b`, X: '"q"' }],
  [
    'exitCodes',
    '0,min..-100',
    [
      [0, 0],
      [-(2 ** 31), -100],
    ],
  ],
  ['licenses', 'a:2,b:*', { a: 2, b: '*' }],
  ['moment', '2/17/2030 6:02:32 PM', new Date(2030, 1, 17, 18, 2, 32).getTime()],
  ['moment', '17/07/2030 12:07 AM', new Date(2030, 6, 17, 0, 7).getTime()],
])('the %s "%s" is read as HPC Pack means it', (type, text, value) => {
  expect(parseValue({ type }, text)).toEqual(value);
});

test.each([
  ['duration', '1:2:3:4', 'is not a run time'],
  ['licenses', 'a:1,A:2', 'Name each one once'],
  ['moment', '2030-02-30', 'is not a time'],
  ['moment', '01/02/2030', 'could mean 2030-01-02 or 2030-02-01'],
  ['variables', 'A', 'A=1;B=2'],
  ['variables', 'A=1; =2', 'A=1;B=2'],
  ['sweep', '1-9007199254740993', 'is not a sweep'],
  ['exitCodes', ',', 'is not a list of exit codes'],
  ['exitCodes', '9007199254740993', 'is not a list of exit codes'],
])('the %s "%s" is refused', (type, text, message) => {
  expect(() => parseValue({ type }, text)).toThrow(message);
});

test('a long run of semicolons is part of a value', () => {
  const value = `${';'.repeat(1_000_000)}x`;
  expect(parseValue({ type: 'variables' }, `A=${value}`)).toEqual({ A: value });
});
