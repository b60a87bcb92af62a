import path from 'node:path';
import { create } from 'tar';
import { packageFileName, topFolderOf } from '../../core/model/server-package.ts';
import { layOut } from './layout.ts';
import type { PackageOptions } from './target.ts';

/** One top folder, which runs from wherever it is unpacked. */
export async function tarball(options: PackageOptions): Promise<string> {
  const server = { version: options.version, platform: `linux-${options.arch}`, format: 'tar.gz' } as const;
  const name = topFolderOf(server);
  await layOut.linux(path.join(options.scratch, name), options);
  const file = path.join(options.out, packageFileName(server));
  // A portable archive names no owner, so root does not unpack files that belong to the builder's user id.
  await create({ file, cwd: options.scratch, portable: true, gzip: { level: options.quick ? 1 : 9 } }, [name]);
  return file;
}
