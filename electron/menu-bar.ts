import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuEntry, MenuModel } from '../core/contract/desktop-bridge.ts';

const separator = { type: 'separator' } as const;

/** What only a window can do, at the end of the console's own menus. */
const windowItems: Record<string, MenuItemConstructorOptions[]> = {
  View: [separator, { role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }, { role: 'togglefullscreen' }],
};

/** A lone ampersand would be taken for the mark of an access key. */
function plainLabel(label: string): string {
  return label.replaceAll('&', '&&');
}

function itemOf(entry: MenuEntry, choose: (id: string) => void): MenuItemConstructorOptions {
  if (entry.kind === 'separator') return separator;
  const { id, label, enabled, checked, shortcut } = entry;
  return {
    id,
    label: plainLabel(label),
    enabled,
    ...(checked !== undefined && { type: 'checkbox', checked }),
    accelerator: shortcut,
    // The console reads its own keys, as it does in a browser.
    registerAccelerator: false,
    click: () => choose(id),
  };
}

/** File, with Connect and Exit, is there whatever the page asks for, and only the user can choose them. */
export function setMenuBar(menus: MenuModel[], choose: (id: string) => void, connect: () => void): void {
  const own = new Map(Object.entries(windowItems)).set('File', [
    separator,
    { label: 'Connect…', click: connect },
    { role: 'quit', label: 'Exit' },
  ]);
  const all = menus.some(({ label }) => label === 'File') ? menus : [{ label: 'File', entries: [] }, ...menus];
  const template = all.map(({ label, entries }) => ({
    label: `&${label}`,
    submenu: [...entries.map((entry) => itemOf(entry, choose)), ...(own.get(label) ?? [])],
  }));
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
