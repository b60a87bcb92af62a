/**
 * The upgrader. The node manager starts it for "drover node upgrade", and it outlives that manager: it installs the
 * head's package, has the new version take over, and goes back to its own version if that does not connect. Runners
 * and their tasks are never touched. Its arguments are the data folder, the upgrade's id and the version.
 */
import { mkdir, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { appVersionsFolder, bootRecordOf, serviceFolder } from '../../host/boot/locations.ts';
import { callManager } from '../../host/client/local-api.ts';
import { DataFolder } from '../../host/folder/data-folder.ts';
import { readMembership } from '../../host/folder/membership.ts';
import { originFolder } from '../../host/install/origin.ts';
import { versionedCopy } from '../../host/install/versions.ts';
import { packagePlatform, version as formerVersion } from '../../host/installation.ts';
import { withSetupLog } from '../../host/logs/setup-log.ts';
import { readPidFile } from '../../host/services/pid-file.ts';
import { messageOf } from '../../model/refusal.ts';
import { download } from './download.ts';
import { installerFor, type Installer } from './installers.ts';
import { runDrover } from './programs.ts';
import { writeUpgradeRecord } from './record.ts';

type Note = (message: string) => void;

const connectWithinMs = 60_000;

const [dataPath = '', id = '', version = ''] = process.argv.slice(2);
const folder = new DataFolder(dataPath);
const downloads = folder.file('downloads');
const program = originFolder();
const boot = bootRecordOf(folder.path);
const formerManager = readPidFile(folder, 'manager')?.pid;
process.env['DROVER_HOME'] = folder.path;

/** Null while no node manager answers. */
async function runningManager(): Promise<{
  version?: string;
  pid: number;
  connected: boolean;
  mismatch?: string;
} | null> {
  const status = await callManager(folder, 'status', {}, AbortSignal.timeout(10_000)).catch(() => null);
  return status && { ...status, version: readPidFile(folder, 'manager')?.version };
}

async function takeOver(): Promise<void> {
  if ((await runningManager())?.version !== version) await runDrover(program, 'restart');
  for (const deadline = performance.now() + connectWithinMs; ; await sleep(250)) {
    const manager = await runningManager();
    if (manager?.version === version && manager.mismatch) throw new Error(manager.mismatch);
    if (manager?.version === version && manager.connected) return;
    if (performance.now() > deadline) throw new Error(`Drover ${version} did not connect to the head node.`);
  }
}

/** Resolves to a sentence that says how the node is left. */
async function goBack(installer: Installer, fallback: string): Promise<string> {
  try {
    await installer.undo();
    const isUntouched =
      (await runningManager())?.pid === formerManager && bootRecordOf(folder.path)?.version === boot?.version;
    if (!isUntouched) await runDrover(fallback, 'restart', '--downgrade');
  } catch (error) {
    // The restart also fails if the former version runs but cannot work with the head.
    if ((await runningManager())?.version !== formerVersion)
      return `Going back to ${formerVersion} failed too. ${messageOf(error)}`;
  }
  return `The node still runs ${formerVersion}.`;
}

async function upgrade(installer: Installer, note: Note): Promise<void> {
  const { format } = installer;
  note(
    `Drover ${formerVersion} was installed from the ${format}, in ${program}. Getting ${version} from the head node.`,
  );
  await mkdir(downloads, { recursive: true });
  const file = await download(readMembership(folder)!, { version, platform: packagePlatform, format }, downloads);
  // A service already runs from such a copy. A tar.gz needs none, since its folder is put back.
  const fallback = format === 'tar.gz' ? program : await versionedCopy(boot ? serviceFolder() : appVersionsFolder());
  try {
    note('The package has the SHA-256 that the head node gave. Installing it.');
    await installer.install(file);
    note(`Starting ${version}. Running tasks go on.`);
    await takeOver();
  } catch (error) {
    throw new Error(`${messageOf(error)} ${await goBack(installer, fallback)}`, { cause: error });
  }
}

const notes: string[] = [];

function record(hasEnded: boolean, failure: string | null): void {
  writeUpgradeRecord(folder, { id, version, pid: process.pid, notes, hasEnded, failure });
}

try {
  // Tasks of every account run the program's files.
  process.umask(0o022);
  await withSetupLog(folder, 'install', async (log) => {
    // An earlier upgrade that the head had given up on may have got there.
    if (version === formerVersion) return;
    const installer = await installerFor(program);
    await upgrade(installer, (message) => {
      log(message);
      notes.push(message);
      record(false, null);
    }).finally(() => Promise.allSettled([installer.cleanUp(), rm(downloads, { recursive: true, force: true })]));
  });
  record(true, null);
} catch (error) {
  record(true, messageOf(error).slice(0, 4096));
}
process.exit(0);
