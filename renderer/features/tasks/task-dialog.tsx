import type { ReactNode } from 'react';
import { taskIdText, type TaskAddress } from '../../../core/model/task-state.ts';
import { useApi } from '../../api/queries.ts';
import { RowDialog } from '../../ui/row-dialog.tsx';
import { Loaded } from '../../ui/states.tsx';
import { taskSubject } from './subject.ts';
import { TaskTabs } from './task-tabs.tsx';

export default function TaskDialog({ address }: { address: TaskAddress }): ReactNode {
  const query = useApi('tasks.get', address);
  const task = query.data;
  // Its actions depend on whose job it is.
  const job = useApi('jobs.get', { jobId: address.jobId }).data;
  return (
    <RowDialog
      title={[`Task ${taskIdText(address)}`, task?.name].filter(Boolean).join(': ')}

      subject={taskSubject}
      row={job && task}
      state={task?.state}
    >
      <Loaded query={query}>{(loaded) => <TaskTabs task={loaded} />}</Loaded>
    </RowDialog>
  );
}
