import { randomBytes } from 'node:crypto';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { Refusal } from '../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';

/** Several times what a start writes: a card, and the shared memory of each database. */
const reserveBytes = 512 * 1024;
/** Enough to go on for a while, so that a disk that hovers near full is not taken up and given up every second. */
const roomBytes = 4 * 1024 * 1024;

const codes = new Set(['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE']);

export class DiskFull extends Refusal {
  /** `outcome` is a clause that says what follows from it. */
  constructor(outcome: string, folder?: DataFolder) {
    const disk = folder ? `The disk that holds ${folder.path}` : "The head node's disk";
    super('unavailable', `${disk} is full, so ${outcome}. Make room on it.`);
  }
}

export function isDiskFull(error: unknown): boolean {
  return error instanceof DiskFull || codes.has((error as NodeJS.ErrnoException | null)?.code ?? '');
}

/** False if only a part would fit. The bytes are random, so that no file system can compress them away. */
function occupy(file: string, bytes: number): boolean {
  try {
    writeFileSync(file, randomBytes(bytes));
    return true;
  } catch {
    return false;
  }
}

/** Makes sure by writing, since the free space that a disk reports leaves out quotas. */
export function hasRoom(folder: DataFolder): boolean {
  const { bfree, bsize } = statfsSync(folder.path);
  const file = folder.file('room.tmp');
  const fits = bfree * bsize >= roomBytes && occupy(file, roomBytes);
  rmSync(file, { force: true });
  return fits;
}

/** Frees the room that a service keeps for what it cannot do without. Returns the function that takes back what is left. */
export function releaseReserve(folder: DataFolder, service: string): () => void {
  const file = folder.file(`${service}.reserve`);
  rmSync(file, { force: true });
  return () => void occupy(file, reserveBytes);
}

/** `write` should be brief: whatever filled the disk may want the room too. */
export function withReserve<Result>(folder: DataFolder, service: string, write: () => Result): Result {
  const takeBack = releaseReserve(folder, service);
  try {
    return write();
  } finally {
    takeBack();
  }
}
