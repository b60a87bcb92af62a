/** electron-builder's hook: puts the services, the command line and their Node into the app's resources. */
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Arch, type AfterPackContext } from 'electron-builder';
import { installFolder, pinnedNode } from '../core/host/installation.ts';
import { copyRuntime } from '../core/host/runtime.ts';
import manifest from '../package.json' with { type: 'json' };
import { writeWindowsLaunchers } from './windows/launchers.ts';

function writeLinuxLaunchers(runtime: string): void {
  const node = path.relative(runtime, pinnedNode(runtime));
  mkdirSync(path.join(runtime, 'bin'));
  for (const [name, script] of Object.entries(manifest.bin)) {
    const lines = [
      '#!/bin/sh',
      'self=$(readlink -f "$0")',
      'home=${self%/bin/*}',
      `exec "$home/${node}" "$home/${script}" "$@"`,
    ];
    writeFileSync(path.join(runtime, 'bin', name), `${lines.join('\n')}\n`, { mode: 0o755 });
  }
}

export default async function afterPack({ appOutDir, electronPlatformName, arch }: AfterPackContext): Promise<void> {
  const target = `${electronPlatformName}-${Arch[arch]}`;
  if (target !== `${process.platform}-${process.arch}`)
    throw new Error(`Package for ${target} on such a machine: npm installs only this one's Node and native modules.`);
  const runtime = path.join(appOutDir, 'resources', 'drover');
  await copyRuntime(installFolder, runtime);
  if (electronPlatformName === 'linux') writeLinuxLaunchers(runtime);
  else writeWindowsLaunchers(runtime);
}
