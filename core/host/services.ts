import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf } from '../contract/api.ts';
import { Refusal } from '../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';
import { readSettings, settingsWith, writeSettings, type FolderSettings } from './folder-settings.ts';
import { withoutInheritedFiles } from './inherited-files.ts';
import { installed, pinnedNode } from './installation.ts';
import { callManager, localApi, NotRunning } from './local-api.ts';
import { Deleted, readMembership } from './membership.ts';
import type { StartReport } from './run-service.ts';
import { readCard, type ServiceName } from './service-card.ts';
import { withSetupLog } from './setup-log.ts';

const programs: Record<ServiceName, string> = { head: 'dist/head/head.js', manager: 'dist/node/manager.js' };

/** Left to itself, V8 sizes its heap by the machine, and on a large one lets garbage grow to several times what is live. */
const heapFlags: Record<ServiceName, string[]> = {
  head: ['--max-semi-space-size=16', '--heap-growing-percent=25'],
  manager: ['--max-semi-space-size=2'],
};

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

function launch(folder: DataFolder, service: ServiceName): Promise<StartReport> {
  const child = withoutInheritedFiles((covers) =>
    spawn(pinnedNode(), [...heapFlags[service], installed(programs[service]), folder.path], {
      cwd: folder.path,
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc', ...covers],
    }),
  );
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    child.once('message', (report: StartReport) => {
      resolve(report);
      if (child.connected) child.disconnect();
      child.unref();
    });
    child.once('close', (code, signal) => {
      resolve({
        ready: false,
        code: 'internal',
        message: `The ${service} ended as it started (${signal ?? `exit code ${code}`}). See ${folder.logs}.`,
      });
    });
  });
}

async function ensureRunning(folder: DataFolder, service: ServiceName): Promise<void> {
  // A conflict means that another start is under way, or that the last process is still on its way out.
  for (let tries = 1; (await servicePid(folder, service)) === null; tries++) {
    const report = await launch(folder, service);
    if (report.ready) return;
    if (report.code !== 'conflict' || tries === 20) throw new Refusal(report.code, report.message);
  }
}

export interface StartOptions extends Partial<FolderSettings> {
  /** Even an empty change reads the site's certificate again, and fails if the port cannot be opened. */
  network?: InputOf<'network.listen'>;
}

async function startHead(folder: DataFolder, network: StartOptions['network']): Promise<void> {
  await Promise.all([ensureRunning(folder, 'head'), ensureRunning(folder, 'manager')]);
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
  while ((await servicePid(folder, 'head')) !== null || (await servicePid(folder, 'manager')) !== null) await sleep(20);
}
