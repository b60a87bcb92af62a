import { openDialog } from '../../app/dialogs.ts';
import { deferred } from '../../ui/deferred.tsx';

const RatesDialog = deferred(() => import('./rates-dialog.tsx'));

export function editRates(): void {
  openDialog(RatesDialog, {});
}
