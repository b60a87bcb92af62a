import type { BrowserWindow } from 'electron';
import {
  eventChannel,
  requestChannel,
  type DesktopEvents,
  type DesktopRequests,
} from '../core/contract/desktop-bridge.ts';

/** Serves the window's own top frame, and only while that shows the console. */
export function serve(window: BrowserWindow, consoleOrigin: () => string, handlers: DesktopRequests): void {
  const { webContents } = window;
  webContents.ipc.on(requestChannel, ({ senderFrame }, name: keyof DesktopRequests, input: unknown) => {
    const trusted = senderFrame === webContents.mainFrame && senderFrame.origin === consoleOrigin();
    if (trusted && Object.hasOwn(handlers, name)) handlers[name](input as never);
  });
}

export function tell<Name extends keyof DesktopEvents>(
  window: BrowserWindow,
  name: Name,
  payload: DesktopEvents[Name],
): void {
  if (!window.isDestroyed()) window.webContents.send(eventChannel(name), payload);
}
