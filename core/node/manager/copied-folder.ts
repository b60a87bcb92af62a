/** Detects a data folder that was copied from another, by its inode number. */
import { statSync } from 'node:fs';
import { readBootId } from '../../host/clock.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { withReserve } from '../../host/folder/full-disk.ts';
import { readJsonFile, writeJsonFile } from '../../host/folder/json-file.ts';

const fileName = 'inode.json';

function inodeOf(folder: DataFolder): string {
  const { dev, ino } = statSync(folder.path, { bigint: true });
  return `${dev}:${ino}`;
}

/** Identifies the folder until the machine reboots. A copy of the folder has a different id. */
export function folderId(folder: DataFolder): string | undefined {
  const bootId = readBootId();
  return bootId === null ? undefined : `${bootId}:${inodeOf(folder)}`;
}

/** The runner records in a copy may belong to the original's runners. A renamed folder does not count as a copy. */
export function mayBeCopy(folder: DataFolder): boolean {
  return readJsonFile(folder.file(fileName)) !== inodeOf(folder);
}

/** Notes that every runner's record in the folder is now the folder's own. */
export function markAsOriginal(folder: DataFolder): void {
  withReserve(folder, 'manager', () => writeJsonFile(folder.file(fileName), inodeOf(folder)));
}
