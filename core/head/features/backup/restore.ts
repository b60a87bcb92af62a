import { existsSync, mkdirSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import { extract } from 'tar';
import { fileStamp } from '../../../formats/moments.ts';
import { parseAddress } from '../../../host/client/address.ts';
import { DataFolder } from '../../../host/folder/data-folder.ts';
import { readJsonFile, writeJsonFile } from '../../../host/folder/json-file.ts';
import { readMembership } from '../../../host/folder/membership.ts';
import { renamePatientlySync } from '../../../host/folder/rename.ts';
import type { ArchiveResults, RestoreRequest } from '../../../host/services/archiver.ts';
import { lockService } from '../../../host/services/service-lock.ts';
import { servicePid, suspendServices } from '../../../host/services/start-stop.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import { openDatabase, versionOf } from '../../kernel/store/database.ts';
import { renewIdentity } from '../../kernel/store/identity.ts';
import { databases } from '../../kernel/store/migrations/index.ts';
import { databaseNames, draftFolder, manifestName, plainNames, existing, type BackupManifest } from './contents.ts';
import { refuseIfHeadAnswers } from './living-head.ts';
import { takeDatabases } from './loose-databases.ts';
import { prepareCluster, type BackupSource } from './prepare-cluster.ts';
import { countersOf, skipSequences } from './skip-ids.ts';
import { successorName } from './stand-down.ts';

const names = [...databaseNames, ...plainNames];

async function unpack(file: string, draft: DataFolder): Promise<BackupManifest> {
  const refuse = (cause: string): Refusal =>
    new Refusal('invalid', `${file} is not a whole Drover backup (${cause}). Nothing was changed.`);
  await extract({
    file,
    cwd: draft.path,
    strict: true,
    preserveOwner: false,
    // A database with many empty pages shrinks further than the library's limit allows.
    maxDecompressionRatio: Infinity,
    filter: (name, entry) =>
      [manifestName, ...names].includes(name.split('/')[0] ?? '') &&
      'type' in entry &&
      /^(File|Directory)$/.test(entry.type),
  }).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  const missing = [manifestName, 'settings.json', 'cluster.db', 'output.db', 'secrets.db'].find(
    (name) => !existsSync(draft.file(name)),
  );
  if (missing) throw refuse(`it lacks ${missing}`);
  const manifest = readJsonFile(draft.file(manifestName)) as BackupManifest;
  if (Object.entries(databases).some(([name, migrations]) => versionOf(draft.file(name)) > migrations.length)) {
    const message = `${file} was made by Drover ${manifest.version}, a newer release. Upgrade Drover first.`;
    throw new Refusal('invalid', message);
  }
  return manifest;
}

/** Empty if the database is lost or damaged, as it often is before a restore. */
function readCounters(folder: DataFolder): Map<string, number> {
  let cluster: Database.Database | undefined;
  try {
    return countersOf((cluster = new Database(folder.database, { readonly: true })));
  } catch {
    return new Map();
  } finally {
    cluster?.close();
  }
}

/** Runs on the draft folder, so that no head ever opens the restored data without its hold. */
function prepare(draft: DataFolder, source: BackupSource, replacedCounters: Map<string, number>): void {
  const ageMs = Date.now() - source.time;
  for (const [name, migrations] of Object.entries(databases)) {
    const database = openDatabase(draft.file(name), migrations);
    skipSequences(database, ageMs);
    // Any session may have been ended after the backup, and any token revoked.
    if (name === 'secrets.db') database.exec('DELETE FROM sessions; UPDATE tokens SET held = 1');
    if (name === 'cluster.db') prepareCluster(database, source, replacedCounters);
    database.close();
  }
  renewIdentity(draft);
}

function moveOldFiles(folder: DataFolder): string | null {
  // Litestream's note of how far it has copied a database would be wrong for the restored one.
  const withJournals = names.flatMap((name) => [name, `${name}-wal`, `${name}-shm`, `.${name}-litestream`]);
  const found = existing(folder, [...withJournals, successorName]);
  if (found.length === 0) return null;
  const kept = new DataFolder(folder.file(`replaced-${fileStamp(Date.now())}`));
  mkdirSync(kept.path);
  for (const name of found) renamePatientlySync(folder.file(name), kept.file(name));
  return kept.path;
}

export async function restoreBackup(
  folder: DataFolder,
  { file, replace, listen }: RestoreRequest,
): Promise<ArchiveResults['restore']> {
  if (!existsSync(file)) throw new Refusal('not-found', `There is no file ${file}. Check the path.`);
  if (readMembership(folder))
    throw new Refusal('conflict', `${folder.path} holds a compute node. Set DROVER_HOME to another folder.`);
  if (!replace && existing(folder, databaseNames).length > 0) {
    const message = `${folder.path} holds a cluster already. Add --replace to restore over it; its files are then set aside, not deleted.`;
    throw new Refusal('conflict', message);
  }
  if (listen !== undefined) parseAddress(listen);
  folder.create();
  const draft = new DataFolder(draftFolder(folder.path));
  const time = statSync(file).isDirectory()
    ? await takeDatabases(new DataFolder(file), draft)
    : (await unpack(file, draft)).time;
  // A head that runs in this folder is about to be stopped, and may itself be at one of the addresses.
  if ((await servicePid(folder, 'head')) === null) await refuseIfHeadAnswers(draft);
  if (listen !== undefined) {
    const network = draft.file('network.json');
    writeJsonFile(network, { site: null, ...readJsonFile<object>(network), address: listen });
  }

  await suspendServices(folder);
  lockService(folder, 'head');
  prepare(draft, { file, time }, readCounters(folder));
  const replacedFolder = moveOldFiles(folder);
  // cluster.db goes last, so that a restore which is cut short does not look like a whole one.
  for (const name of existing(draft, names).toReversed()) renamePatientlySync(draft.file(name), folder.file(name));
  return { backupTime: time, replacedFolder };
}
