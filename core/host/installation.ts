import { existsSync } from 'node:fs';
import path from 'node:path';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import { Refusal } from '../model/refusal.ts';

export const version: string = manifest.version;

/** This file, and every bundle that holds it, lies two folders down. */
export const installFolder: string = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '../..');

export function installed(...segments: string[]): string {
  return path.join(installFolder, ...segments);
}

/** The Node that the services run on, whichever one started the command line or the window. */
export function pinnedNode(): string {
  const windows = process.platform === 'win32';
  const name = `node-${windows ? 'win' : process.platform}-${process.arch}`;
  const searched = createRequire(installed('package.json')).resolve.paths(name) ?? [];
  const program = searched
    .map((folder) => path.join(folder, name, 'bin', windows ? 'node.exe' : 'node'))
    .find((file) => existsSync(file));
  if (program === undefined) {
    throw new Refusal(
      'unavailable',
      `The package ${name} is not installed. Drover runs on Linux (x64, arm64) and Windows (x64); install it with its optional dependencies.`,
    );
  }
  return program;
}
