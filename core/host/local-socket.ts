import { createHash } from 'node:crypto';
import { openSync } from 'node:fs';
import type { DataFolder } from './data-folder.ts';

const descriptors = new Map<string, number>();

/** The address of a socket in the data folder, which only the folder's owner can reach. Good in this process only. */
export function localSocket(folder: DataFolder, name: string): string {
  if (process.platform === 'win32') {
    return `\\\\.\\pipe\\drover-${createHash('sha256').update(folder.path.toLowerCase()).digest('hex')}-${name}`;
  }
  // A socket's address has room for 107 bytes, which a folder's path may pass; its descriptor is short.
  const descriptor = descriptors.get(folder.path) ?? openSync(folder.path, 'r');
  descriptors.set(folder.path, descriptor);
  return `/proc/self/fd/${descriptor}/${name}.sock`;
}
