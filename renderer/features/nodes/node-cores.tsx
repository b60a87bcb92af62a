import type { ReactNode } from 'react';
import type { CoreRow } from '../../../core/contract/api/nodes.ts';
import { useApi } from '../../api/queries.ts';
import { Sheet } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Status } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { CodeLine, LinkButton } from '../../ui/text.tsx';
import { openJob } from '../jobs/open.ts';

const coreStateNames = {
  Offline: 'Offline',
  Idle: 'Idle',
  JobScheduled: 'Held by the job',
  TaskScheduled: 'Dispatching',
  TaskRunning: 'Running',
};

function rowOf({ core, state, jobId, task, subtask, commandLine }: CoreRow): Record<string, ReactNode> {
  return {
    Core: core,
    State: <Status state={coreStateNames[state]} />,
    'Job and Task': jobId !== null && (
      <LinkButton onClick={() => openJob(jobId)}>{[jobId, task, subtask].filter(Boolean).join('.')}</LinkButton>
    ),
    'Command Line': <CodeLine title={commandLine ?? ''}>{commandLine}</CodeLine>,
  };
}

export function Cores({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useApi('nodes.cores', { names: [name] })}>
      {(cores) => (
        <Sheet>
          <Table rows={cores.map(rowOf)} />
        </Sheet>
      )}
    </Loaded>
  );
}
