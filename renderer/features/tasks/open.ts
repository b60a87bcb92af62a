import type { TaskAddress } from '../../../core/model/task-state.ts';
import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';

const TaskDialog = deferred(() => import('./task-dialog.tsx'));

export function openTask(address: TaskAddress): void {
  openDialog(TaskDialog, { address });
}
