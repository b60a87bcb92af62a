/**
 * Where Drover is installed. core/host has what the programs share about the machine that they run on: folder/ is the
 * data folder, services/ starts the head and the node manager, client/ calls them, boot/ starts them at boot, install/
 * keeps copies of the program, logs/ has the log files, and windows/ calls Windows.
 */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '../model/refusal.ts';

/** This file, and every bundle that includes it, must be two folders below the root. */
export const installFolder: string = path.resolve(path.dirname(fileURLToPath(import.meta.url)), '../..');

export function installed(...segments: string[]): string {
  return path.join(installFolder, ...segments);
}

/** Read when the program starts, not bundled, so that one build can be packaged under any version. */
export const { version } = JSON.parse(readFileSync(installed('package.json'), 'utf8')) as { version: string };

export const thisPlatform: 'linux' | 'windows' = process.platform === 'win32' ? 'windows' : 'linux';

/** This machine as the names of packages have it, such as linux-x64 or win-x64. */
export const packagePlatform: string = `${process.platform === 'win32' ? 'win' : process.platform}-${process.arch}`;

/** Where Node finds the package from within `folder`, wherever npm has hoisted it to. */
export function findPackage(folder: string, name: string): string | undefined {
  return (createRequire(path.join(folder, 'package.json')).resolve.paths(name) ?? [])
    .map((modules) => path.join(modules, name))
    .find((candidate) => existsSync(candidate));
}

/** The Node that the services run on, whichever one started the command line or the window. */
export function pinnedNode(folder: string = installFolder): string {
  const name = `node-${packagePlatform}`;
  const found = findPackage(folder, name);
  if (found === undefined) {
    throw new Refusal(
      'unavailable',
      `The package ${name} is not installed. Drover runs on Linux (x64, arm64) and Windows (x64); install it with its optional dependencies.`,
    );
  }
  return path.join(found, 'bin', thisPlatform === 'windows' ? 'node.exe' : 'node');
}
