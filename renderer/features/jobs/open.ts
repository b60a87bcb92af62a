import { openDialog } from '../../app/dialogs.ts';
import { showToast } from '../../app/toasts.ts';
import { deferred } from '../../ui/deferred.tsx';

const JobDialog = deferred(() => import('./job-dialog.tsx'));

export function openJob(jobId: number): void {
  openDialog(JobDialog, { jobId });
}

/** Says what was done to a job, with a way to it. */
export function announceJob(jobId: number, message: string): void {
  showToast({ message, action: { label: 'View Job', run: () => openJob(jobId) } });
}
