import os from 'node:os';
import { app, dialog, Menu, nativeTheme, Notification } from 'electron';
import { DataFolder } from '../core/host/data-folder.ts';
import { watchServices } from '../core/host/watch-services.ts';
import { messageOf } from '../core/model/refusal.ts';
import { consoleAddress } from './console-address.ts';
import { serve, tell } from './ipc.ts';
import { setMenuBar } from './menu-bar.ts';
import { createTray } from './tray.ts';
import { bringForward, createWindow } from './window.ts';

const folder = DataFolder.from(process.env);

async function run(): Promise<void> {
  // The services start while Chromium does.
  const [firstAddress] = await Promise.all([consoleAddress(folder), app.whenReady()]);
  const window = createWindow(folder.file('window.json'));
  let origin = '';
  // A notification that is garbage collected no longer reports its click.
  let notices: Notification[] = [];

  async function load(address: string): Promise<void> {
    // Loading an address that differs only after its # would not start the console again.
    if (origin) await window.loadURL('about:blank');
    origin = new URL(address).origin;
    await window.loadURL(address);
  }

  function showFailure(error: unknown): void {
    void dialog.showMessageBox(window, {
      type: 'error',
      message: 'The cluster could not be started.',
      detail: messageOf(error),
    });
  }

  serve(window, () => origin, {
    setMenuBar: (menus) => setMenuBar(menus, (id) => tell(window, 'menuChosen', id)),
    setAppearance: (appearance) => (nativeTheme.themeSource = appearance),
    notify({ title, body, tag }) {
      const notice = new Notification({ title, body });
      notice.on('click', () => {
        bringForward(window);
        tell(window, 'noticeClicked', tag);
      });
      notice.show();
      notices = [notice, ...notices.slice(0, 20)];
    },
    reopen: () => void consoleAddress(folder).then(load).catch(showFailure),
  });
  const tray = createTray(() => bringForward(window));
  app.on('second-instance', () => bringForward(window));
  app.on('will-quit', () => tray.destroy());
  void watchServices(folder, showFailure);
  await load(firstAddress).catch((error: unknown) => {
    if (!window.isDestroyed()) throw error;
  });
}

// One window for each data folder and account: the lock goes with this path.
folder.create();
app.setPath('userData', folder.file('window', os.userInfo().username));
Menu.setApplicationMenu(null);

if (app.requestSingleInstanceLock()) {
  run().catch((error: unknown) => {
    console.error(messageOf(error));
    dialog.showErrorBox('Drover could not start', messageOf(error));
    app.exit(1);
  });
} else {
  app.quit();
}
