/** A menu as plain data. Choosing an item sends its id back. */
export type MenuEntry =
  | { kind: 'separator' }
  | { kind: 'item'; id: string; label: string; enabled: boolean; checked?: boolean; shortcut?: string };

export interface MenuModel {
  label: string;
  entries: MenuEntry[];
}

export type Appearance = 'system' | 'light' | 'dark';

/** All that the console can ask of its window. */
export interface DesktopRequests {
  setMenuBar(menus: MenuModel[]): void;
  /** Menus, dialogs and the title bar follow it. */
  setAppearance(appearance: Appearance): void;
  /** A click on it brings the window forward, and is reported with its tag. */
  notify(notice: { title: string; body: string; tag: string }): void;
  /** Loads the same head's console afresh with a new session. If that is this machine's, it is started too. */
  reopen(): void;
}

/** All that the window can tell its console. */
export interface DesktopEvents {
  menuChosen: string;
  noticeClicked: string;
}

/** `window.drover` in the desktop app. A browser has none. */
export interface DesktopBridge {
  request<Name extends keyof DesktopRequests>(name: Name, ...input: Parameters<DesktopRequests[Name]>): void;
  /** Returns the function that ends the subscription. */
  on<Name extends keyof DesktopEvents>(name: Name, listener: (payload: DesktopEvents[Name]) => void): () => void;
}

export const requestChannel = 'drover:request';

export function eventChannel(name: keyof DesktopEvents): string {
  return `drover:${name}`;
}
