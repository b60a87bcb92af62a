import { app, dialog, type BrowserWindow } from 'electron';
import { firstDestination, relocated, type Destination } from '../core/host/client/console-destination.ts';
import type { DataFolder } from '../core/host/folder/data-folder.ts';
import { watchServices } from '../core/host/services/watch-services.ts';
import { messageOf } from '../core/model/refusal.ts';
import { connectCalls } from './connect-calls.ts';
import { openConnectWindow } from './connect-window.ts';
import { ConsoleWindow } from './console-window.ts';
import { windowAddress } from './destination.ts';
import { setMenuBar } from './menu-bar.ts';
import { bringForward } from './browser-window.ts';
import { savePlacement } from './placement.ts';

function alive(window: BrowserWindow | undefined): BrowserWindow | undefined {
  return window?.isDestroyed() ? undefined : window;
}

/** One console at a time, and the Connect window that leads to another. */
export class Windows {
  readonly #folder: DataFolder;
  #console: ConsoleWindow | undefined;
  #connect: BrowserWindow | undefined;
  #watching = false;

  constructor(folder: DataFolder) {
    this.#folder = folder;
  }

  async openFirst(): Promise<void> {
    const destination = firstDestination(this.#folder, process.env);
    if (destination === 'local') return this.#open(destination);
    let failure = '';
    try {
      if (destination) return await this.#open(destination);
    } catch (error) {
      failure = `${destination?.address} could not be opened. ${messageOf(error)}`;
    }
    await app.whenReady();
    this.#showConnect(failure);
  }

  bringForward(): void {
    const window = alive(this.#connect) ?? alive(this.#console?.window);
    if (window) bringForward(window);
  }

  #showConnect(failure: string = ''): void {
    if (alive(this.#connect)) return this.bringForward();
    const open = async (destination: Destination): Promise<void> => {
      await this.#open(destination);
      alive(this.#connect)?.close();
    };
    this.#connect = openConnectWindow(connectCalls(this.#folder, open, failure));
  }

  async #open(saved: Destination): Promise<void> {
    const destination = saved === 'local' ? saved : await relocated(saved);
    // The services start while Chromium does.
    const [address] = await Promise.all([windowAddress(this.#folder, destination), app.whenReady()]);
    const former = alive(this.#console?.window);
    const placementFile = this.#folder.file('window.json');
    if (former) savePlacement(former, placementFile);
    const connect = (): void => this.#showConnect();
    const opened: ConsoleWindow = new ConsoleWindow(destination, {
      placementFile,
      setMenus: (menus, choose) => setMenuBar(menus, choose, connect),
      // The window can reach only this address. If the head has moved, the Connect window finds it.
      reopen: () =>
        void windowAddress(this.#folder, destination)
          .then((next) => opened.load(next))
          .catch((error: unknown) =>
            destination === 'local' ? this.#showFailure(error) : this.#showConnect(messageOf(error)),
          ),
    });
    this.#console = opened;
    former?.destroy();
    setMenuBar([], () => {}, connect);
    if (destination === 'local' && !this.#watching) {
      this.#watching = true;
      void watchServices(this.#folder, (error) => this.#showFailure(error));
    }
    await opened.load(address);
  }

  #showFailure(error: unknown): void {
    const box = { type: 'error', message: 'The cluster could not be started.', detail: messageOf(error) } as const;
    const window = alive(this.#console?.window);
    void (window ? dialog.showMessageBox(window, box) : dialog.showMessageBox(box));
  }
}
