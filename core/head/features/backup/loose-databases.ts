/** Takes a restore's data from a folder of databases, which Litestream has copied at slightly different moments. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import Database from 'better-sqlite3';
import type { DataFolder } from '../../../host/folder/data-folder.ts';
import { Refusal } from '../../../model/refusal.ts';
import { checkFormat, inspect, type DatabaseName } from '../../kernel/store/database.ts';
import { databases } from '../../kernel/store/migrations/index.ts';
import { copyAndCheck } from './checked-copy.ts';
import { extractHeadFiles } from './head-files.ts';

const needed: DatabaseName[] = ['cluster.db', 'output.db', 'secrets.db'];

const lastChangeTime = `SELECT max(
  (SELECT last_time FROM clock), (SELECT time FROM output_commit),
  (SELECT coalesce(max(change_time), 0) FROM jobs), (SELECT coalesce(max(change_time), 0) FROM subtasks))`;

/** Nothing records how much an attempt wrote, so each that ended in the missing time counts as cut. */
const markCutOutput = `
  UPDATE subtasks SET output_cut = 1 WHERE change_time >= :since AND start_time IS NOT NULL AND live IS NULL`;

function valueIn<Value>(file: string, sql: string): Value {
  return inspect(file, (database) => database.prepare(sql).pluck().get() as Value);
}

/** The check is the full one, since a replica that has missed a page may differ only between a table and its index. */
function copyReplica(source: string, target: string): Promise<void> {
  return copyAndCheck(new Database(source, { readonly: true }), target, 'integrity_check');
}

/** cluster.db says what happened. Output that it does not know is deleted, and output that it expects is marked as cut. */
function reconcileOutput(draft: DataFolder): void {
  const cluster = new Database(draft.database);
  cluster.prepare('ATTACH ? AS output').run(draft.file('output.db'));
  const storedUntil = (schema: string): number =>
    cluster.prepare<[], number>(`SELECT time FROM ${schema}.output_commit`).pluck().get()!;
  if (storedUntil('output') < storedUntil('main')) cluster.prepare(markCutOutput).run({ since: storedUntil('output') });
  for (const table of ['chunks', 'job_totals'])
    cluster.exec(`DELETE FROM output.${table} WHERE job_id > (SELECT coalesce(max(id), 0) FROM main.jobs)`);
  cluster.close();
}

/** The folder of the automatic backups is easily taken for one that can be restored whole. */
function refuseFolderOfBackups(source: DataFolder): void {
  if (existsSync(source.database)) return;
  const [newest] = readdirSync(source.path)
    .filter((name) => name.endsWith('.tar.gz'))
    .map((name) => source.file(name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  if (newest)
    throw new Refusal('invalid', `${source.path} is a folder. Name one backup in it. The newest is ${newest}.`);
}

/** Fills the draft as unpacking a backup would. Returns the time of the last change that the databases hold. */
export async function takeDatabases(source: DataFolder, draft: DataFolder): Promise<number> {
  refuseFolderOfBackups(source);
  const refuse = (cause: string): Refusal =>
    new Refusal('invalid', `${source.path} does not hold a head's databases (${cause}). Nothing was changed.`);
  for (const name of needed) {
    const format = checkFormat(source.file(name), databases[name]);
    if (format === 0) throw refuse(`it lacks ${name}`);
    if (format === 1) throw refuse('release 0.1.0 did not keep its key in them');
  }
  const ids = needed.map((name) => valueIn(source.file(name), 'SELECT cluster_id FROM identity'));
  if (new Set(ids).size > 1) throw refuse('they are from different clusters, or from before and after a restore');

  for (const name of needed) await copyReplica(source.file(name), draft.file(name));
  if (existsSync(source.file('metrics.db'))) await copyReplica(source.file('metrics.db'), draft.file('metrics.db'));
  extractHeadFiles(draft);
  if (!existsSync(draft.file('settings.json'))) throw refuse('secrets.db lacks the settings of the head');
  reconcileOutput(draft);
  return valueIn(draft.database, lastChangeTime);
}
