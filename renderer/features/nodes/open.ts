import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';

const NodeDialog = deferred(() => import('./node-dialog.tsx'));

export function openNode(name: string): void {
  openDialog(NodeDialog, { name });
}
