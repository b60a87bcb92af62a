import { contextBridge, ipcRenderer } from 'electron';
import { eventChannel, requestChannel, type DesktopBridge } from '../core/contract/desktop-bridge.ts';

const bridge: DesktopBridge = {
  request: (name, ...input) => ipcRenderer.send(requestChannel, name, ...input),
  on(name, listener) {
    const forward = (_event: unknown, payload: Parameters<typeof listener>[0]): void => listener(payload);
    ipcRenderer.on(eventChannel(name), forward);
    return () => void ipcRenderer.off(eventChannel(name), forward);
  },
};

contextBridge.exposeInMainWorld('drover', bridge);
