import { readFile, rm, statfs, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { ProbeAnswer, Probes } from '../../contract/probes.ts';
import { messageOf } from '../../model/refusal.ts';

async function spaceIn(folder: string): Promise<ProbeAnswer<'disk'>[number]> {
  try {
    const { bavail, blocks, bsize } = await statfs(folder);
    return { folder, freeMb: Math.floor((bavail * bsize) / 2 ** 20), totalMb: Math.floor((blocks * bsize) / 2 ** 20) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

export const folderProbes: Pick<Probes, 'disk' | 'write' | 'read' | 'remove'> = {
  disk: ({ folder }) => Promise.all((folder ? [folder] : [process.env['CCP_DATA'] ?? '.', os.tmpdir()]).map(spaceIn)),
  write: ({ folder, file }) =>
    writeFile(path.join(folder, file), file, { flag: 'wx' }).then(
      () => null,
      (error: unknown) => ({ error: messageOf(error) }),
    ),
  read: ({ folder, files }) =>
    Promise.all(files.map(async (file) => (await readFile(path.join(folder, file), 'utf8').catch(() => '')) === file)),
  remove: ({ folder, file }) => rm(path.join(folder, file), { force: true }).then(() => null),
};
