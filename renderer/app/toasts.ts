import { create } from 'zustand';
import { messageOf } from '../../core/model/refusal.ts';

export interface Toast {
  message: string;
  /** A failure stays until it is dismissed. */
  failure?: boolean;
  action?: { label: string; run: () => void };
}

export const useToast = create<{ toast: Toast | null }>(() => ({ toast: null }));

export function showToast(toast: Toast | null): void {
  useToast.setState({ toast });
}

/** Does something for the user, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    showToast({ message: messageOf(error), failure: true });
  }
}

/** One refusal does not spare the other rows. The first is thrown once all have been tried. */
export async function forEachRow<Row>(rows: Row[], work: (row: Row) => Promise<unknown>): Promise<void> {
  const failures = (await Promise.allSettled(rows.map(work))).filter((outcome) => outcome.status === 'rejected');
  const [first] = failures;
  if (!first) return;
  if (rows.length === 1) throw first.reason;
  throw new Error(`${failures.length} of ${rows.length} were refused. ${messageOf(first.reason)}`);
}
