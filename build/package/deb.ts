import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { installed } from '../../core/host/installation.ts';
import { debianTerms, packageFileName } from '../../core/model/server-package.ts';
import { layOut } from './layout.ts';
import type { PackageOptions } from './target.ts';

const name = 'drover-server';
const programFolder = `/opt/${name}`;

function template(file: string, values: Record<string, string | number>): string {
  const text = readFileSync(installed('build/linux', file), 'utf8');
  return text.replaceAll(/@(\w+)@/g, (_match, key: string) => String(values[key]));
}

/** The size in KiB, and the sums by which `dpkg --verify` finds a changed file. */
function inventory(root: string): { size: number; md5sums: string } {
  let size = 0;
  const lines: string[] = [];
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const file = path.join(entry.parentPath, entry.name);
    const bytes = readFileSync(file);
    size += Math.ceil(bytes.length / 1024);
    lines.push(`${createHash('md5').update(bytes).digest('hex')}  ${path.relative(root, file)}\n`);
  }
  return { size, md5sums: lines.join('') };
}

export async function deb(options: PackageOptions): Promise<string> {
  const root = path.join(options.scratch, name);
  await layOut.linux(path.join(root, programFolder), options);
  const documents = path.join(root, 'usr/share/doc', name);
  mkdirSync(documents, { recursive: true });
  writeFileSync(path.join(documents, 'copyright'), template('copyright', { program: programFolder }));
  writeFileSync(path.join(documents, 'changelog.gz'), gzipSync(readFileSync(installed('CHANGELOG.md')), { level: 9 }));
  const { size, md5sums } = inventory(root);
  symlinkSync(`${programFolder}/docs`, path.join(documents, 'manual'));

  const server = { version: options.version, platform: `linux-${options.arch}`, format: 'deb' } as const;
  const values = { program: programFolder, ...debianTerms(server), size };
  const control = path.join(root, 'DEBIAN');
  mkdirSync(control);
  writeFileSync(path.join(control, 'control'), template('control', values));
  writeFileSync(path.join(control, 'md5sums'), md5sums);
  for (const script of ['postinst', 'prerm', 'postrm'])
    writeFileSync(path.join(control, script), template(script, values), { mode: 0o755 });

  const file = path.join(options.out, packageFileName(server));
  const compression = options.quick ? ['-Zgzip', '-z1'] : ['-Zxz'];
  execFileSync('dpkg-deb', ['--root-owner-group', ...compression, '--build', root, file]);
  return file;
}
