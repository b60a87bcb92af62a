import Database from 'better-sqlite3';
import { DamagedDatabase, explainDamage } from '../../kernel/store/database.ts';

/** Copies a database and closes it. Throws if SQLite's `check` finds the copy damaged. */
export async function copyAndCheck(
  source: Database.Database,
  target: string,
  check: 'quick_check' | 'integrity_check',
): Promise<void> {
  let copy: Database.Database | undefined;
  try {
    // An open snapshot keeps the head from emptying the database's log, so it is not held during the check.
    await source.backup(target).finally(() => source.close());
    copy = new Database(target);
    const verdict = copy.pragma(`${check}(1)`, { simple: true });
    if (verdict !== 'ok') throw new DamagedDatabase(source.name, String(verdict));
  } catch (error) {
    throw explainDamage(source.name, error);
  } finally {
    copy?.close();
  }
}
