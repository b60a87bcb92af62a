import type { GroupRow } from '../../../core/contract/api/groups.ts';
import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';

const GroupEditor = deferred(() => import('./group-editor.tsx'));

/** With no group, makes a new one. */
export function editGroup(group?: GroupRow): void {
  openDialog(GroupEditor, { group });
}
