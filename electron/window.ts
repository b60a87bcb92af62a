import {
  BrowserWindow,
  nativeTheme,
  screen,
  type BrowserWindowConstructorOptions,
  type Rectangle,
  type WebPreferences,
} from 'electron';
import { installed } from '../core/host/installation.ts';
import { readJsonFile, writeJsonFile } from '../core/host/json-file.ts';

interface Placement {
  bounds: Rectangle;
  maximized: boolean;
}

/** The screen that it was last on may be gone. */
function isOnScreen({ x, y, width, height }: Rectangle): boolean {
  return screen
    .getAllDisplays()
    .some(
      ({ workArea: area }) =>
        x < area.x + area.width && x + width > area.x && y < area.y + area.height && y + height > area.y,
    );
}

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

export function savePlacement(window: BrowserWindow, placementFile: string): void {
  writeJsonFile(placementFile, { bounds: window.getNormalBounds(), maximized: window.isMaximized() });
}

/** It opens where the last one was. */
export function createPlacedWindow(placementFile: string, page: WebPreferences): BrowserWindow {
  const placement = readJsonFile<Placement>(placementFile);
  const bounds = placement && isOnScreen(placement.bounds) ? placement.bounds : { width: 1360, height: 860 };
  const window = createWindow({ ...bounds, minWidth: 900, minHeight: 600 }, page);
  if (placement?.maximized) window.maximize();
  return window.on('close', () => savePlacement(window, placementFile));
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}
