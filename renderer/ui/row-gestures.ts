import { useRef, type MouseEvent } from 'react';
import { useConsole } from '../app/console-context.ts';
import { rowOffers } from '../app/offers.ts';
import type { Selection } from '../app/selection.ts';
import { openContextMenu } from './offer-menu.tsx';

export interface RowGestures<Row> {
  isSelected: (row: Row) => boolean;
  /** Selects the row alone; with Ctrl as well as the others; with Shift, all up to it. */
  pick: (row: Row, keys: { ctrlKey: boolean; shiftKey: boolean }) => void;
  open: (row: Row) => void;
  showMenu: (row: Row, event: MouseEvent) => void;
}

/** What clicks mean in any list of things that can be selected. */
export function useRowGestures<Row>(listed: Row[], { subject, rows, select }: Selection<Row>): RowGestures<Row> {
  const state = useConsole();
  const anchor = useRef<string | number>(undefined);
  const selected = new Set(rows.map((row) => subject.key(row)));
  const isSelected = (row: Row): boolean => selected.has(subject.key(row));
  const indexOf = (key: unknown): number => listed.findIndex((row) => subject.key(row) === key);

  return {
    isSelected,
    pick(row, { ctrlKey, shiftKey }) {
      const [from, to] = [indexOf(anchor.current), indexOf(subject.key(row))];
      if (shiftKey && from >= 0) return select(listed.slice(Math.min(from, to), Math.max(from, to) + 1));
      anchor.current = subject.key(row);
      return select(ctrlKey ? listed.filter((other, index) => isSelected(other) !== (index === to)) : [row]);
    },
    open: (row) =>
      rowOffers(state, subject, [row])
        .find((offer) => offer.opens && offer.enabled)
        ?.choose(),
    showMenu(row, event) {
      if (!isSelected(row)) select([row]);
      openContextMenu(event, rowOffers(state, subject, isSelected(row) ? rows : [row]));
    },
  };
}
