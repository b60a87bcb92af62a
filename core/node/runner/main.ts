/**
 * A runner: the process that runs one account's tasks on a node, and outlives the node manager. Its arguments are the
 * data folder, the id of its record, and the account unless it is the owner's.
 *
 * An order goes from manager-link.ts through runner.ts to attempt.ts. launch/ builds the command and its environment,
 * files/ opens its streams, linux/ or windows/ starts it, and reports/ keeps the result until the head has stored it.
 */
import { fstatSync, fsyncSync, ftruncateSync, openSync, rmSync, writeSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import { taskSocketVariable } from '../../contract/task-calls.ts';
import { currentPath } from '../../host/folder/current-path.ts';
import { DataFolder } from '../../host/folder/data-folder.ts';
import { readSettings } from '../../host/folder/folder-settings.ts';
import { installFolder } from '../../host/installation.ts';
import { claimLocalSocket } from '../../host/services/local-socket.ts';
import type { Variables } from '../../model/property.ts';
import { currentBuild } from '../runner-protocol.ts';
import { RunnerRecord } from '../runner-record.ts';
import { StartMarks } from '../start-marks.ts';
import { DiskSync } from './files/disk-sync.ts';
import { OutputReader } from './files/output-reader.ts';
import { SharedOutputs } from './files/shared-outputs.ts';
import type { FileServices } from './files/task-files.ts';
import { PreparedLaunch } from './launch/prepared-launch.ts';
import { ManagerLink, noManager } from './manager-link.ts';
import { Outbox } from './reports/outbox.ts';
import { PageStore } from './reports/page-store.ts';
import { loadResults, saveResults } from './reports/saved-results.ts';
import { Runner } from './runner.ts';
import { exitAtShutdown, ignoreSignalsFromTasks } from './signals.ts';
import { serveTasks } from './task-socket.ts';
import { Workers } from './workers/workers.ts';

const recordCheckMs = 1000;

const [folderPath = '.', id, accountName = null] = process.argv.slice(2);
const folder = new DataFolder(folderPath);
const record = new RunnerRecord(folder, accountName, Number(id));
const platform =
  process.platform === 'win32'
    ? (await import('./windows/platform.ts')).windowsPlatform()
    : (await import('./linux/platform.ts')).linuxPlatform(record.id);

process.on('uncaughtException', (error) => {
  try {
    // Standard error is the runners' log, which a runner that has dropped its rights could not open.
    writeSync(2, `${new Date().toISOString()} Error Crashed: ${error.stack?.replaceAll('\n', '\n\t')}\n`);
  } finally {
    platform.exit(1);
  }
});

// Files in the data folder are opened now, while the runner still has its manager's privileges.
const recordFile = openSync(record.file, 'r+');
const spillPath = folder.file('runners', `spill-${record.id}`);
const spillFile = openSync(spillPath, 'w+', 0o600);
rmSync(spillPath);
const startMarks = new StartMarks(record);

const outbox = new Outbox(new PageStore(spillFile));
await loadResults(outbox, record.file);

const nodeVariables: Variables = {
  CCP_HOME: installFolder + path.sep,
  CCP_DATA: folder.path + path.sep,
  DROVER_NODE: process.execPath,
};
/** Points commands in the owner's tasks at this data folder. Other accounts could not open it. */
const ownerVariables: Variables = accountName === null ? { DROVER_HOME: folder.path } : {};
let link: ManagerLink | undefined;
let managerSocket: Socket | undefined;
const listenToTasks = (): string => serveTasks(platform.accountSocket(), async (call) => link?.call(call) ?? noManager);
const files: FileServices = {
  diskSync: new DiskSync(),
  sharedOutputs: new SharedOutputs((question) => outbox.sendOnce(question)),
  appending: platform.appending,
  reader: new OutputReader((logon) => platform.switchAccount(accountName, logon)),
};
const runner = new Runner(outbox, files, new Workers(platform.startWorker), startMarks, (launch) => {
  // This is retried at each launch until it works, because an administrator may add the account meanwhile.
  platform.switchAccount(accountName, launch.logon);
  const account = platform.account();
  nodeVariables[taskSocketVariable] ??= account.impersonate?.(listenToTasks) ?? listenToTasks();
  const variables = { ...account.variables, ...ownerVariables };
  return new PreparedLaunch(launch, { ...account, variables }, nodeVariables, platform.spawner);
});

// Slurm sends SIGTERM to every process. The runner stays to report on its tasks, and exits with its manager.
const inAllocation = readSettings(folder)?.inAllocation;
if (inAllocation) process.on('SIGTERM', () => runner.returnWaiting());
else
  exitAtShutdown(
    () => managerSocket?.destroyed === false,
    () => platform.exit(1),
  );
if (process.platform !== 'win32') ignoreSignalsFromTasks();

function saveAndExit(): void {
  saveResults(outbox, recordFile);
  platform.exit(0);
}

function killTasksAndExit(): void {
  void runner.stopAll(0).then(() => platform.exit(0));
}

function acceptManager(socket: Socket): void {
  // The runner may now get attempts, so its record must no longer show a clean stop.
  if (fstatSync(recordFile).size > 0) {
    ftruncateSync(recordFile);
    fsyncSync(recordFile);
  }
  if (inAllocation) socket.on('close', killTasksAndExit);
  link?.close();
  managerSocket = socket;
  link = new ManagerLink(socket, runner, outbox, currentBuild(folder), saveAndExit);
}

// Any account may open a Windows pipe for reading, so only a caller that writes is a manager.
createServer((socket) => {
  socket
    .on('error', () => {})
    .once('data', (bytes) => {
      acceptManager(socket.pause());
      socket.unshift(bytes);
      socket.resume();
    });
}).listen(claimLocalSocket(folder, record.socketName));

setInterval(() => {
  if (currentPath(recordFile, record.file) === null) killTasksAndExit();
  else if (accountName !== null) link?.reportIfIdle();
}, recordCheckMs);
