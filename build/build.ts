/** Builds dist/. Give the names of some parts to build only those. */
import { chmodSync, rmSync } from 'node:fs';
import { build as bundle, type BuildOptions } from 'rolldown';
import manifest from '../package.json' with { type: 'json' };
import { notices } from './notices.ts';
import { requiredHttp } from './required-http.ts';
import { writeTaskLaunchers } from './windows/task-launchers.ts';

/** The oldest Node that runs each kind of program. Newer syntax is rewritten for it. */
const oldestNode = {
  // The services ship with Node 24, which Wine cannot start, so the Windows tests run them on 22.
  services: 'node22',
  // The commands of the npm package run on the user's own Node.
  commands: manifest.engines.node.replace('>=', 'node'),
  // The window is also tested on Electron 25.
  window: 'node18.15',
};

const bundles = {
  head: { format: 'esm', target: oldestNode.services },
  node: { format: 'esm', target: oldestNode.services },
  supervisor: { format: 'esm', target: oldestNode.services },
  // CommonJS starts sooner than a module does.
  cli: { format: 'cjs', target: oldestNode.commands },
  electron: { format: 'cjs', target: oldestNode.window },
  preload: { format: 'cjs', target: oldestNode.window },
} as const;

async function program(folder: keyof typeof bundles, input: BuildOptions['input']): Promise<void> {
  const { format, target } = bundles[folder];
  const fileName = format === 'esm' ? '[name].js' : '[name].cjs';
  rmSync(`dist/${folder}`, { recursive: true, force: true });
  await bundle({
    input,
    platform: 'node',
    transform: { target },
    plugins: [notices(), requiredHttp()],
    external: ['better-sqlite3', 'koffi', 'electron', 'bufferutil', 'utf-8-validate'],
    // Rolldown only warns of a package that it cannot find, and the program would then fail when it runs.
    onLog: (level, log, report) => report(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
    output: { dir: `dist/${folder}`, format, entryFileNames: fileName, chunkFileNames: fileName },
  });
}

const parts: Record<string, () => Promise<unknown>> = {
  head: () =>
    program('head', {
      head: 'core/head/main.ts',
      archiver: 'core/head/features/backup/archiver.ts',
      csv: 'core/head/servers/csv/view-process.ts',
      parser: 'core/head/kernel/parsing/parse-thread.ts',
      reader: 'core/head/kernel/store/reader-thread.ts',
      sql: 'core/head/features/reports/sql-process.ts',
    }),
  node: () =>
    program('node', {
      manager: 'core/node/manager/main.ts',
      allocation: 'core/node/allocation/main.ts',
      runner: 'core/node/runner/main.ts',
      interrupt: 'core/node/runner/windows/interrupt.ts',
      mpiexec: 'core/node/windows/mpiexec.ts',
      launcher: 'core/node/mpi/launcher.ts',
      upgrade: 'core/node/upgrade/main.ts',
      probe: 'core/node/probes/main.ts',
    }).then(writeTaskLaunchers),
  supervisor: () => program('supervisor', { supervisor: 'core/host/boot/supervisor.ts' }),
  async cli() {
    await program('cli', {
      ...Object.fromEntries(Object.keys(manifest.bin).map((name) => [name, `core/cli/bin/${name}.ts`])),
      hosted: 'core/cli/hosted.ts',
      pack: 'core/cli/local/linux/pack.ts',
    });
    for (const file of Object.values(manifest.bin)) chmodSync(file, 0o755);
  },
  // A sandboxed preload can load no other file, so it shares no chunk with the main process.
  async electron() {
    await program('electron', { main: 'electron/main.ts' });
    await program('preload', { preload: 'electron/preload.ts' });
  },
  async renderer() {
    const vite = await import('vite');
    await vite.build({ configFile: 'renderer/vite.config.ts', plugins: [notices()] });
  },
};

const wanted = process.argv.slice(2);
await Promise.all(
  Object.entries(parts)
    .filter(([name]) => wanted.length === 0 || wanted.includes(name))
    .map(([, make]) => make()),
);
