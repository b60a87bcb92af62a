import os from 'node:os';
import { joinCluster } from '../../host/client/join.ts';
import { callManager, localApi } from '../../host/client/local-api.ts';
import { browserAddress, openConsole } from '../../host/client/open-console.ts';
import { repoint } from '../../host/client/repoint.ts';
import { readConsolePort } from '../../host/folder/console-port.ts';
import type { DataFolder } from '../../host/folder/data-folder.ts';
import { readSettings } from '../../host/folder/folder-settings.ts';
import { readMembership } from '../../host/folder/membership.ts';
import { readLogSettings } from '../../host/logs/log-settings.ts';
import { archive } from '../../host/services/archiver.ts';
import { serviceState } from '../../host/services/service-state.ts';
import { stopServices } from '../../host/services/start-stop.ts';
import { restartServices, startThisVersion } from '../../host/services/take-over.ts';
import type { Services, ServiceStatus } from '../context.ts';

async function joinedStatus(folder: DataFolder, managerAnswers: boolean): Promise<ServiceStatus['joined']> {
  const member = readMembership(folder);
  if (!member) return null;
  const link = managerAnswers ? await callManager(folder, 'status', {}).catch(() => null) : null;
  const node = readSettings(folder)?.name ?? '';
  return {
    cluster: member.cluster,
    node,
    connected: link?.connected === true,
    mismatch: link?.mismatch,
    deleted: member.credential === null,
    refusedAsCopy: member.refusedAsCopy !== undefined,
  };
}

async function statusOf(folder: DataFolder): Promise<ServiceStatus> {
  const [head, manager] = await Promise.all([serviceState(folder, 'head'), serviceState(folder, 'manager')]);
  return {
    headPid: head?.pid ?? null,
    nodeManagerPid: manager?.pid ?? null,
    silentPids: [head, manager].flatMap((state) => (state?.answers === false ? [state.pid] : [])),
    joined: await joinedStatus(folder, manager?.answers === true),
    consolePort: head ? (readConsolePort(folder) ?? null) : null,
    dataFolder: folder.path,
    reportingDatabase: readMembership(folder) ? null : folder.database,
    logFolder: readLogSettings(folder).folder,
  };
}

export function localServices(folder: DataFolder): Services {
  return {
    hostName: os.hostname(),
    api: localApi(folder),
    start: (settings) => startThisVersion(folder, settings),
    restart: (mayDowngrade) => restartServices(folder, mayDowngrade),
    join: (invitation, settings) => joinCluster(folder, invitation, settings),
    repoint: (addresses, force) => repoint(folder, addresses, force),
    stop: (force) => stopServices(folder, force),
    status: () => statusOf(folder),
    archive: (order) => archive(folder, order),
    boot: async () => (await import('../../host/boot/boot-service.ts')).bootService(folder),
    openConsole: (environment) => openConsole(folder, environment),
    browserAddress: (environment) => browserAddress(folder, environment),
    installLaunchers: async () => (await import('./launchers.ts')).installLaunchers(folder),
  };
}
