/**
 * Starts and stops a data folder's services, the head and the node manager. The other files of this folder have what
 * each service needs to run: its lock, pid file and local socket.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf } from '../../contract/api.ts';
import { Refusal } from '../../model/refusal.ts';
import { askSupervisor } from '../boot/supervisor-link.ts';
import { callManager, localApi, NotRunning } from '../client/local-api.ts';
import { readConsolePort } from '../folder/console-port.ts';
import type { DataFolder } from '../folder/data-folder.ts';
import { checkMayUse, isDataFolder } from '../folder/folder-guard.ts';
import { readSettings, settingsWith, writeSettings, type FolderSettings } from '../folder/folder-settings.ts';
import { rejectionOf, readMembership, writeMembership } from '../folder/membership.ts';
import { checkMayBecomeHead } from '../install/desktop.ts';
import { withSetupLog } from '../logs/setup-log.ts';
import { otherVersions } from './other-versions.ts';
import { readPidFile, removePidFile, type ServiceName } from './pid-file.ts';
import { checkRunning, serviceState, type ServiceState } from './service-state.ts';
import { spawnService } from './spawn-service.ts';

/** Longer than the head waits for its own node's tasks to end. */
const forcedStopWithinMs = 20_000;

/** The service's process id, or null if it is not running. */
export async function servicePid(folder: DataFolder, service: ServiceName): Promise<number | null> {
  return (await serviceState(folder, service))?.pid ?? null;
}

/** Waits for a service that was told to stop, and kills it if it is frozen. Killing a service loses no data. */
async function waitForExit(folder: DataFolder, service: ServiceName, pid: number | undefined): Promise<void> {
  for (let state; (state = await serviceState(folder, service)) && state.pid === pid; await sleep(20))
    if (!state.answers) process.kill(pid, 'SIGKILL');
  if (readPidFile(folder, service)?.pid === pid) removePidFile(folder, service);
}

async function endService(folder: DataFolder, service: ServiceName, { pid, answers }: ServiceState): Promise<void> {
  process.kill(pid, answers ? 'SIGTERM' : 'SIGKILL');
  await waitForExit(folder, service, pid);
}

async function killIfFrozen(folder: DataFolder, service: ServiceName): Promise<void> {
  const state = await serviceState(folder, service);
  if (state?.answers === false) await endService(folder, service, state);
}

async function ensureRunning(folder: DataFolder, service: ServiceName): Promise<void> {
  // A conflict means that another start is in progress, or that the previous process is still exiting.
  for (let tries = 1; !(await checkRunning(folder, service)); tries++) {
    const report = (await askSupervisor(folder, service)) ?? (await spawnService(folder, service));
    if (report.ready) return;
    if (report.code !== 'conflict' || tries === 20) throw new Refusal(report.code, report.message);
  }
}

export interface StartOptions extends Partial<FolderSettings> {
  /** Even an empty change reads the site's certificate again, and fails if the port cannot be opened. */
  network?: InputOf<'network.listen'>;
}

async function startHead(folder: DataFolder, network: StartOptions['network']): Promise<void> {
  const starts = [ensureRunning(folder, 'head'), ensureRunning(folder, 'manager')];
  // Wait for both, so that after a failure the caller does not try to stop one that is still starting.
  await Promise.allSettled(starts);
  await Promise.all(starts);
  await callManager(folder, 'connect', {});
  if (network) await localApi(folder)('network.listen', network);
}

async function startNode(folder: DataFolder): Promise<void> {
  const throwIfRejected = (): void => {
    const rejection = rejectionOf(folder);
    if (rejection) throw rejection;
  };
  throwIfRejected();
  // A manager that learns of its rejection exits.
  await ensureRunning(folder, 'manager')
    .then(() => callManager(folder, 'connect', {}))
    .finally(throwIfRejected);
}

/** Starts whatever of the folder's services is not running, and resolves when its node can take tasks. */
export async function startServices(folder: DataFolder, { network, ...options }: StartOptions = {}): Promise<void> {
  checkMayUse(folder.path);
  const remembered = readSettings(folder);
  const member = readMembership(folder);
  if (member && (network?.address || network?.site || options.consolePort)) {
    throw new Refusal('invalid', `${folder.path} holds a node of ${member.cluster}, and only a head node listens.`);
  }
  if (!remembered) checkMayBecomeHead();
  const settings = settingsWith(folder, options);
  folder.create();
  if (JSON.stringify(settings) !== JSON.stringify(remembered)) writeSettings(folder, settings);
  if (member) return startNode(folder);
  const isOnWrongPort = (): boolean => ![undefined, readConsolePort(folder)].includes(options.consolePort);
  // The head opens the console's port only as it starts.
  if (isOnWrongPort()) await suspendServices(folder, ['head']);
  if (remembered) await startHead(folder, network);
  else
    await withSetupLog(folder, 'install', (note) => {
      note(`Starting a new cluster, with the head node ${settings.name}.`);
      return startHead(folder, network);
    });
  if (!isOnWrongPort()) return;
  writeSettings(folder, { ...settings, consolePort: remembered?.consolePort });
  throw new Refusal('conflict', `Port ${options.consolePort} is in use or needs root. Give the console another.`);
}

/** Resolves to the pid of the exiting head, if it was running. */
async function tellHeadToStop(folder: DataFolder, force: boolean): Promise<number | undefined> {
  const pid = readPidFile(folder, 'head')?.pid;
  const timeout = force ? AbortSignal.timeout(forcedStopWithinMs) : undefined;
  try {
    await localApi(folder)('cluster.stop', { force }, timeout);
  } catch (error) {
    if (error instanceof NotRunning) return undefined;
    if (!timeout?.aborted || pid === undefined) throw error;
    process.kill(pid, 'SIGKILL');
  }
  return pid;
}

async function stopManager(folder: DataFolder, force: boolean): Promise<void> {
  const pid = readPidFile(folder, 'manager')?.pid;
  await callManager(folder, 'stop', { force }).catch((error: unknown) => {
    // The manager of a node that is deleted, or is a copy, stops by itself.
    if (!rejectionOf(folder)) throw error;
  });
  await waitForExit(folder, 'manager', pid);
}

/** Refuses while tasks run or a service does not answer, unless forced. */
export async function stopServices(folder: DataFolder, force: boolean): Promise<void> {
  if (!isDataFolder(folder.path) || !readSettings(folder)) return;
  await Promise.all(servicesOf(folder).map((service) => (force ? killIfFrozen : checkRunning)(folder, service)));
  // Runners outlive their node manager, and only a manager can say what they run, or end them.
  await ensureRunning(folder, 'manager');
  const head = await tellHeadToStop(folder, force);
  await Promise.all([waitForExit(folder, 'head', head), stopManager(folder, force)]);
}

function servicesOf(folder: DataFolder): ServiceName[] {
  return readMembership(folder) ? ['manager'] : ['head', 'manager'];
}

export async function allRunning(folder: DataFolder): Promise<boolean> {
  return !(await Promise.all(servicesOf(folder).map((service) => servicePid(folder, service)))).includes(null);
}

/** Stops the head and the node manager. Runners and their tasks keep running, and reconnect at the next start. */
export async function suspendServices(folder: DataFolder, services: ServiceName[] = servicesOf(folder)): Promise<void> {
  for (const service of services) {
    const state = await serviceState(folder, service);
    if (state) await endService(folder, service, state);
  }
}

/**
 * A start for interactive use. It replaces older services, unless the boot service would start them again. If it fails
 * in a head's folder, the services that it started are stopped again.
 */
export async function startOrRollBack(folder: DataFolder, options: StartOptions = {}): Promise<void> {
  checkMayUse(folder.path);
  const { older, newer, isBootService } = await otherVersions(folder);
  if (older && !newer && !isBootService) await suspendServices(folder);
  const [hadHead, hadManager] = await Promise.all([checkRunning(folder, 'head'), checkRunning(folder, 'manager')]);
  const member = readMembership(folder);
  // This node was refused as a copy, but the original may have been stopped since, so try again.
  if (member?.refusedAsCopy !== undefined) {
    if (hadManager) await stopManager(folder, true);
    writeMembership(folder, { ...member, refusedAsCopy: undefined });
  }
  try {
    await startServices(folder, options);
  } catch (error) {
    if (member) {
      if (rejectionOf(folder) || !(error instanceof Refusal && (await allRunning(folder)))) throw error;
      throw new Refusal(error.code, `${error.message} The node manager keeps trying, until "drover stop".`);
    }
    if (!hadHead) await suspendServices(folder, ['head']);
    // Tasks that survived the previous node manager are not stopped.
    if (!hadManager) await stopManager(folder, false).catch(() => suspendServices(folder, ['manager']));
    throw error;
  }
}
