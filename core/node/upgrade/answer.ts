/** The node manager's part in an upgrade: it starts the upgrader (main.ts), and tells the head how far that is. */
import { spawn } from 'node:child_process';
import type { UpgradeProgress, UpgradeQuestion } from '../../contract/node-upgrade.ts';
import { bootTime, readBootId } from '../../host/clock.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { installed, version } from '../../host/installation.ts';
import { readUpgradeRecord, writeUpgradeRecord, type UpgradeRecord } from './record.ts';

function isRunning({ pid, time, bootId }: UpgradeRecord): boolean {
  // After a reboot the id may be another process's. A step of the clock moves the boot time, but not the boot's id.
  if (bootId === null ? time < bootTime() : bootId !== readBootId()) return false;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function start(folder: DataFolder, { id, version }: UpgradeQuestion): UpgradeProgress {
  const child = spawn(process.execPath, [installed('dist/node/upgrade.js'), folder.path, id, version], {
    cwd: folder.path,
    detached: true,
    windowsHide: true,
    stdio: 'ignore',
  });
  child.on('error', () => {}).unref();
  if (child.pid === undefined) throw new Error('the node could not start a process');
  const progress = { notes: [], hasEnded: false, failure: null };
  writeUpgradeRecord(folder, { ...progress, id, version, pid: child.pid });
  return progress;
}

export function answerUpgrade(folder: DataFolder, question: UpgradeQuestion): UpgradeProgress {
  // The process is looked for first, since it may write its last word and exit in between.
  const earlier = readUpgradeRecord(folder);
  const isUnderWay = earlier?.hasEnded === false && isRunning(earlier);
  const record = readUpgradeRecord(folder);
  // An upgrade that the head has given up on may still be going on. The new one waits for it.
  if (record && isUnderWay) {
    return record.id === question.id ? record : { notes: [], hasEnded: false, failure: null };
  }
  if (record?.id !== question.id) return start(folder, question);
  if (record.hasEnded) return record;
  const failure = version === question.version ? null : `It was interrupted, and the node still runs ${version}.`;
  return { notes: record.notes, hasEnded: true, failure };
}
