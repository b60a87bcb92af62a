import { app, Menu, nativeImage, Tray } from 'electron';
import { installed } from '../core/host/installation.ts';

export function createTray(open: () => void): Tray {
  const tray = new Tray(nativeImage.createFromPath(installed('dist/renderer/icon.png')).resize({ width: 32 }));
  tray.setToolTip('Drover');
  tray.setContextMenu(
    Menu.buildFromTemplate([
      { label: 'Open Console', click: open },
      { type: 'separator' },
      { label: 'Exit (Jobs Keep Running)', click: () => app.quit() },
    ]),
  );
  tray.on('click', open);
  return tray;
}
