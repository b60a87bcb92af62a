import type { ResultRow, RunRow, TestRow } from '../../../core/contract/api/diagnostics.ts';
import type { Subject } from '../../app/actions.ts';

export const testSubject: Subject<TestRow> = { noun: 'test', key: ({ test }) => test, title: ({ name }) => name };

export const runSubject: Subject<RunRow> = { noun: 'run', key: ({ id }) => id, title: ({ id }) => `Run ${id}` };

export const resultSubject: Subject<ResultRow> = {
  noun: 'result',
  key: ({ runId, node }) => `${runId} ${node}`,
  title: ({ runId, node }) => `${node} in run ${runId}`,
};
