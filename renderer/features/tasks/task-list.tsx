import { useState, type ReactNode } from 'react';
import type { TaskRow } from '../../../core/contract/api/tasks.ts';
import { formatValue } from '../../../core/formats/values.ts';
import { taskTypes } from '../../../core/model/task-properties.ts';
import { taskStates } from '../../../core/model/task-state.ts';
import { useSelection } from '../../app/selection.ts';
import { Check, Choice } from '../../ui/controls.tsx';
import type { Column } from '../../ui/grid/column.ts';
import { ListGrid } from '../../ui/grid/list-grid.tsx';
import { matching } from '../../ui/grid/list-source.ts';
import { Status } from '../../ui/status.tsx';
import { Code } from '../../ui/text.tsx';
import { idOfTask, taskSubject } from './subject.ts';

const columns: Column<TaskRow>[] = [
  { field: 'task', label: 'ID', type: 'id', width: 108, text: idOfTask },
  { field: 'subtask', label: 'Sub-task', type: 'id', width: 84, hidden: true },
  { field: 'name', label: 'Name', width: 100, grow: true },
  { field: 'state', label: 'State', type: taskStates, width: 108, cell: ({ state }) => <Status state={state} /> },
  {
    field: 'commandLine',
    label: 'Command',
    width: 160,
    grow: true,
    cell: ({ commandLine }) => <Code title={commandLine}>{commandLine}</Code>,
  },
  {
    field: 'minUnits',
    label: 'Requested',
    type: 'number',
    width: 92,
    text: (task) => formatValue({ type: 'bounds' }, { min: task.minUnits, max: task.maxUnits }),
  },
  { field: 'nodes', label: 'Nodes', width: 104 },
  { field: 'exitCode', label: 'Exit Code', type: 'id', width: 84 },
  { field: 'startTime', label: 'Start Time', type: 'time' },
  { field: 'endTime', label: 'End Time', type: 'time', hidden: true },
  { field: 'errorMessage', label: 'Error Message', width: 260, hidden: true },
  { field: 'type', label: 'Type', type: taskTypes, width: 130, hidden: true },
  { field: 'userMs', label: 'User Time (ms)', type: 'number', width: 120, hidden: true },
  { field: 'kernelMs', label: 'Kernel Time (ms)', type: 'number', width: 130, hidden: true },
  { field: 'peakMemoryKb', label: 'Peak Memory (KB)', type: 'number', width: 140, hidden: true },
];

export function TaskList({ jobId }: { jobId: number }): ReactNode {
  const [state, setState] = useState('');
  const [expand, setExpand] = useState(true);
  return (
    <ListGrid
      label="Tasks"
      method="tasks.list"
      input={{ jobId, expand, filters: matching({ state: state || undefined }) }}
      columns={columns}
      selection={useSelection(taskSubject)}
      searchIn="commandLine"
      controls={
        <>
          <Choice
            label="State"
            options={['', ...taskStates]}
            textOf={(name) => name || 'All states'}
            value={state}
            onChange={setState}
          />
          <Check label="Sub-tasks" value={expand} onChange={setExpand} />
        </>
      }
    />
  );
}
