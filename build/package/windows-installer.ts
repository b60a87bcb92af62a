import { execFileSync, execSync } from 'node:child_process';
import { globSync } from 'node:fs';
import path from 'node:path';
import { installed } from '../../core/host/installation.ts';
import { packageFileName } from '../../core/model/server-package.ts';
import { layOut } from './layout.ts';
import type { PackageOptions } from './target.ts';

/** A shell command that signs, in place, the file that is added to it. */
const signVariable = 'DROVER_SIGN_COMMAND';

/** Makes an installer of the scratch folder, which `layOut.win32` has filled, and gives its file. */
export function compileInstaller({ scratch, version, arch, out, quick }: PackageOptions): string {
  const sign = process.env[signVariable];
  if (sign) {
    for (const program of globSync('{bin,dist,resources}/**/*.exe', { cwd: scratch }))
      execSync(`${sign} "${path.join(scratch, program)}"`, { stdio: ['ignore', 2, 2] });
  }

  const file = path.join(out, packageFileName({ version, platform: `win-${arch}`, format: 'exe' }));
  const defines = {
    VERSION: version,
    NUMERIC_VERSION: version.replace(/-.*/, ''),
    FILES: scratch,
    OUT_FILE: file,
    ...(quick && { QUICK: '1' }),
    ...(sign && { SIGN: sign }),
  };
  const words = Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
  execFileSync('makensis', ['-V2', '-WX', ...words, installed('build/installer/server.nsi')], {
    stdio: ['ignore', 2, 2],
  });
  return file;
}

export async function windowsInstaller(options: PackageOptions): Promise<string> {
  await layOut.win32(options.scratch, options);
  return compileInstaller(options);
}
