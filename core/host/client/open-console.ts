import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { messageOf, Refusal } from '../../model/refusal.ts';
import type { DataFolder, Environment } from '../folder/data-folder.ts';
import { desktopProgram, isDesktopApp } from '../install/desktop.ts';
import { installed, installFolder, pinnedNode } from '../installation.ts';
import { startOrRollBack } from '../services/start-stop.ts';
import { consoleAddress, firstDestination, localHead, relocated, type Destination } from './console-destination.ts';

export type ConsoleOutcome = { opened: true } | { opened: false; reason: string; address: string };

/** A missing library, a dead display or a refused sandbox ends Electron well within this time. */
const settleMs = 2500;
const downloadMs = 5 * 60_000;

/** Resolves to how the process failed, or to null if it ended well or still runs after `ms`. */
function failureWithin(child: ChildProcess, ms: number): Promise<string | null> {
  let timer: NodeJS.Timeout;
  return new Promise<string | null>((resolve) => {
    timer = setTimeout(resolve, ms, null);
    child.once('error', (error) => resolve(error.message));
    child.once('exit', (code, signal) => resolve(code === 0 ? null : (signal ?? `exit code ${code}`)));
  }).finally(() => clearTimeout(timer));
}

function electronPackage(): string {
  try {
    return path.dirname(createRequire(installed('package.json')).resolve('electron'));
  } catch {
    throw new Error('Electron is not installed');
  }
}

/** Finds Electron as its package does. Importing that package would download it in this process, and print progress. */
async function electronProgram(environment: Environment): Promise<string> {
  if (isDesktopApp()) return desktopProgram();
  const override = environment['ELECTRON_OVERRIDE_DIST_PATH'];
  if (override) return path.join(override, 'electron');
  const home = electronPackage();
  const downloaded = (): string | undefined => {
    const record = path.join(home, 'path.txt');
    const program = existsSync(record) && path.join(home, 'dist', readFileSync(record, 'utf8'));
    return program && existsSync(program) ? program : undefined;
  };
  if (!downloaded()) {
    const download = spawn(pinnedNode(), [path.join(home, 'install.js')], { env: environment, stdio: 'ignore' });
    await failureWithin(download, downloadMs);
    download.kill();
  }
  const program = downloaded();
  if (!program) throw new Error('Electron could not be downloaded');
  return program;
}

async function openWindow(folder: DataFolder, environment: Environment): Promise<void> {
  if (process.platform === 'linux' && !environment['DISPLAY'] && !environment['WAYLAND_DISPLAY']) {
    throw new Error('there is no display');
  }
  // Chromium refuses to run its sandbox as root.
  const switches = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const app = spawn(await electronProgram(environment), [installFolder, ...switches], {
    env: { ...environment, DROVER_HOME: folder.path, ELECTRON_RUN_AS_NODE: undefined },
    detached: true,
    stdio: 'ignore',
  });
  const failure = await failureWithin(app, settleMs);
  app.unref();
  if (failure) throw new Error(`Electron did not start (${failure})`);
}

/** Chooses the console's head, and starts the services if it is this machine's. */
async function readyDestination(folder: DataFolder, environment: Environment): Promise<Destination> {
  const destination = firstDestination(folder, environment);
  if (destination === 'local') await startOrRollBack(folder);
  if (destination) return destination === 'local' ? destination : relocated(destination);
  const scheduler = environment['CCP_SCHEDULER'];
  const otherwise = localHead(folder) ? ', or make a new cluster here with "drover start"' : '';
  throw new Refusal(
    'conflict',
    `${folder.path} holds no head node, and you are not logged in to ${scheduler || 'one'}. Run "drover login ${scheduler || 'HEAD:PORT'}"${otherwise}.`,
  );
}

/** An address for a browser, which works once. */
export async function browserAddress(folder: DataFolder, environment: Environment): Promise<string> {
  return consoleAddress(folder, await readyDestination(folder, environment));
}

/** Opens the console's window. Where that cannot be done, gives its address for a browser. */
export async function openConsole(folder: DataFolder, environment: Environment): Promise<ConsoleOutcome> {
  const destination = await readyDestination(folder, environment);
  try {
    await openWindow(folder, environment);
    return { opened: true };
  } catch (error) {
    return { opened: false, reason: messageOf(error), address: await consoleAddress(folder, destination) };
  }
}

export function outcomeLines(outcome: ConsoleOutcome): string[] {
  if (outcome.opened) return ['The console is open.'];
  return [
    `No window can open, because ${outcome.reason}. Open this address in a browser; it works once:`,
    outcome.address,
  ];
}
