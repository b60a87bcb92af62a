import os from 'node:os';
import type { DataFolder } from '../../host/data-folder.ts';
import { openConsole } from '../../host/open-console.ts';
import { servicePid, startServices, stopServices } from '../../host/services.ts';
import type { Services } from '../context.ts';
import { installLaunchers } from './launchers.ts';

export function localServices(folder: DataFolder): Services {
  return {
    hostName: os.hostname(),
    start: (settings) => startServices(folder, settings),
    stop: (force) => stopServices(folder, force),
    status: async () => ({
      headPid: await servicePid(folder, 'head'),
      nodeManagerPid: await servicePid(folder, 'manager'),
      dataFolder: folder.path,
      reportingDatabase: folder.database,
      logFolder: folder.logs,
    }),
    openConsole: () => openConsole(folder),
    installLaunchers: (nodeCommands) => installLaunchers(folder, nodeCommands),
  };
}
