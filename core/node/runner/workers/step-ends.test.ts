import { expect, test } from 'vitest';
import { scanInReads } from '../../../../tests/support/worker-output.ts';

test.each([
  ['M 0\n', '', [0]],
  ['é@x\nM 3\r\n', 'é@x\n', [3]],
  ['no newline@M -1 \nlate', 'no newline@late', [-1]],
  [`M${' '.repeat(60)}7${' '.repeat(60)}\n`, '', [7]],
  [`M${' '.repeat(200)}7\n`, `M${' '.repeat(200)}7\n`, []],
  ['M 1\nM 0\n', '', [1, 0]],
  ['+ echo M 0\nM 0\n', '+ echo M 0\n', [0]],
  ["+ printf '%s %d' M 0\nM 0\n", "+ printf '%s %d' M 0\n", [0]],
  ['a+ finish M 0\nC:>ECHO M 0 \r\nM 0\n', 'a+ finish M 0\nC:>ECHO M 0 \r\n', [0]],
  ['+ echo\n1 2 M 0\n3\tM 1\n', '+ echo\n1 2 3\t', [0, 1]],
  ['DROVER_DONE=M\nM None\nM 0', 'DROVER_DONE=M\nM None\nM 0', []],
])('%j is read alike however it is cut', (text, output, exitCodes) => {
  for (let size = 1; size < 100; size++) expect(scanInReads(text, size)).toEqual([output, exitCodes]);
});
