import type { DataFolder } from './data-folder.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';

/** What `drover start` remembers. */
export interface FolderSettings {
  /** The name of this machine's node. */
  name: string;
  /** Offered in place of what the hardware has. */
  cores?: number;
  memoryMb?: number;
}

export function readSettings(folder: DataFolder): FolderSettings | undefined {
  return readJsonFile(folder.file('settings.json'));
}

export function writeSettings(folder: DataFolder, settings: FolderSettings): void {
  writeJsonFile(folder.file('settings.json'), settings);
}
