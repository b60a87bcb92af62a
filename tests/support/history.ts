import Database from 'better-sqlite3';
import type { TestCluster } from './cluster.ts';

/** Reads the cluster's database as any SQLite client would. */
export function query<Row>(cluster: TestCluster, sql: string): Row[] {
  const database = new Database(cluster.folder.database, { readonly: true });
  try {
    return database.prepare<[], Row>(sql).all();
  } finally {
    database.close();
  }
}

/** Allocation rows that are still open, run backwards, or overlap the one before on their core with no step back between. */
export function faultyAllocations(cluster: TestCluster): unknown[] {
  return query(
    cluster,
    `SELECT * FROM (SELECT *, lag(end_time) OVER (PARTITION BY core_id, era ORDER BY id) AS last_end FROM allocations)
    WHERE end_time IS NULL OR end_time < start_time OR start_time < last_end`,
  );
}
