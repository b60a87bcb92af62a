import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Appearance } from '../../core/contract/desktop-bridge.ts';

const useStored = create<Record<string, unknown>>()(persist(() => ({}), { name: 'drover.preferences' }));

export interface Preference<Value> {
  key: string;
  initial: Value;
}

export function preferenceOf<Value>({ key, initial }: Preference<Value>): Value {
  return (useStored.getState()[key] as Value | undefined) ?? initial;
}

export function setPreference<Value>({ key }: Preference<Value>, value: Value): void {
  useStored.setState({ [key]: value });
}

/** Like `useState`, but shared by all who use the key, and remembered by this browser or window. */
export function usePreference<Value>(preference: Preference<Value>): [Value, (value: Value) => void] {
  const stored = useStored((all) => all[preference.key] as Value | undefined);
  return [stored ?? preference.initial, (value) => setPreference(preference, value)];
}

export const useAllPreferences: () => unknown = useStored;

export const appearance: Preference<Appearance> = { key: 'appearance', initial: 'system' };
export const showActionsPane: Preference<boolean> = { key: 'showActionsPane', initial: true };
export const showDetailPane: Preference<boolean> = { key: 'showDetailPane', initial: true };
