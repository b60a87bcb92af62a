/** A runner. Its arguments are the data folder, the id of its record, and the account unless it is the owner's. */
import { constants, fstatSync, fsyncSync, ftruncateSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { DataFolder } from '../../host/data-folder.ts';
import { installFolder } from '../../host/installation.ts';
import { RunnerRecord } from '../runner-record.ts';
import { LaunchPlan } from './launch-plan.ts';
import { linuxPlatform } from './linux/platform.ts';
import { ManagerLink } from './manager-link.ts';
import { Outbox } from './outbox.ts';
import { PageStore } from './page-store.ts';
import type { Account } from './platform.ts';
import { Runner } from './runner.ts';
import { loadResults, saveResults } from './saved-results.ts';

const recordCheckMs = 1000;

const [folderPath = '.', id, accountName = null] = process.argv.slice(2);
const folder = new DataFolder(folderPath);
const record = new RunnerRecord(folder, accountName, Number(id));
const platform = linuxPlatform(record.id);

process.on('uncaughtException', (error) => {
  try {
    // Standard error is the runners' log, which a runner that has dropped its rights could not open.
    writeSync(2, `${new Date().toISOString()} Error Crashed: ${error.stack?.replaceAll('\n', '\n\t')}\n`);
  } finally {
    platform.exit(1);
  }
});

// Whatever lies in the data folder is opened now, while the runner still has its manager's rights.
const recordFile = openSync(record.file, constants.O_WRONLY | constants.O_APPEND);
const spillPath = folder.file('runners', `spill-${record.id}`);
const spillFile = openSync(spillPath, 'w+', 0o600);
rmSync(spillPath);

const outbox = new Outbox(new PageStore(spillFile));
await loadResults(outbox, record.file);

const nodeVariables = {
  CCP_HOME: installFolder + path.sep,
  CCP_DATA: folder.path + path.sep,
  DROVER_NODE: process.execPath,
};
let account: Account | undefined;
const runner = new Runner(outbox, (launch) => {
  // Tried again at each launch until it works: an administrator may add the account meanwhile.
  account ??= platform.become(accountName);
  return new LaunchPlan(launch, account, nodeVariables, platform.newStarter());
});

function saveAndExit(): void {
  saveResults(outbox, recordFile);
  platform.exit(0);
}

function recordIsGone(): boolean {
  try {
    return !statSync(record.file, { throwIfNoEntry: false });
  } catch {
    return fstatSync(recordFile).nlink === 0;
  }
}

let link: ManagerLink | undefined;
createServer((socket) => {
  // From here on the runner may take attempts, so its record must no longer tell of a clean stop.
  if (fstatSync(recordFile).size > 0) {
    ftruncateSync(recordFile);
    fsyncSync(recordFile);
  }
  link?.close();
  link = new ManagerLink(socket, runner, outbox, saveAndExit);
}).listen(record.socket);

setInterval(() => {
  if (recordIsGone()) void runner.stopAll(0).then(() => platform.exit(0));
  else if (accountName !== null) link?.tellIfIdle();
}, recordCheckMs);
