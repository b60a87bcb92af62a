import type { DataFolder } from './data-folder.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';

const fileName = 'console-port.json';

/** The loopback port on which the head serves the console, or did when it last ran. */
export function readConsolePort(folder: DataFolder): number | undefined {
  return readJsonFile(folder.file(fileName));
}

export function writeConsolePort(folder: DataFolder, port: number): void {
  writeJsonFile(folder.file(fileName), port);
}
