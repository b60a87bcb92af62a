import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf } from '../contract/api.ts';
import { Refusal } from '../model/refusal.ts';
import { askSupervisor } from './boot/supervisor-link.ts';
import type { DataFolder } from './data-folder.ts';
import { checkMayBecomeHead } from './desktop.ts';
import { readSettings, settingsWith, writeSettings, type FolderSettings } from './folder-settings.ts';
import { callManager, localApi, NotRunning } from './local-api.ts';
import { Deleted, readMembership } from './membership.ts';
import { readCard, removeCard, type ServiceName } from './service-card.ts';
import { withSetupLog } from './setup-log.ts';
import { spawnService } from './spawn-service.ts';

/** The service's process id, or null if it does not answer. */
export async function servicePid(folder: DataFolder, service: ServiceName): Promise<number | null> {
  try {
    await (service === 'head' ? localApi(folder)('cluster.environment', {}) : callManager(folder, 'status', {}));
    return readCard(folder, service)?.pid ?? null;
  } catch (error) {
    if (error instanceof Refusal && (error.code === 'unavailable' || error.code === 'unauthenticated')) return null;
    throw error;
  }
}

async function untilGone(folder: DataFolder, service: ServiceName): Promise<void> {
  while ((await servicePid(folder, service)) !== null) await sleep(20);
}

async function ensureRunning(folder: DataFolder, service: ServiceName): Promise<void> {
  // A conflict means that another start is under way, or that the last process is still on its way out.
  for (let tries = 1; (await servicePid(folder, service)) === null; tries++) {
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
  // If one fails, the other must not still be on its way up when the caller goes on to stop it.
  await Promise.allSettled(starts);
  await Promise.all(starts);
  await callManager(folder, 'connect', {});
  if (network) await localApi(folder)('network.listen', network);
}

async function startNode(folder: DataFolder): Promise<void> {
  const refuseIfDeleted = (): void => {
    const member = readMembership(folder);
    if (member?.credential === null) throw new Deleted(member.cluster);
  };
  refuseIfDeleted();
  // A manager that learns of the deletion exits.
  await ensureRunning(folder, 'manager')
    .then(() => callManager(folder, 'connect', {}))
    .finally(refuseIfDeleted);
}

/** Starts whatever of the folder's services is not running, and resolves when its node can take tasks. */
export async function startServices(folder: DataFolder, { network, ...options }: StartOptions = {}): Promise<void> {
  const remembered = readSettings(folder);
  const member = readMembership(folder);
  if (member && (network?.address || network?.site)) {
    throw new Refusal('invalid', `${folder.path} holds a node of ${member.cluster}, and only a head node listens.`);
  }
  if (!remembered) checkMayBecomeHead();
  const settings = settingsWith(folder, options);
  folder.create();
  if (JSON.stringify(settings) !== JSON.stringify(remembered)) writeSettings(folder, settings);
  if (member) return startNode(folder);
  if (remembered) return startHead(folder, network);
  return withSetupLog(folder, 'install', (note) => {
    note(`Starting a new cluster, with the head node ${settings.name}.`);
    return startHead(folder, network);
  });
}

function unlessNotRunning(error: unknown): void {
  if (!(error instanceof NotRunning)) throw error;
}

/** Refuses while tasks run, unless forced. */
export async function stopServices(folder: DataFolder, force: boolean): Promise<void> {
  if (!readSettings(folder)) return;
  // Runners outlive their node manager, and only a manager can say what they run, or end them.
  await ensureRunning(folder, 'manager');
  await localApi(folder)('cluster.stop', { force }).catch(unlessNotRunning);
  await callManager(folder, 'stop', { force }).catch((error: unknown) => {
    // The manager of a deleted node stops by itself.
    if (readMembership(folder)?.credential !== null) throw error;
  });
  await Promise.all([untilGone(folder, 'head'), untilGone(folder, 'manager')]);
}

function servicesOf(folder: DataFolder): ServiceName[] {
  return readMembership(folder) ? ['manager'] : ['head', 'manager'];
}

export async function allRunning(folder: DataFolder): Promise<boolean> {
  return !(await Promise.all(servicesOf(folder).map((service) => servicePid(folder, service)))).includes(null);
}

/** Ends the head and the node manager, and leaves the runners, with their tasks, for the next start to take up. */
export async function suspendServices(folder: DataFolder, services: ServiceName[] = servicesOf(folder)): Promise<void> {
  for (const service of services) {
    const pid = await servicePid(folder, service);
    if (pid !== null) process.kill(pid);
    while (pid !== null && (await servicePid(folder, service)) === pid) await sleep(20);
    if (readCard(folder, service)?.pid === pid) removeCard(folder, service);
  }
}

/** For a person, who is told of a failure and tries again: a head's folder is left with no more running than before. */
export async function startOrTakeBack(folder: DataFolder, options: StartOptions = {}): Promise<void> {
  const [head, manager] = await Promise.all([servicePid(folder, 'head'), servicePid(folder, 'manager')]);
  try {
    await startServices(folder, options);
  } catch (error) {
    if (readMembership(folder)) {
      if (!(error instanceof Refusal && (await allRunning(folder)))) throw error;
      throw new Refusal(error.code, `${error.message} The node manager keeps trying, until "drover stop".`);
    }
    if (head === null) await suspendServices(folder, ['head']);
    if (manager === null) {
      await callManager(folder, 'stop', { force: false }).then(
        () => untilGone(folder, 'manager'),
        // Tasks that have outlived the last manager run on.
        () => suspendServices(folder, ['manager']),
      );
    }
    throw error;
  }
}
