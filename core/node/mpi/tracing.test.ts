import { expect, test } from 'vitest';
import { tracedLine } from './tracing.ts';

test.each([
  ['mpiexec -n 4 solve.exe', 'mpiexec'],
  [String.raw`cd run && "C:\Program Files\Microsoft MPI\Bin\MPIEXEC.exe" solve`, 'MPIEXEC.exe"'],
  ['my-mpiexec setup & mpiexec solve', '& mpiexec'],
])('on Windows the trace options follow the mpiexec of %s', (line, before) => {
  const traced = tracedLine(line, 'win32');
  expect(traced).toContain(`${before} -trace -tracefile "`);
  expect(traced.match(/-tracefile/g)).toHaveLength(1);
});
