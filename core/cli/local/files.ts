import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { messageOf, Refusal } from '../../model/refusal.ts';
import type { Files } from '../context.ts';
import { usageError } from '../parsing/errors.ts';
import { readLimited } from './limited-read.ts';

/** The shell does not expand a `~` that follows an option's colon. */
function fromHome(file: string): string {
  return file.replace(/^~(?=$|[/\\])/, () => os.homedir());
}

function resolve(file: string): string {
  return path.resolve(fromHome(file));
}

function refuse(action: string, file: string, error: unknown): never {
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
  throw usageError(`Cannot ${action} ${resolve(file)}: ${cause}. Check the path.`);
}

export const localFiles: Files = {
  resolve,

  read: (file, maxBytes) =>
    readLimited(createReadStream(resolve(file)), maxBytes, file).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      return refuse('read', file, error);
    }),

  create: (file, content) =>
    writeFile(resolve(file), content, { flag: 'wx' }).catch((error: unknown) => refuse('create', file, error)),

  replace: (file, content) => writeFile(resolve(file), content).catch((error: unknown) => refuse('write', file, error)),

  async makeFolder(folder) {
    await mkdir(resolve(folder), { recursive: true }).catch((error: unknown) => refuse('create', folder, error));
  },

  identity(file) {
    try {
      // The path is not normalised, because that would misread a `..` that follows a symbolic link.
      const { dev, ino } = statSync(fromHome(file), { bigint: true });
      // Some Windows shares report no inode numbers.
      return ino === 0n ? resolve(file).toLowerCase() : `${dev} ${ino}`;
    } catch {
      return null;
    }
  },

  async glob(pattern) {
    const { glob } = await import('tinyglobby');
    // The folders that exist are taken literally, so that brackets in their names are not read as a pattern.
    const whole = resolve(pattern);
    let cwd = path.dirname(whole);
    while (!existsSync(cwd) && cwd !== path.dirname(cwd)) cwd = path.dirname(cwd);
    const rest = path
      .relative(cwd, whole)
      .replaceAll(path.sep, '/')
      .replaceAll(/[()|]|^!/g, String.raw`\$&`);
    const found = await glob(rest, { cwd, expandDirectories: false });
    return found.map((file) => path.join(cwd, file));
  },
};
