import { app, dialog, Menu, nativeTheme, Notification } from 'electron';
import { DataFolder } from '../core/host/data-folder.ts';
import { localApi } from '../core/host/local-api.ts';
import { startServices } from '../core/host/services.ts';
import { messageOf } from '../core/model/refusal.ts';
import { serve, tell } from './ipc.ts';
import { setMenuBar } from './menu-bar.ts';
import { createTray } from './tray.ts';
import { watchServices } from './watch-services.ts';
import { bringForward, createWindow } from './window.ts';

const folder = DataFolder.from(process.env);

async function consoleAddress(): Promise<string> {
  await startServices(folder);
  return localApi(folder)('session.consoleAddress', {});
}

async function run(): Promise<void> {
  // The services start while Chromium does.
  const [firstAddress] = await Promise.all([consoleAddress(), app.whenReady()]);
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
    reopen: () => void consoleAddress().then(load).catch(showFailure),
  });
  const tray = createTray(() => bringForward(window));
  app.on('second-instance', () => bringForward(window));
  app.on('will-quit', () => tray.destroy());
  void watchServices(folder, showFailure);
  await load(firstAddress).catch((error: unknown) => {
    if (!window.isDestroyed()) throw error;
  });
}

// One window for each data folder: the lock goes with this path.
folder.create();
app.setPath('userData', folder.file('window'));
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
