import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { outputDecoder } from '../../../core/formats/output-text.ts';
import { propertyRuns } from '../../../tests/support/property-runs.ts';
import { OutputLines } from './output-lines.ts';

test('the lines are the same wherever the bytes are cut', async () => {
  const line = fc.string({ unit: fc.constantFrom('a', ' ', 'é', '語', '🐑') });
  await fc.assert(
    fc.asyncProperty(fc.array(line, { minLength: 1 }), fc.integer({ min: 1, max: 9 }), async (written, pieceSize) => {
      const bytes = Buffer.from(written.join('\n') + '\n');
      const [lines, decode] = [new OutputLines(), await outputDecoder(null)];
      for (let start = 0; start < bytes.length; start += pieceSize)
        lines.append(decode(bytes.subarray(start, start + pieceSize)));
      expect(Array.from({ length: lines.count }, (_, index) => lines.at(index))).toEqual(written);
    }),
    propertyRuns({ seed: 1 }),
  );
});

function shown(text, pieceSize = text.length) {
  const lines = new OutputLines();
  for (let start = 0; start < text.length; start += pieceSize) lines.append(text.slice(start, start + pieceSize));
  return lines;
}

test.each([
  ['10%\r50%\r100%\ndone\r\n', ['100%', 'done']],
  ['a long line\rshort', ['shortg line']],
  ['a long line\r\x1b[Kshort', ['short']],
  ['old\x1b[2K\x1b[1Gnew', ['new']],
  ['wait |\b/\b-', ['wait -']],
  ['a 1\nb 1\n\x1b[2Aa 2\nb 2\n', ['a 2', 'b 2']],
  ['\x1b[?25l\x1b]0;title\x07\x1b[2J\x1b(Bkept\x07', ['kept']],
  ['\x1b]8;;https://example.com\x1b\\<b>name</b>\x1b]8;;\x1b\\', ['<b>name</b>']],
  ['\x1b[999999999Cx', [`${' '.repeat(500)}x`]],
])('%j shows as in a terminal, wherever it is cut', (text, expected) => {
  for (const lines of [shown(text), shown(text, 1), shown(text, 3)])
    expect(Array.from({ length: lines.count }, (_, index) => lines.at(index))).toEqual(expected);
});

test('a colour lasts until it is reset or overwritten, and search does not see it', () => {
  const lines = shown('no \x1b[1;38;5;196merror\nstill\x1b[0m\rS\n\x1b[48;2;1;2;3mx\x1b[49my');
  const style = { bold: true, color: 'rgb(255, 0, 0)' };
  expect([0, 1, 2].map((index) => lines.rangesAt(index))).toEqual([
    [{ start: 3, end: 8, style }],
    [{ start: 1, end: 5, style }],
    [{ start: 0, end: 1, style: { background: 'rgb(1, 2, 3)' } }],
  ]);
  expect([lines.matching('no error'), lines.matching('196')]).toEqual([[0], []]);
});

test('a section is not overwritten by the next, and does not colour it', () => {
  const lines = new OutputLines();
  for (const text of ['\x1b[31m100%\r', '7', '', '\x1b[5A\x1b[2Kup\n\x1b[', 'last\n']) {
    lines.append(text);
    lines.endSection();
  }
  expect(Array.from({ length: lines.count }, (_, index) => lines.at(index))).toEqual(['100%', '7', 'up', 'last']);
  expect(lines.rangesAt(1)).toEqual([]);
});

test('search ignores case, and sees a line that has no end yet', () => {
  const lines = new OutputLines();
  lines.append('Error one\nfine\nan ERROR');
  expect(lines.matching('error')).toEqual([0, 2]);
});
