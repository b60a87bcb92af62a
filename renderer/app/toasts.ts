import { create } from 'zustand';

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
