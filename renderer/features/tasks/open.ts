import { lazy } from 'react';
import type { TaskAddress } from '../../../core/model/task-state.ts';
import { openDialog } from '../../app/dialogs.ts';

const TaskDialog = lazy(() => import('./task-dialog.tsx'));

export function openTask(address: TaskAddress): void {
  openDialog(TaskDialog, { address });
}
