import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { ActionButtons } from '../../ui/action-buttons.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { RunTabs } from './run-tabs.tsx';
import { runSubject } from './subjects.ts';

export default function RunDialog({ runId }: { runId: number }): ReactNode {
  const query = useApi('diagnostics.get', { runId });
  const run = query.data;
  return (
    <Dialog
      title={run ? `Run ${runId}: ${run.name}` : `Run ${runId}`}
      size="large"
      badge={run && <Status state={run.state} />}
      controls={run && <ActionButtons subject={runSubject} row={run} />}
    >
      <Loaded query={query}>{(loaded) => <RunTabs run={loaded} roomy />}</Loaded>
    </Dialog>
  );
}
