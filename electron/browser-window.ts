import { BrowserWindow, nativeTheme, type BrowserWindowConstructorOptions, type WebPreferences } from 'electron';
import { installed } from '../core/host/installation.ts';

/** A window that shows what the main process loads into it, and can go nowhere else. */
export function createWindow(look: BrowserWindowConstructorOptions, page: WebPreferences): BrowserWindow {
  const window = new BrowserWindow({
    ...look,
    title: 'Drover',
    icon: installed('dist/renderer/icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#ffffff',
    webPreferences: {
      ...page,
      preload: installed('dist/preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });

  const { webContents } = window;
  webContents.on('will-navigate', (event) => event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.session.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(permission === 'clipboard-sanitized-write'),
  );
  return window;
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}
