import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { propertyRuns } from '../../tests/support/property-runs.ts';
import { joinWords } from './shell-words.ts';
import { isProgramPath, splitWindowsLine } from './windows-words.ts';

const wordsOf = (line: string) => splitWindowsLine(line).map(({ word }) => word);

test.each([
  ['"a b c" d e', ['a b c', 'd', 'e']],
  [String.raw`"ab\"c" "\\" d`, ['ab"c', '\\', 'd']],
  [String.raw`a\\\b d"e f"g h`, [String.raw`a\\\b`, 'de fg', 'h']],
  [String.raw`a\\\"b c d`, [String.raw`a\"b`, 'c', 'd']],
  [String.raw`a\\\\"b c" d e`, [String.raw`a\\b c`, 'd', 'e']],
  ['a"b"" c d', ['ab" c d']],
  ['"" x\t""', ['', 'x', '']],
])('%s is split as the C runtime splits it', (line, words) => {
  expect(wordsOf(line)).toEqual(words);
});

test('joined words split into the same words', async () => {
  const word = fc.string({ unit: fc.constantFrom('a', ' ', '\t', '"', '\\', 'é') });
  await fc.assert(
    fc.property(fc.array(word), (words) => {
      expect(wordsOf(joinWords(words, 'windows'))).toEqual(words);
    }),
    propertyRuns({ seed: 7 }),
  );
});

test("a program's path is told from a command line", () => {
  expect(isProgramPath(String.raw`C:\Program Files\Solver\solve.exe`)).toBe(true);
  expect(isProgramPath(String.raw`C:\tools\run.exe job.bat`)).toBe(false);
  expect(isProgramPath(String.raw`type C:\tools\job.bat`)).toBe(false);
});

test('a long run of backslashes is joined and split again', () => {
  const word = `${'\\'.repeat(1_000_000)} x|.exe`;
  expect(splitWindowsLine(joinWords([word], 'windows'))).toEqual([{ word, start: 0 }]);
  expect(isProgramPath(word)).toBe(false);
});
