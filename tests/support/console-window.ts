import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { _electron, type ElectronApplication } from 'playwright-core';
import { onTestFinished, type TestContext } from 'vitest';
import { installed, installFolder } from '../../core/host/installation.ts';
import type { TestCluster } from './cluster.ts';
import { ConsolePage } from './console.ts';
import { needProgram, skipFor } from './programs.ts';

export function needElectron(context: TestContext): string {
  const folder = process.env['ELECTRON_OVERRIDE_DIST_PATH'] ?? installed('node_modules/electron/dist');
  const program = path.join(folder, process.platform === 'win32' ? 'electron.exe' : 'electron');
  return existsSync(program) ? program : skipFor(context, "Electron's binary is not installed");
}

/** The variables that lead to a screen: the user's, or one made for this test. */
export async function needScreen(context: TestContext): Promise<NodeJS.ProcessEnv> {
  const { DISPLAY, XAUTHORITY } = process.env;
  if (DISPLAY || process.platform !== 'linux') return { DISPLAY, XAUTHORITY };
  const server = spawn(
    needProgram(context, 'Xvfb'),
    ['-displayfd', '1', '-screen', '0', '1440x900x24', '-nolisten', 'tcp'],
    {
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  onTestFinished(() => void server.kill());
  const [number] = (await once(server.stdout, 'data')) as [Buffer];
  return { DISPLAY: `:${number.toString().trim()}` };
}

export class ConsoleWindow extends ConsolePage {
  readonly app: ElectronApplication;

  constructor(app: ElectronApplication, page: ConsolePage['page']) {
    super(page);
    this.app = app;
  }

  /** Clicks an item of the native menu bar. */
  async chooseFromMenu(menu: string, item: string): Promise<void> {
    await this.#menuItem(menu, item, true);
  }

  isChecked(menu: string, item: string): Promise<boolean> {
    return this.#menuItem(menu, item, false);
  }

  #menuItem(menu: string, item: string, click: boolean): Promise<boolean> {
    return this.app.evaluate(
      ({ Menu }, wanted) => {
        const submenu = Menu.getApplicationMenu()?.items.find(({ label }) => label === `&${wanted.menu}`)?.submenu;
        const found = submenu?.items.find(({ label }) => label === wanted.item);
        if (!found?.enabled) throw new Error(`${wanted.menu} > ${wanted.item} is missing or disabled.`);
        if (wanted.click) found.click();
        return found.checked;
      },
      { menu, item, click },
    );
  }
}

/** Starts the desktop app on the cluster's data folder, and ends it when the test does. */
export async function aConsoleWindow(context: TestContext, cluster: TestCluster): Promise<ConsoleWindow> {
  const app = await _electron.launch({
    executablePath: needElectron(context),
    args: [installFolder],
    env: { ...cluster.environment, ...(await needScreen(context)) } as Record<string, string>,
    timeout: 120_000,
  });
  onTestFinished(() => app.close());
  return new ConsoleWindow(app, await app.firstWindow({ timeout: 120_000 }));
}
