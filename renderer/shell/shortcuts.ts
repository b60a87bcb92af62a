import { useEffect, useEffectEvent } from 'react';
import { useDialogs } from '../app/dialogs.ts';
import type { Offer } from '../app/offers.ts';

function shortcutOf({ ctrlKey, altKey, shiftKey, key }: KeyboardEvent): string {
  return [ctrlKey && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', key.replace('Arrow', '')]
    .filter(Boolean)
    .join('+')
    .toLowerCase();
}

export function useShortcuts(offers: Offer[]): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const offer = offers.find(({ shortcut }) => shortcut?.toLowerCase() === shortcutOf(event));
    if (!offer) return;
    // Also under a dialog, where a browser's own F5 would lose what was typed.
    event.preventDefault();
    if (offer.enabled && useDialogs.getState().length === 0) offer.choose();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener('keydown', (event) => onKeyDown(event), { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}
