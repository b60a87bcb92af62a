import { use, useCallback, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Subject } from './actions.ts';
import { InDialog } from './dialogs.ts';

export interface Selection<Row> {
  subject: Subject<Row>;
  rows: Row[];
  /** The row, if just one is selected. */
  only: Row | undefined;
  select: (rows: Row[]) => void;
  /** Swaps the selected rows for their newest versions, and drops those no longer listed. */
  keepListed: (listed: Row[]) => void;
}

/** What is selected in the main window, for the Actions pane and the menu bar. */
export const useSelections = create<ReadonlyMap<Subject<unknown>, unknown[]>>(() => new Map());

function publish(subject: Subject<unknown>, rows: unknown[]): void {
  useSelections.setState((all) => new Map(all).set(subject, rows), true);
}

export function useSelection<Row>(subject: Subject<Row>): Selection<Row> {
  const [rows, select] = useState<Row[]>([]);
  const inDialog = use(InDialog);

  useEffect(() => {
    if (inDialog) return undefined;
    publish(subject, rows);
    return () => publish(subject, []);
  }, [subject, rows, inDialog]);

  const keepListed = useCallback(
    (listed: Row[]) =>
      select((old) => {
        const keys = new Set(old.map((row) => subject.key(row)));
        const fresh = listed.filter((row) => keys.has(subject.key(row)));
        return fresh.length === old.length && fresh.every((row, index) => row === old[index]) ? old : fresh;
      }),
    [subject],
  );

  return { subject, rows, only: rows.length === 1 ? rows[0] : undefined, select, keepListed };
}
