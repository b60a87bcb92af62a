import os from 'node:os';
import { limits } from '../../model/limits.ts';
import { nodeNamePattern, nodeNameRule } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';

/** What `drover start` remembers. */
export interface FolderSettings {
  /** The name of this machine's node. */
  name: string;
  /** Overrides what the hardware has. */
  cores?: number;
  memoryMb?: number;
  /** The loopback port at which a head is to serve the console. */
  consolePort?: number;
  /** The node lasts only as long as a Slurm allocation, and nothing of it may outlive its node manager. */
  inAllocation?: true;
}

export function readSettings(folder: DataFolder): FolderSettings | undefined {
  return readJsonFile(folder.file('settings.json'));
}

export function writeSettings(folder: DataFolder, settings: FolderSettings): void {
  writeJsonFile(folder.file('settings.json'), settings);
}

function checked(settings: FolderSettings): FolderSettings {
  if (!nodeNamePattern.test(settings.name)) {
    throw new Refusal('invalid', `"${settings.name}" cannot name a node. Use ${nodeNameRule}.`);
  }
  if (settings.cores !== undefined && !(settings.cores >= 1 && settings.cores <= limits.coresPerNode)) {
    throw new Refusal('invalid', `A node has from 1 to ${limits.coresPerNode} cores, not ${settings.cores}.`);
  }
  if (settings.memoryMb !== undefined && settings.memoryMb < 1)
    throw new Refusal('invalid', 'A node needs at least 1 MB of memory.');
  return settings;
}

/** The saved settings, overridden by `options`. */
export function settingsWith(
  folder: DataFolder,
  options: Partial<FolderSettings>,
  mayRename: boolean = false,
): FolderSettings {
  const remembered = readSettings(folder);
  if (remembered && !mayRename && options.name !== undefined && options.name !== remembered.name) {
    throw new Refusal(
      'conflict',
      `The node in ${folder.path} is named ${remembered.name}, and its history goes by that name. Leave the name out, or use another DROVER_HOME.`,
    );
  }
  return checked({ name: os.hostname().split('.')[0] ?? '', ...remembered, ...options });
}
