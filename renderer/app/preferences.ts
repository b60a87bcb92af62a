import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Appearance } from '../../core/contract/desktop-bridge.ts';
import { Refusal } from '../../core/model/refusal.ts';
import { api } from '../api/call.ts';
import { pause, retryMs } from '../api/waiting.ts';

/**
 * The browser stores the appearance, which is needed before the head has answered and where there is no head to ask. It
 * stores nothing else, since the next user to sign in would get it.
 */
const useStored = create<Record<string, unknown>>()(
  persist(() => ({}), {
    name: 'drover.preferences',
    partialize: ({ appearance }: Record<string, unknown>) => ({ appearance }),
  }),
);

let unsaved: Record<string, unknown> = {};
let saving: Promise<unknown> = Promise.resolve();

/** The head keeps them, since a browser's storage goes by origin, and each console address has its own. */
export async function loadPreferences(): Promise<void> {
  useStored.setState(await api('preferences.get', {}).catch(() => ({})));
}

/** What the head was not there to take is sent again, unless it has changed since. */
async function sendUnsaved(): Promise<void> {
  const changed = unsaved;
  unsaved = {};
  try {
    await api('preferences.set', changed);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'unavailable')) return;
    await pause(retryMs);
    for (const [key, value] of Object.entries(changed)) if (!(key in unsaved)) save(key, value);
  }
}

/** One call at a time, with all that has changed since the last. */
function save(key: string, value: unknown): void {
  const isQueued = Object.keys(unsaved).length > 0;
  unsaved[key] = value;
  if (!isQueued) saving = saving.then(sendUnsaved);
}

export interface Preference<Value> {
  key: string;
  initial: Value;
}

export function preferenceOf<Value>({ key, initial }: Preference<Value>): Value {
  return (useStored.getState()[key] as Value | undefined) ?? initial;
}

export function setPreference<Value>({ key }: Preference<Value>, value: Value): void {
  useStored.setState({ [key]: value });
  save(key, value);
}

/** Like `useState`, but shared by all who use the key, and remembered for the user. */
export function usePreference<Value>(preference: Preference<Value>): [Value, (value: Value) => void] {
  const stored = useStored((all) => all[preference.key] as Value | undefined);
  return [stored ?? preference.initial, (value) => setPreference(preference, value)];
}

export const useAllPreferences: () => unknown = useStored;

export const appearance: Preference<Appearance> = { key: 'appearance', initial: 'system' };
export const showActionsPane: Preference<boolean> = { key: 'showActionsPane', initial: true };
export const showDetailPane: Preference<boolean> = { key: 'showDetailPane', initial: true };
