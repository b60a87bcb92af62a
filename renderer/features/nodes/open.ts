import { lazy } from 'react';
import { openDialog } from '../../app/dialogs.ts';

const NodeDialog = lazy(() => import('./node-dialog.tsx'));

export function openNode(name: string): void {
  openDialog(NodeDialog, { name });
}
