import type { ResultRow, RunRow, TestRow } from '../../../core/contract/api/diagnostics.ts';
import { runStates, testResults } from '../../../core/model/diagnostics.ts';
import type { Column } from '../../ui/grid/column.ts';
import { Status } from '../../ui/status.tsx';

export const testColumns: Column<TestRow>[] = [
  { field: 'name', label: 'Name', width: 160 },
  { field: 'test', label: 'Alias', hidden: true },
  { field: 'suite', label: 'Suite', width: 164 },
  {
    field: 'lastState',
    label: 'Last Run',
    type: runStates,
    width: 96,
    cell: ({ lastState }) => lastState && <Status state={lastState} />,
  },
  { field: 'lastTime', label: 'Last Run Time', type: 'time', hidden: true },
  {
    field: 'description',
    label: 'Description',
    width: 140,
    grow: true,
    cell: ({ description }) => <span title={description}>{description}</span>,
  },
];

export const runColumns: Column<RunRow>[] = [
  { field: 'id', label: 'ID', type: 'id', width: 56 },
  { field: 'name', label: 'Test', width: 150, grow: true },
  { field: 'state', label: 'State', type: runStates, width: 96, cell: ({ state }) => <Status state={state} /> },
  { field: 'nodeCount', label: 'Nodes', type: 'number', width: 66 },
  { field: 'failedCount', label: 'Failed', type: 'number', width: 66 },
  { field: 'operator', label: 'Operator', hidden: true },
  { field: 'startTime', label: 'Start Time', type: 'time' },
  { field: 'endTime', label: 'End Time', type: 'time', hidden: true },
];

/** For the results of one run. */
export const findingColumns: Column<ResultRow>[] = [
  { field: 'node', label: 'Node', width: 100 },
  { field: 'result', label: 'Result', type: testResults, cell: ({ result }) => <Status state={result} /> },
  {
    field: 'message',
    label: 'Message',
    width: 140,
    grow: true,
    cell: ({ message }) => <span title={message}>{message}</span>,
  },
];

export const resultColumns: Column<ResultRow>[] = [
  { field: 'runId', label: 'Run', type: 'id', width: 56 },
  { field: 'name', label: 'Test', width: 156 },
  ...findingColumns,
  { field: 'time', label: 'Time', type: 'time', hidden: true },
];
