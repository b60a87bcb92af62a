import os from 'node:os';
import { localTime } from '../../../formats/moments.ts';
import { nowBeforeStep } from '../../kernel/clock.ts';
import type { Connection } from '../../kernel/store/connection.ts';
import { recordRestoreGap } from '../reports/history/restore-gap.ts';
import { lastIdOf, skipCounters } from './skip-ids.ts';

const activeJobs = "jobs WHERE end_time IS NULL AND state != 'Configuring'";

/** An attempt that an earlier restore left unconfirmed keeps its earlier time. */
const noteLiveAttempts = `INSERT OR IGNORE INTO restored_attempts SELECT attempt_id, ? FROM subtasks
  WHERE task_id IN (SELECT id FROM tasks WHERE job_id IN (SELECT id FROM ${activeJobs})) AND live IS NOT NULL`;

/** The time orders two restores of one backup, which know nothing of each other. */
const beginTerm = `INSERT OR REPLACE INTO settings (name, value)
  SELECT 'term', CAST(max(?, coalesce(max(value + 1), 0)) AS INTEGER) FROM settings WHERE name = 'term'`;

/** The backup that is restored. */
export interface BackupSource {
  file: string;
  time: number;
}

/** No head runs yet, so the operation is written without its journal. */
function logRestore(cluster: Connection, { file, time }: BackupSource, now: number): void {
  const operation = { name: 'Restoring the cluster', operator: os.userInfo().username, now };
  const { lastInsertRowid } = cluster
    .prepare(
      `INSERT INTO operations (name, state, operator, provisions, start_time, update_time)
      VALUES (@name, 'Committed', @operator, 0, @now, @now)`,
    )
    .run(operation);
  const insertEntry = cluster.prepare(
    "INSERT INTO log_entries (log, time, level, source, operation_id, message) VALUES ('operations', ?, 'Information', 'Management', ?, ?)",
  );
  insertEntry.run(now, lastInsertRowid, `${operation.name} (${operation.operator})`);
  insertEntry.run(now, lastInsertRowid, `Restored the backup ${file}, made at ${localTime(time)}.`);
}

/** Prepares a backup's cluster.db for use. `replacedCounters` are the id counters of the data that it replaces. */
export function prepareCluster(cluster: Connection, source: BackupSource, replacedCounters: Map<string, number>): void {
  const [backupTime, now] = [source.time, Date.now()];
  cluster.prepare(beginTerm).run(now);
  const lastAttemptId = lastIdOf(cluster, 'attempt');
  skipCounters(cluster, now - backupTime, replacedCounters);
  cluster.prepare('INSERT INTO skipped_attempt_ids VALUES (?, ?)').run(lastAttemptId + 1, lastIdOf(cluster, 'attempt'));

  const restoreTime = nowBeforeStep(cluster);
  const knownUntil = recordRestoreGap(cluster, backupTime, restoreTime);
  cluster.prepare(noteLiveAttempts).run(knownUntil);
  // Otherwise an old backup's jobs would all be canceled for their run time as soon as the head starts.
  cluster
    .prepare('UPDATE jobs SET running_since = running_since + ? WHERE end_time IS NULL')
    .run(Math.max(restoreTime - knownUntil, 0));

  // The nodes that a rollout had yet to begin may have had their turn since the backup.
  cluster.exec("UPDATE rollouts SET json = json_set(json, '$.stopReason', 'The cluster was restored from a backup.')");

  cluster.exec('DELETE FROM restore_hold; DELETE FROM unknown_attempts');
  cluster.prepare(`INSERT INTO restore_hold SELECT ?, json_group_array(id) FROM ${activeJobs}`).run(backupTime);
  logRestore(cluster, source, now);
}
