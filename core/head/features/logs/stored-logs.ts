import type { LogWindow } from '../../../contract/api/logs.ts';
import {
  eventChannels,
  fileLogSources,
  firstIdOf,
  idsPerMs,
  levelsUpTo,
  type LogEntry,
} from '../../../model/log-entry.ts';
import { likeLiteral } from '../../kernel/store/list.ts';
import type { Reader } from '../../kernel/store/reader.ts';

export type Selection = [condition: string, parameters: Record<string, unknown>, source?: string];

const fields = 'time, level, message, job_id AS jobId, node';
/** Where logs are merged, the source of an entry is the name of its log. */
const logAsSource = 'upper(substr(log, 1, 1)) || substr(log, 2)';
/** An entry of an activity log does not name its job, and a node's log has those of many jobs. */
const messageWithJob = "iif(log = 'activity', 'Job ' || job_id || ': ' || message, message)";

function isWanted(message: string = 'message'): string {
  return `level IN (SELECT value FROM json_each(@levels)) AND ${message} LIKE @search ESCAPE '\\'`;
}

async function read(reader: Reader, sql: string, parameters: Selection[1], window: LogWindow): Promise<LogEntry[]> {
  const entries = await reader.all<LogEntry>(
    `${sql} AND id > @after AND id < @before AND ${isWanted()} ORDER BY id ${directionOf(window)} LIMIT @limit`,
    {
      ...parameters,
      after: window.after ?? 0,
      before: window.before ?? Number.MAX_SAFE_INTEGER,
      levels: JSON.stringify(levelsUpTo(window.level)),
      search: `%${likeLiteral(window.search)}%`,
      limit: window.limit,
    },
  );
  return window.after === undefined ? entries.reverse() : entries;
}

function directionOf({ after }: LogWindow): string {
  return after === undefined ? 'DESC' : 'ASC';
}

export function readEntries(
  reader: Reader,
  [condition, parameters, source = 'source']: Selection,
  window: LogWindow,
): Promise<LogEntry[]> {
  const sql = `SELECT id, ${source} AS source, ${fields} FROM log_entries WHERE ${condition}`;
  return read(reader, sql, parameters, window);
}

export function operationsSelection(nodes: string[] | undefined): Selection {
  if (!nodes) return ["log = 'operations'", {}];
  // Without the subquery, SQLite would scan the whole log.
  const ofNodes =
    "SELECT id FROM log_entries WHERE node IN (SELECT value FROM json_each(@nodes)) AND log = 'operations'";
  return [`id IN (${ofNodes})`, { nodes: JSON.stringify(nodes) }];
}

/**
 * All that is logged of a job, and the Cluster log's entries on its nodes while it had them. Without `withCopies`, those
 * that were copied from service logs are left out, since they may tell of anybody's tasks and files.
 */
export function jobSelection(id: number, withCopies: boolean): Selection {
  const held = `SELECT node, min(id) AS first, CASE WHEN sum(message LIKE 'Started on %') > sum(message LIKE 'Ended on %')
      THEN ${Number.MAX_SAFE_INTEGER} ELSE max(id) END AS last
    FROM log_entries WHERE job_id = @id AND log = 'activity' AND node IS NOT NULL GROUP BY node`;
  const onItsNodes = `SELECT entry.id FROM (${held}) AS held CROSS JOIN log_entries AS entry
    ON entry.node = held.node AND entry.log = 'Cluster' AND entry.id BETWEEN held.first AND held.last
    ${withCopies ? '' : "AND entry.source = 'Management'"}`;
  return [`id IN (SELECT id FROM log_entries WHERE job_id = @id UNION ALL ${onItsNodes})`, { id }, logAsSource];
}

/**
 * All that is stored of a node, with ids that sort among those of its log files. Without `withCopies`, the entries
 * that were copied from those files are left out.
 */
export function readNodeEntries(
  reader: Reader,
  node: string,
  withCopies: boolean,
  window: LogWindow,
): Promise<LogEntry[]> {
  const logs = ['activity', 'operations', ...eventChannels].map((log) => `'${log}'`);
  const ofNode = 'FROM log_entries INDEXED BY log_entries_by_node WHERE node = @node';
  const isShown = 'source NOT IN (SELECT value FROM json_each(@hidden))';
  // Only the milliseconds near the window are numbered. Two more are read, since those at its edges may add no entry.
  const nearest = `ORDER BY time ${directionOf(window)} LIMIT @limit + 2`;
  // The index has each log in order of time, so none is read further than the window.
  const timesIn = (log: string): string => `SELECT time FROM (SELECT DISTINCT time ${ofNode} AND log = ${log}
    AND ${isShown} AND ${isWanted(messageWithJob)} AND time BETWEEN @after / ${idsPerMs} - 1 AND @before / ${idsPerMs} ${nearest})`;
  const times = `${logs.map(timesIn).join(' UNION ')} ${nearest}`;
  const place = `min(${firstIdOf.stored - 1} + row_number() OVER (PARTITION BY time ORDER BY id), ${idsPerMs - 1})`;
  const numbered = `SELECT time * ${idsPerMs} + ${place} AS id, log, source, time, level,
      ${messageWithJob} AS message, job_id, node
    ${ofNode} AND log IN (${logs.join()}) AND time IN (${times})`;
  const hidden = JSON.stringify(withCopies ? [] : Object.values(fileLogSources));
  const sql = `SELECT id, ${logAsSource} AS source, ${fields} FROM (${numbered}) WHERE ${isShown}`;
  return read(reader, sql, { node, hidden }, window);
}
