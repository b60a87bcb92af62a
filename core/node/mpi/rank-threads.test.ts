import { expect, test } from 'vitest';
import { threadsPerRank } from './rank-threads.ts';

test.each([
  ['./solve -n 2 in.dat', 1, 8],
  ['cat mpiexec-notes.txt', 1, 8],
  ['mpiexec ./solve', 1, 1],
  ['cd run && /usr/bin/mpirun.openmpi -np 2 ./solve', 1, 4],
  ['mpiexec -n 20 ./solve', 1, 1],
  ['mpiexec -n 4 ./solve', 2, 4],
  ['mpiexec -ppn 1 ./solve', 2, 8],
  ['mpiexec ./solve -n 2 in.dat', 1, 1],
  ['mpiexec -n 8 ./solve -N 1 in.dat', 1, 1],
  ['mpirun --oversubscribe /opt/solve -n 2 in.dat', 1, 1],
  ['mpiexec ./solve | tail -n 1 > last', 1, 1],
  ['mpiexec -genv A "b c" -genv D=e -wdir /tmp -prepend-rank \\\n -n 2 ./solve -N 8 x', 1, 4],
  ['mpirun --mca btl self --bind-to none -N 2 ./solve', 2, 4],
  ['mpiexec /lines /n 4 solve.exe /cores 1 x', 1, 2],
  ['./run.sh', 2, 1],
])('%s on %i nodes of 8 cores has %i threads', (line, nodes, threads) => {
  const slot = Array.from({ length: nodes }, () => ({ node: 'A', cores: [0, 1, 2, 3, 4, 5, 6, 7], gpus: [] }));
  expect(threadsPerRank(line, slot, 8)).toBe(threads);
});
