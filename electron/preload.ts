import { contextBridge, ipcRenderer } from 'electron';
import { connectArgument, connectChannel, type ConnectBridge } from '../core/contract/connect-bridge.ts';
import { eventChannel, requestChannel, type DesktopBridge } from '../core/contract/desktop-bridge.ts';

const bridge: DesktopBridge = {
  request: (name, ...input) => ipcRenderer.send(requestChannel, name, ...input),
  on(name, listener) {
    const forward = (_event: unknown, payload: Parameters<typeof listener>[0]): void => listener(payload);
    ipcRenderer.on(eventChannel(name), forward);
    return () => void ipcRenderer.off(eventChannel(name), forward);
  },
};

const connect: ConnectBridge = (name, input) => ipcRenderer.invoke(connectChannel, name, input);

if (process.argv.includes(connectArgument)) contextBridge.exposeInMainWorld('droverConnect', connect);
else contextBridge.exposeInMainWorld('drover', bridge);
