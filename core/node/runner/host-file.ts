import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Seat } from '../../contract/node-protocol.ts';

const separators = new Map([
  ['1', ':'],
  ['2', ' slots='],
  ['3', ' '],
]);

/** Lists the seat's nodes for mpiexec, outside the data folder, which other accounts cannot enter. */
export function writeHostFile(seat: Seat, format: string | undefined): string {
  const separator = separators.get(format ?? '');
  const lines = seat.map(({ node, cores }) => (separator ? `${node}${separator}${cores.length}\n` : `${node}\n`));
  const file = path.join(os.tmpdir(), `drover-hosts-${randomUUID()}`);
  writeFileSync(file, lines.join(''), { flag: 'wx', mode: 0o600 });
  return file;
}

export function removeHostFile(file: string): void {
  try {
    rmSync(file, { force: true });
  } catch {
    // The task has put something else in its place, which is not ours to remove.
  }
}
