import type { ReactNode } from 'react';
import { taskIdText, type TaskAddress } from '../../../core/model/task-state.ts';
import { useApi } from '../../api/queries.ts';
import { bytesText } from '../../ui/format.ts';
import { Sheet } from '../../ui/layout.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Code, Muted } from '../../ui/text.tsx';

export function TraceLogs({ address }: { address: TaskAddress }): ReactNode {
  return (
    <Loaded query={useApi('mpi.traces', address)}>
      {(traces) =>
        traces.length === 0 ? (
          <Empty text="No trace log yet. One is listed when an attempt that made MPI calls ends." />
        ) : (
          <Sheet>
            <Table
              rows={traces.map(({ task, subtask, node, bytes, path }) => ({
                Task: taskIdText({ jobId: address.jobId, task, subtask: subtask ?? undefined }),
                Node: node,
                Size: bytesText(bytes),
                Path: <Code sx={{ userSelect: 'all' }}>{path}</Code>,
              }))}
            />
            <Muted>
              Traces are binary files, at these paths on their nodes. <Code>otf2-print</Code> reads an OTF2 one.
            </Muted>
          </Sheet>
        )
      }
    </Loaded>
  );
}
