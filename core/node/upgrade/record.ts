import type { UpgradeProgress } from '../../contract/node-upgrade.ts';
import { readBootId } from '../../host/clock.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { readJsonFile, writeJsonFile } from '../../host/folder/json-file.ts';

/** The node's latest upgrade. The old release writes it and the new one reads it, so its form never changes. */
export interface UpgradeRecord extends UpgradeProgress {
  id: string;
  version: string;
  /** The upgrader's process, and a time and a boot in which it was running. */
  pid: number;
  time: number;
  bootId: string | null;
}

export function readUpgradeRecord(folder: DataFolder): UpgradeRecord | undefined {
  return readJsonFile(folder.file('upgrade.json'));
}

export function writeUpgradeRecord(folder: DataFolder, record: Omit<UpgradeRecord, 'time' | 'bootId'>): void {
  writeJsonFile(folder.file('upgrade.json'), { ...record, time: Date.now(), bootId: readBootId() });
}
