import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { RowDialog } from '../../ui/row-dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { RunTabs } from './run-tabs.tsx';
import { runSubject } from './subjects.ts';

export default function RunDialog({ runId }: { runId: number }): ReactNode {
  const query = useApi('diagnostics.get', { runId });
  const run = query.data;
  return (
    <RowDialog
      title={run ? `Run ${runId}: ${run.name}` : `Run ${runId}`}

      subject={runSubject}
      row={run}
      state={run?.state}
    >
      <Loaded query={query}>{(loaded) => <RunTabs run={loaded} roomy />}</Loaded>
    </RowDialog>
  );
}
