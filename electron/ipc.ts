import type { BrowserWindow } from 'electron';
import { connectChannel, type ConnectCalls } from '../core/contract/connect-bridge.ts';
import {
  eventChannel,
  requestChannel,
  type DesktopEvents,
  type DesktopRequests,
} from '../core/contract/desktop-bridge.ts';
import { refusalReply, type Reply } from '../core/contract/transport.ts';
import { asRefusal, messageOf } from '../core/model/refusal.ts';

/** Serves the window's own top frame, and only while that shows the console. */
export function serve(window: BrowserWindow, consoleOrigin: () => string, handlers: DesktopRequests): void {
  const { webContents } = window;
  webContents.ipc.on(requestChannel, ({ senderFrame }, name: keyof DesktopRequests, input: unknown) => {
    const trusted = senderFrame === webContents.mainFrame && senderFrame.origin === consoleOrigin();
    if (!trusted || !Object.hasOwn(handlers, name)) return;
    try {
      handlers[name](input as never);
    } catch (error) {
      // A head of another version may send what this app cannot use.
      console.error(`The console's ${name} failed: ${messageOf(error)}`);
    }
  });
}

/** Only the Connect window is given this channel. */
export function serveConnectCalls({ webContents }: BrowserWindow, calls: ConnectCalls): void {
  webContents.ipc.handle(connectChannel, async (_event, name: keyof ConnectCalls, input: unknown): Promise<Reply> => {
    try {
      return { result: await calls[name](input as never) };
    } catch (error) {
      return refusalReply(asRefusal(error));
    }
  });
}

export function tell<Name extends keyof DesktopEvents>(
  window: BrowserWindow,
  name: Name,
  payload: DesktopEvents[Name],
): void {
  if (!window.isDestroyed()) window.webContents.send(eventChannel(name), payload);
}
