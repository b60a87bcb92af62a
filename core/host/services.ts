import { spawn } from 'node:child_process';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../model/limits.ts';
import { nodeNamePattern } from '../model/node.ts';
import { Refusal } from '../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';
import { readSettings, writeSettings, type FolderSettings } from './folder-settings.ts';
import { withoutInheritedFiles } from './inherited-files.ts';
import { installed, pinnedNode } from './installation.ts';
import { callManager, localApi, NotRunning } from './local-api.ts';
import type { StartReport } from './run-service.ts';
import { readCard, type ServiceName } from './service-card.ts';

const programs: Record<ServiceName, string> = { head: 'dist/head/head.js', manager: 'dist/node/manager.js' };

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
    spawn(pinnedNode(), [installed(programs[service]), folder.path], {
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

function checked(settings: FolderSettings): FolderSettings {
  if (!nodeNamePattern.test(settings.name)) {
    throw new Refusal(
      'invalid',
      `"${settings.name}" cannot name a node. Use up to 64 letters, digits, dots, dashes and underscores.`,
    );
  }
  if (settings.cores !== undefined && !(settings.cores >= 1 && settings.cores <= limits.coresPerNode)) {
    throw new Refusal('invalid', `A node has from 1 to ${limits.coresPerNode} cores, not ${settings.cores}.`);
  }
  if (settings.memoryMb !== undefined && settings.memoryMb < 1)
    throw new Refusal('invalid', 'A node needs at least 1 MB of memory.');
  return settings;
}

/** Starts whatever of the folder's services is not running, and resolves when its node can take tasks. */
export async function startServices(folder: DataFolder, options: Partial<FolderSettings> = {}): Promise<void> {
  const remembered = readSettings(folder);
  if (remembered && options.name !== undefined && options.name !== remembered.name) {
    throw new Refusal(
      'conflict',
      `The node in ${folder.path} is named ${remembered.name}, and its history goes by that name. Leave the name out, or use another DROVER_HOME.`,
    );
  }
  const settings = checked({ name: os.hostname().split('.')[0] ?? '', ...remembered, ...options });
  folder.create();
  if (JSON.stringify(settings) !== JSON.stringify(remembered)) writeSettings(folder, settings);
  await Promise.all([ensureRunning(folder, 'head'), ensureRunning(folder, 'manager')]);
  await callManager(folder, 'connect', {});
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
  await callManager(folder, 'stop', { force });
  while ((await servicePid(folder, 'head')) !== null || (await servicePid(folder, 'manager')) !== null) await sleep(20);
}
