import { cpSync, createWriteStream, existsSync, mkdirSync, statfsSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import Database from 'better-sqlite3';
import { create } from 'tar';
import { DataFolder } from '../../../host/folder/data-folder.ts';
import { syncFolder } from '../../../host/folder/durable.ts';
import { writeJsonFile } from '../../../host/folder/json-file.ts';
import { renamePatientlySync } from '../../../host/folder/rename.ts';
import { version } from '../../../host/installation.ts';
import type { ArchiveResults } from '../../../host/services/archiver.ts';
import { Refusal } from '../../../model/refusal.ts';
import { explainDamage } from '../../kernel/store/database.ts';
import { checkTogether } from '../../kernel/store/identity.ts';
import { copyAndCheck } from './checked-copy.ts';
import { databaseNames, draftFolder, manifestName, plainNames, existing, type BackupManifest } from './contents.ts';

/** Left free beyond the copies and the archive, since the head may be writing to the same disk. */
const spareBytes = 64 * 2 ** 20;

/** Opens a read transaction on each database, which keeps its snapshot while the head goes on writing. */
function snapshots(folder: DataFolder): Database.Database[] {
  const opened = existing(folder, databaseNames).map((name) => new Database(folder.file(name), { readonly: true }));
  for (const database of opened) {
    try {
      database.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
    } catch (error) {
      throw explainDamage(database.name, error);
    }
  }
  return opened;
}

function checkFreeSpace(sources: Database.Database[], target: string): void {
  const size = sources
    .map((source) => source.prepare('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size'))
    .reduce((sum, query) => sum + Number(query.pluck().get()), 0);
  const { bavail, bsize } = statfsSync(target);
  const needed = 2 * size + spareBytes;
  if (bavail * bsize < needed) {
    const message = `The backup needs ${Math.ceil(needed / 2 ** 20)} MB free in ${target}. Make room.`;
    throw new Refusal('unavailable', message);
  }
}

/** The file appears whole or not at all. */
export async function writeBackup(folder: DataFolder, file: string): Promise<ArchiveResults['backup']> {
  if (!existsSync(folder.database))
    throw new Refusal('not-found', `${folder.path} holds no head node. Run the backup on the head node.`);
  if (existsSync(file)) throw new Refusal('conflict', `${file} exists already. Name a new file.`);
  checkTogether(folder);
  os.setPriority(os.constants.priority.PRIORITY_LOW);
  mkdirSync(path.dirname(file), { recursive: true });
  const draft = new DataFolder(draftFolder(path.dirname(file)));
  // On Windows this is what makes the folder private. The archive keeps those permissions when it is moved out.
  draft.create();

  const manifest: BackupManifest = { version, time: Date.now() };
  const sources = snapshots(folder);
  checkFreeSpace(sources, path.dirname(file));
  for (const name of existing(folder, plainNames))
    cpSync(folder.file(name), draft.file(name), { recursive: true, dereference: true });
  // The copies are checked, because a damaged backup would rotate good ones out.
  for (const source of sources) await copyAndCheck(source, draft.file(path.basename(source.name)), 'quick_check');
  writeJsonFile(draft.file(manifestName), manifest);

  const packed = draft.file('packed');
  await pipeline(
    create(
      { cwd: draft.path, gzip: { level: 1 }, strict: true },
      existing(draft, [manifestName, ...plainNames, ...databaseNames]),
    ),
    createWriteStream(packed, { mode: 0o600, flush: true }),
  );
  renamePatientlySync(packed, file);
  syncFolder(path.dirname(file));
  return { file, bytes: statSync(file).size };
}
