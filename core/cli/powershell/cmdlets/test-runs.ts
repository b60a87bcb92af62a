/** What the cmdlets for diagnostic tests know of a run. */
import type { ResultRow, RunRow } from '../../../contract/api/diagnostics.ts';
import type { Filter } from '../../../contract/list-query.ts';
import { isFailure, type TestResult } from '../../../model/diagnostics.ts';
import { allRows } from '../../output/lists.ts';
import { dateOf, type Fields, type Session } from '../cmdlet.ts';
import { allNodes } from './node-objects.ts';

export interface TestRun extends RunRow {
  result: TestResult;
  results: ResultRow[];
  /** The nodes that still have the alert that this run raised. */
  alertedNodes: string[];
}

const worstFirst: TestResult[] = ['Canceled', 'Failure', 'FailedToRun', 'Warning', 'Success', 'Complete'];

/** The runs that pass the filters, oldest first. */
export async function readRuns(session: Session, filters: Filter[]): Promise<TestRun[]> {
  const { api } = session;
  const runs = await allRows((page) => api('diagnostics.runs', { ...page, filters }));
  const oldest = runs.at(-1);
  if (!oldest) return [];
  // A later run of the same test may have taken an alert over, so its results count too.
  const relevant: Filter[] = [
    { column: 'runId', operator: '>=', value: oldest.id },
    { column: 'test', operator: 'in', values: [...new Set(runs.map(({ test }) => test))] },
  ];
  const results = await allRows((page) => api('diagnostics.results', { ...page, filters: relevant }));
  const alerts = new Set(
    (await allNodes(session)).flatMap(({ name, alertedTests }) =>
      alertedTests.split(',').map((test) => `${test} ${name}`),
    ),
  );
  // The results are newest first, and an alert belongs to the latest failure.
  const alerting = new Set(
    results.filter(({ test, node, result }) => isFailure(result) && alerts.delete(`${test} ${node}`)),
  );
  const byRun = Map.groupBy(results, ({ runId }) => runId);
  return runs.toReversed().map((run) => {
    const own = byRun.get(run.id) ?? [];
    const worst = worstFirst.find((result) => own.some((row) => row.result === result));
    return {
      ...run,
      result: (run.state !== 'Running' && worst) || 'NoResult',
      results: own,
      alertedNodes: own.filter((row) => alerting.has(row)).map(({ node }) => node),
    };
  });
}

export function runObject(run: TestRun): Fields {
  return {
    Id: run.id,
    RunId: run.id,
    Alias: run.test,
    Name: run.name,
    State: run.state,
    Result: run.result,
    NeedReview: run.alertedNodes.length > 0,
    NodeCount: run.nodeCount,
    FailedCount: run.failedCount,
    Operator: run.operator,
    StartTime: dateOf(run.startTime),
    EndTime: dateOf(run.endTime),
  };
}

export async function runDetail({ api }: Session, run: TestRun): Promise<Fields> {
  return {
    ...runObject(run),
    Parameters: (await api('diagnostics.get', { runId: run.id })).parameters,
    NodeResults: run.results.map(({ node, result, message, facts }) => ({
      NodeName: node,
      Result: result,
      Message: message,
      Facts: facts.map((fact) => fact.join(': ')),
    })),
  };
}
