import { use, useEffect } from 'react';
import { create } from 'zustand';
import { InDialog } from './dialogs.ts';

/** How to open the column chooser of each list in the main window, the uppermost first. */
export const useColumnChoosers = create<(() => void)[]>(() => []);

export function useOfferedInViewMenu(open: () => void): void {
  const inDialog = use(InDialog);
  useEffect(() => {
    if (inDialog) return undefined;
    useColumnChoosers.setState((all) => [...all, open], true);
    return () => useColumnChoosers.setState((all) => all.filter((each) => each !== open), true);
  }, [open, inDialog]);
}
