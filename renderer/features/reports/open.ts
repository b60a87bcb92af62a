import { lazy } from 'react';
import { openDialog } from '../../app/dialogs.ts';

const RatesDialog = lazy(() => import('./rates-dialog.tsx'));

export function editRates(): void {
  openDialog(RatesDialog, {});
}
