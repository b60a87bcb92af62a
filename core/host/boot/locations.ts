import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readJsonFile, writeJsonFile } from '../folder/json-file.ts';
import { version } from '../installation.ts';

export interface BootRecord {
  dataFolder: string;
  /** False after an uninstall. The record is kept so that the next install finds the data. */
  installed: boolean;
  /** The release that wrote the record. Release 0.1.0 wrote none. */
  version?: string;
}

export function isSystemWide(): boolean {
  return process.platform === 'win32' || process.getuid?.() === 0;
}

/** Where the platform keeps a user's data. */
export function userFolder(environment: NodeJS.ProcessEnv): string {
  return process.platform === 'win32'
    ? environment['LOCALAPPDATA'] || path.join(os.homedir(), 'AppData', 'Local')
    : environment['XDG_DATA_HOME'] || path.join(os.homedir(), '.local', 'share');
}

/** Holds the copies that the desktop app starts when no service is installed. */
export function appVersionsFolder(): string {
  return path.join(userFolder(process.env), 'drover-app');
}

/** Holds the service's copies and its record. Only the account that runs them can write there. */
export function serviceFolder(): string {
  // The installer kills every program whose path starts with the install folder's, so this path must not.
  if (process.platform === 'win32')
    return path.join(process.env['CommonProgramFiles'] ?? String.raw`C:\Program Files\Common Files`, 'Drover');
  return isSystemWide() ? '/opt/drover-service' : path.join(userFolder(process.env), 'drover-service');
}

const recordName = 'service.json';

export function readBootRecord(): BootRecord | undefined {
  return readJsonFile(path.join(serviceFolder(), recordName));
}

/** The record, if the installed service is that of this data folder. */
export function bootRecordOf(dataFolder: string): BootRecord | undefined {
  const record = readBootRecord();
  return record?.installed && record.dataFolder === dataFolder ? record : undefined;
}

/** `root` is that of a system image. */
export function writeBootRecord(record: BootRecord, root: string = ''): void {
  const folder = path.join(root, serviceFolder());
  mkdirSync(folder, { recursive: true });
  writeJsonFile(path.join(folder, recordName), { ...record, version });
  chmodSync(path.join(folder, recordName), 0o644);
  // The shell launchers cannot read JSON, so they follow this link.
  const link = path.join(folder, 'data');
  rmSync(link, { force: true });
  if (record.installed && process.platform === 'linux') symlinkSync(record.dataFolder, link);
}

/** The installed service's data folder, if this account can read it, so that all administrators share one cluster. */
export function serviceDataFolder(): string | undefined {
  try {
    const record = readBootRecord();
    if (!record?.installed) return undefined;
    // Unlike access(), this respects Windows' access control lists.
    readdirSync(record.dataFolder);
    return record.dataFolder;
  } catch {
    return undefined;
  }
}
