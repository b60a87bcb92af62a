import Database from 'better-sqlite3';
import { format1 } from '../../core/head/kernel/store/migrations/0001/index.ts';

const endedJobs = [
  [1, 'LAB\\ana', 'Émail', 'Finished', '2027-01-01T23:59:59.900', 90, 1],
  [2, 'lab\\ANA', 'émail', 'Failed', '2027-01-02T00:00', 40, 0],
  [3, 'LAB\\bo', 'Zinc', 'Finished', '2027-01-03T13:05', 40, 0],
  [4, 'LAB\\cy', '_misc', 'Canceled', '2027-02-01T08:00', 1, 0],
] as const;

/** A database with up to four ended jobs, for the reporting views. */
export function aReportingDatabase(jobs = 4): Database.Database {
  const made = new Database(':memory:');
  for (const step of format1['cluster.db']) made.exec(step as string);
  const insert = (table: string, given: object) => {
    const columns = made.pragma(`table_info(${table})`) as { name: string; type: string; notnull: 0 | 1; pk: number }[];
    const required = columns.filter(({ notnull, pk }) => notnull && !pk);
    const row = { ...Object.fromEntries(required.map(({ name, type }) => [name, type === 'TEXT' ? '' : 0])), ...given };
    made.prepare(`INSERT INTO ${table} (${Object.keys(row).join()}) VALUES (@${Object.keys(row).join(',@')})`).run(row);
  };
  for (const [job_id, owner, project, state, end, minutes, exclusive] of endedJobs.slice(0, jobs)) {
    const [end_time, core_ms] = [Date.parse(`${end}Z`), minutes * 60_000];
    const [start_time, type] = [end_time - core_ms, job_id === 4 ? 'Admin' : 'Batch'];
    insert('job_history', { job_id, owner, project, state, end_time, start_time, core_ms, exclusive, type });
    insert('allocations', { job_id, node: job_id < 3 ? 'N1' : 'n2', start_time, end_time });
  }
  insert('nodes', { name: 'N1', hardware: '{"cores":4}' });
  insert('node_totals', { period: '2027-01-02', node: 'n1', utilized_ms: 1e8, available_ms: 3e8 });
  return made;
}
