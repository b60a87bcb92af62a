import { createContext, createElement, type ComponentType, type ReactElement } from 'react';
import { create } from 'zustand';

export interface OpenDialog {
  key: number;
  element: ReactElement;
  close: () => void;
}

export const useDialogs = create<OpenDialog[]>(() => []);

/** The dialog that a component is in, if any. */
export const InDialog = createContext<OpenDialog | null>(null);

let opened = 0;

/** Shows a component that renders a `Dialog`, above those already open. It may be `deferred`. */
export function openDialog<Props extends object>(component: ComponentType<Props>, props: Props): void {
  const key = ++opened;
  const close = (): void => useDialogs.setState((all) => all.filter((dialog) => dialog.key !== key), true);
  useDialogs.setState((all) => [...all, { key, element: createElement(component, props), close }], true);
}
