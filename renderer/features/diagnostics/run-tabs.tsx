import type { ReactNode } from 'react';
import type { RunDetail, RunRow } from '../../../core/contract/api/diagnostics.ts';
import { diagnosticTests, type DiagnosticTest } from '../../../core/model/diagnostics.ts';
import { useApi } from '../../api/queries.ts';
import { useSelection } from '../../app/selection.ts';
import { Facts } from '../../ui/facts.tsx';
import { durationText, timeText } from '../../ui/format.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { Sheet } from '../../ui/layout.tsx';
import { LogView } from '../../ui/log/log-view.tsx';
import { Split } from '../../ui/split.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { findingColumns } from './columns.tsx';
import { ResultSheet } from './result-sheet.tsx';
import { resultSubject } from './subjects.ts';

function Results({ runId, roomy }: { runId: number; roomy: boolean }): ReactNode {
  const selection = useSelection(resultSubject);
  const list = (
    <ListGrid
      label="Results"
      method="diagnostics.results"
      input={{ filters: [{ column: 'runId', operator: '=', value: runId }] }}
      columns={findingColumns}
      selection={selection}
      searchIn="node"
    />
  );
  if (!roomy) return list;
  const found = selection.only ? (
    <ResultSheet result={selection.only} />
  ) : (
    <Empty text="Select a node to see what was measured." />
  );
  return (
    <Split
      name="runResults"
      orientation="vertical"
      panes={[
        { id: 'results', minSize: 150, children: list },
        { id: 'result', minSize: 120, children: found },
      ]}
    />
  );
}

function Details({ run }: { run: RunDetail }): ReactNode {
  const { description, parameters }: DiagnosticTest = diagnosticTests[run.test];
  const given = Object.entries(parameters).map(([name, { label }]): [string, string] => [
    label,
    String(run.parameters[name]),
  ]);
  return (
    <Sheet>
      {description}
      <Facts
        of={{
          Operator: run.operator,
          Started: timeText(run.startTime),
          'Ran for': run.endTime !== null && durationText(run.endTime - run.startTime),
          ...Object.fromEntries(given),
        }}
      />
    </Sheet>
  );
}

/** All about one run, in the detail pane and, with more room, in its dialog. */
export function RunTabs({ run: { id, operationId }, roomy = false }: { run: RunRow; roomy?: boolean }): ReactNode {
  const query = useApi('diagnostics.get', { runId: id });
  return (
    <Tabs
      label={`Run ${id}`}
      tabs={{
        Results: <Results runId={id} roomy={roomy} />,
        Details: <Loaded query={query}>{(run) => <Details run={run} />}</Loaded>,
        Log: (
          <LogView
            label={`Log of Run ${id}`}
            method="logs.read"
            input={{ log: { kind: 'operation', id: operationId } }}
          />
        ),
      }}
    />
  );
}
