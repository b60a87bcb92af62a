import Block from '@mui/icons-material/Block';
import DoneAll from '@mui/icons-material/DoneAll';
import Replay from '@mui/icons-material/Replay';
import Terminal from '@mui/icons-material/Terminal';
import type { TaskRow } from '../../../core/contract/api/tasks.ts';
import { limits } from '../../../core/model/limits.ts';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import { forEachRow } from '../../app/attempt.ts';
import type { Feature } from '../../app/feature.ts';
import { titleOf } from '../../app/offers.ts';
import { confirm } from '../../ui/confirm.tsx';
import { openTask } from './open.ts';
import { addressOfTask, taskSubject } from './subject.ts';

const isActive = ({ state }: TaskRow): boolean => state === 'Queued' || state === 'Dispatching' || state === 'Running';

function stopper(
  verb: string,
  method: 'tasks.cancel' | 'tasks.finish',
  consequence: string,
): (rows: TaskRow[]) => void {
  return (rows) =>
    confirm({
      title: `${verb} ${titleOf(taskSubject, rows).toLowerCase()}?`,
      consequence: `A running task is stopped, and its work so far is lost. ${consequence}`,
      confirmLabel: `${verb} ${rows.length === 1 ? 'Task' : 'Tasks'}`,
      reasonLength: limits.stopMessageLength,
      run: ({ reason }) => forEachRow(rows, (task) => api(method, { ...addressOfTask(task), message: reason })),
    });
}

const section = 'control';

export const tasks: Feature = {
  actions: actionsOn(taskSubject, [
    {
      id: 'task.view',
      label: 'View Task',
      icon: Terminal,
      opens: true,
      single: true,
      run: ([task]) => openTask(addressOfTask(task)),
    },
    {
      id: 'task.requeue',
      forOthers: 'operateJobs',
      label: 'Requeue Task',
      icon: Replay,
      section,
      appliesTo: ({ state }) => state === 'Failed' || state === 'Canceled',
      run: (rows) => forEachRow(rows, (task) => api('tasks.requeue', addressOfTask(task))),
    },
    {
      id: 'task.cancel',
      forOthers: 'operateJobs',
      label: 'Cancel Task…',
      icon: Block,
      section,
      appliesTo: isActive,
      run: stopper('Cancel', 'tasks.cancel', 'The task can be requeued.'),
    },
    {
      id: 'task.finish',
      forOthers: 'operateJobs',
      label: 'Finish Task…',
      icon: DoneAll,
      section,
      appliesTo: isActive,
      run: stopper('Finish', 'tasks.finish', 'The task counts as Finished, and cannot be requeued.'),
    },
  ]),
};
