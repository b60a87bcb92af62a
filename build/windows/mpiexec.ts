import { mkdirSync, writeFileSync } from 'node:fs';
import { fromLauncher, launcher } from '../../core/host/windows/launcher.ts';

/** The mpiexec.exe that comes first on the PATH of a task on several Windows nodes. It runs dist/node/mpiexec.js. */
export function writeMpiexecLauncher(): void {
  const folder = 'dist/node/mpi';
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/mpiexec.exe`, launcher(['%DROVER_NODE%', fromLauncher(folder, 'dist/node/mpiexec.js')]));
}
