import type { logMethods, LogName, LogWindow, OperationRow } from '../../contract/api/logs.ts';
import { logLevels, type LogEntry } from '../../model/log-entry.ts';
import type { JobQueries } from '../jobs/job-queries.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Handlers, Services } from '../services.ts';
import { likeLiteral, readPage, type ListSource } from '../store/list.ts';
import type { Reader } from '../store/reader.ts';

type Selection = [condition: string, parameters: Record<string, unknown>, source?: string];

const logAsSource = 'upper(substr(log, 1, 1)) || substr(log, 2)';

const operationSource: ListSource<OperationRow> = {
  columns: {
    id: 'id',
    name: 'name',
    state: 'state',
    operator: 'operator',
    node: 'node',
    jobId: 'job_id',
    startTime: 'start_time',
    updateTime: 'update_time',
  },
  from: 'operations',
  order: ['id'],
  descending: true,
};

async function readEntries(
  reader: Reader,
  [condition, parameters, source = 'source']: Selection,
  window: LogWindow,
): Promise<LogEntry[]> {
  const forwards = window.after !== undefined;
  const entries = await reader.all<LogEntry>(
    `SELECT id, time, level, ${source} AS source, message, job_id AS jobId, node FROM log_entries
     WHERE ${condition} AND id > @after AND id < @before AND level IN (SELECT value FROM json_each(@levels)) AND message LIKE @search ESCAPE '\\'
     ORDER BY id ${forwards ? 'ASC' : 'DESC'} LIMIT @limit`,
    {
      ...parameters,
      after: window.after ?? 0,
      before: window.before ?? Number.MAX_SAFE_INTEGER,
      levels: JSON.stringify(logLevels.slice(0, logLevels.indexOf(window.level) + 1)),
      search: `%${likeLiteral(window.search)}%`,
      limit: window.limit,
    },
  );
  return forwards ? entries : entries.reverse();
}

function selectionOf(log: LogName, nodes: Nodes): Selection {
  switch (log.kind) {
    case 'provisioning':
      return ["log = 'provisioning' AND node = @node", { node: nodes.get(log.node).name }];
    case 'operation':
      return ['operation_id = @id', { id: log.id }];
    case 'operations':
      return [
        `log = 'operations' ${log.nodes ? 'AND node IN (SELECT value FROM json_each(@nodes))' : ''}`,
        { nodes: JSON.stringify(log.nodes ?? []) },
      ];
    case 'events':
      return ['log = @channel', { channel: log.channel }];
    case 'job':
      return ['job_id = @id', { id: log.jobId }, logAsSource];
    case 'node':
      // The operations log repeats the provisioning log.
      return ["node = @node AND log != 'provisioning'", { node: nodes.get(log.node).name }, logAsSource];
  }
}

export function logHandlers(
  { store: { reader } }: Services,
  nodes: Nodes,
  jobs: JobQueries,
): Handlers<typeof logMethods> {
  return {
    'logs.read': ({ log, ...window }) => readEntries(reader, selectionOf(log, nodes), window),
    'logs.activity': ({ jobId, ...window }) =>
      readEntries(reader, ["job_id = @id AND log = 'activity'", { id: jobs.row(jobId).id }], window),
    'logs.operations': (query) => readPage(reader, operationSource, query),
  };
}
