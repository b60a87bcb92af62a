import type { Statement } from 'better-sqlite3';
import type { ResultRow, RunDetail, RunRow, TestRow } from '../../../contract/api/diagnostics.ts';
import type { ListQuery, Page } from '../../../contract/list-query.ts';
import { dayMs } from '../../../model/days.ts';
import {
  diagnosticTests,
  testAliases,
  type RunState,
  type TestAlias,
  type TestResult,
} from '../../../model/diagnostics.ts';
import { Refusal } from '../../../model/refusal.ts';
import { truncated } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';
import { readPage, selectList } from '../../kernel/store/list.ts';

export interface Finding extends Pick<ResultRow, 'result' | 'message'> {
  facts?: ResultRow['facts'];
}

interface NewRun extends Pick<RunDetail, 'operator' | 'parameters'> {
  test: TestAlias;
  operationId: number;
  nodes: string[];
}

const kept = { runs: 1000, facts: 64, textLength: 1000 };

/** A test's display name as an SQL expression, so that lists can sort and filter by it. */
const testName = `CASE test ${testAliases.map((test) => `WHEN '${test}' THEN '${diagnosticTests[test].name}'`).join(' ')} END`;

const runColumns = {
  id: 'id',
  test: 'test',
  name: testName,
  operationId: 'operation_id',
  state: 'state',
  operator: 'operator',
  nodeCount: 'node_count',
  failedCount: 'failed_count',
  startTime: 'start_time',
  endTime: 'end_time',
};
const resultColumns = {
  runId: 'run_id',
  test: 'test',
  name: testName,
  node: 'node',
  nodeDeleted: 'node_deleted',
  result: 'result',
  message: 'message',
  facts: 'facts',
  time: 'time',
};

type StoredResult = Omit<ResultRow, 'facts' | 'nodeDeleted'> & { facts: string; nodeDeleted: number };

function resultOf(row: StoredResult): ResultRow {
  return { ...row, nodeDeleted: row.nodeDeleted === 1, facts: JSON.parse(row.facts) as ResultRow['facts'] };
}

export function truncate(text: string): string {
  return truncated(text, kept.textLength);
}

/** The stored runs and their results. Call the methods that write within a change. */
export class Runs {
  readonly #services: Services;
  readonly #select: Statement<[number], RunRow & { parameters: string }>;
  readonly #saveResult: Statement;

  constructor(services: Services) {
    this.#services = services;
    const { cluster } = services.store;
    this.#select = cluster.prepare(`SELECT ${selectList(runColumns)}, parameters FROM diagnostic_runs WHERE id = ?`);
    this.#saveResult = cluster.prepare(
      "UPDATE diagnostic_results SET result = ?, message = ?, facts = ?, time = ? WHERE run_id = ? AND node = ? AND message = ''",
    );
  }

  add({ test, operator, parameters, operationId, nodes }: NewRun): number {
    const { store, journal, changes } = this.#services;
    const { lastInsertRowid: id } = store.cluster
      .prepare(
        `INSERT INTO diagnostic_runs (test, state, operator, parameters, operation_id, node_count, start_time)
        VALUES (?, 'Running', ?, ?, ?, ?, ?)`,
      )
      .run(test, operator, JSON.stringify(parameters), operationId, nodes.length, journal.now);
    store.cluster
      .prepare('INSERT INTO diagnostic_results (run_id, node, time) SELECT ?, value, ? FROM json_each(?)')
      .run(id, journal.now, JSON.stringify(nodes));
    this.#deleteOld();
    changes.announce('diagnostics');
    return Number(id);
  }

  /** Returns false if the node already has a result. */
  record(runId: number, node: string, { result, message, facts = [] }: Finding): boolean {
    const { journal, changes } = this.#services;
    const bounded = JSON.stringify(facts.slice(0, kept.facts).map((fact) => fact.map(truncate)));
    changes.announce('diagnostics');
    return this.#saveResult.run(result, truncate(message), bounded, journal.now, runId, node).changes > 0;
  }

  /** Ends the run. The nodes that have no result yet get the given one. */
  end(runId: number, result: TestResult, message: string): { state: RunState; operationId: number } {
    const { store, journal, changes } = this.#services;
    store.cluster
      .prepare("UPDATE diagnostic_results SET result = ?, message = ? WHERE run_id = ? AND message = ''")
      .run(result, message, runId);
    const failed = store.cluster
      .column<number>(
        "SELECT count(*) FROM diagnostic_results WHERE run_id = ? AND result IN ('Failure', 'FailedToRun')",
      )
      .get(runId)!;
    const state = result === 'Canceled' ? 'Canceled' : failed > 0 ? 'Failed' : 'Finished';
    const operationId = store.cluster
      .column<number>(
        'UPDATE diagnostic_runs SET state = ?, failed_count = ?, end_time = ? WHERE id = ? RETURNING operation_id',
      )
      .get(state, failed, journal.now, runId)!;
    changes.announce('diagnostics');
    return { state, operationId };
  }

  /** The results stay in their runs, but no longer count for a node of that name. */
  markNodeDeleted(node: string): void {
    // Naming the runs lets SQLite find the rows by their key.
    this.#services.store.cluster
      .statement(
        'UPDATE diagnostic_results SET node_deleted = 1 WHERE run_id IN (SELECT id FROM diagnostic_runs) AND node = ?',
      )
      .run(node);
    this.#services.changes.announce('diagnostics');
  }

  running(): number[] {
    const { cluster } = this.#services.store;
    return cluster.prepare<[], number>("SELECT id FROM diagnostic_runs WHERE state = 'Running'").pluck().all();
  }

  get(runId: number): RunDetail {
    const run = this.#select.get(runId);
    if (!run) throw new Refusal('not-found', `There is no test run ${runId}. See "drover test listruns".`);
    return { ...run, parameters: JSON.parse(run.parameters) as RunDetail['parameters'] };
  }

  tests(): TestRow[] {
    const newest = this.#services.store.cluster.prepare<[TestAlias], Pick<TestRow, 'lastState' | 'lastTime'>>(
      'SELECT state AS lastState, start_time AS lastTime FROM diagnostic_runs WHERE test = ? ORDER BY id DESC LIMIT 1',
    );
    return testAliases.map((test) => {
      const { name, suite, description } = diagnosticTests[test];
      return { test, name, suite, description, lastState: null, lastTime: null, ...newest.get(test) };
    });
  }

  list(query: ListQuery): Promise<Page<RunRow>> {
    const source = { columns: runColumns, from: 'diagnostic_runs', order: ['id'], descending: true };
    return readPage<RunRow>(this.#services.store.reader, source, query);
  }

  async results(query: ListQuery): Promise<Page<ResultRow>> {
    const from = 'diagnostic_results JOIN diagnostic_runs ON id = run_id';
    const source = { columns: resultColumns, from, order: ['-run_id', 'node'] };
    const { reader } = this.#services.store;
    const { rows, total } = await readPage<StoredResult>(reader, source, query);
    return { rows: rows.map(resultOf), total };
  }

  #deleteOld(): void {
    const { store, clock, settings } = this.#services;
    const old = store.cluster
      .column<number>(
        `DELETE FROM diagnostic_runs WHERE end_time < ?
        OR (end_time IS NOT NULL AND id <= (SELECT id FROM diagnostic_runs ORDER BY id DESC LIMIT 1 OFFSET ?)) RETURNING id`,
      )
      .all(clock.timeAgo(settings.parameters.TtlCompletedRuns * dayMs), kept.runs);
    for (const id of old) store.cluster.prepare('DELETE FROM diagnostic_results WHERE run_id = ?').run(id);
  }
}
