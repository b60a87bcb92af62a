import { fork } from 'node:child_process';
import type { SavedQuery, sqlMethods, SqlResult } from '../../../contract/api/sql.ts';
import { installed } from '../../../host/installation.ts';
import { Refusal } from '../../../model/refusal.ts';
import { may } from '../../../model/roles.ts';
import { counted } from '../../../model/wording.ts';
import type { Handlers, Services } from '../../kernel/index.ts';
import type { SqlReply, SqlRequest } from './sql-process.ts';

const maxRunningQueries = 4;

/** The tables that the aggregator fills, and the view of one of them. */
const namesTotals = /DailyNodeStatView|_totals|daily_|job_usage/i;

function runInChild(request: SqlRequest, stop: AbortSignal): Promise<SqlResult> {
  const timeout = AbortSignal.timeout(request.timeoutMs);
  const child = fork(installed('dist/head/sql.js'), {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    signal: AbortSignal.any([stop, timeout]),
    killSignal: 'SIGKILL',
  });
  return new Promise<SqlResult>((resolve, reject) => {
    const fail = (cause: string): void => {
      const seconds = counted(request.timeoutMs / 1000, 'second');
      const message = stop.aborted ? 'The query was canceled.' : `The query's process failed (${cause}).`;
      if (timeout.aborted)
        reject(new Refusal('invalid', `The query was stopped after ${seconds}. Narrow it, or allow it more time.`));
      else reject(new Refusal('conflict', message));
    };
    child.on('message', (reply: SqlReply) =>
      'result' in reply
        ? resolve(reply.result)
        : reject(new Refusal('invalid', `The query failed (${reply.error}).`, 'sql')),
    );
    child.on('error', (error) => fail(error.message));
    child.on('close', (code, signal) => fail(signal ?? `exit code ${code}`));
    child.send(request);
  }).finally(() => child.kill('SIGKILL'));
}

/** `catchUp` brings the daily totals up to the present. */
export function sqlHandlers(services: Services, catchUp: () => Promise<void>): Handlers<typeof sqlMethods> {
  const { host, store, journal, changes } = services;
  const write = (sql: string, ...values: string[]): Promise<void> =>
    journal.change(() => {
      store.cluster.prepare(sql).run(...values);
      changes.announce('sql');
    });
  let running = 0;

  return {
    async 'sql.run'({ sql, dialect, limit, timeout }, { signal, caller }) {
      if (running === maxRunningQueries) {
        const message = `${maxRunningQueries} queries are running already. Try again when one has ended.`;
        throw new Refusal('conflict', message);
      }
      running++;
      try {
        // Catching up writes to the disk, so it is done only for queries that read the totals.
        if (namesTotals.test(sql)) await catchUp();
        const request = {
          file: host.folder.database,
          sql,
          dialect,
          limit,
          timeoutMs: timeout * 1000,
          viewsOnly: !may(caller, 'administer'),
        };
        return await runInChild(request, AbortSignal.any([signal, journal.signal]));
      } finally {
        running--;
      }
    },
    'sql.views': () =>
      store.cluster
        .column<string>("SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name")
        .all()
        .map((name) => ({
          name,
          columns: store.cluster.column<string>('SELECT name FROM pragma_table_info(?)').all(name),
        })),
    'sql.saved': () => store.cluster.prepare<[], SavedQuery>('SELECT name, sql FROM saved_queries ORDER BY name').all(),
    'sql.save': ({ name, sql }) => write('INSERT OR REPLACE INTO saved_queries VALUES (?, ?)', name, sql),
    'sql.delete': ({ name }) => write('DELETE FROM saved_queries WHERE name = ?', name),
  };
}
