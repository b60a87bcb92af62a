/** Finds a file that is cut short or is not what its name says, before any machine is sent it. */
import { createReadStream } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import { packageFileName, topFolderOf, type PackageFormat, type ServerPackage } from '../../../model/server-package.ts';

async function textAt(file: FileHandle, position: number, length: number): Promise<string> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  return buffer.toString('latin1', 0, bytesRead);
}

async function checkTarball(path: string, wanted: ServerPackage): Promise<void> {
  const { Parser } = await import('tar');
  const paths = new Set<string>();
  const parser = new Parser({
    onReadEntry(entry) {
      paths.add(entry.path);
      entry.resume();
    },
  }).on('error', () => paths.clear());
  // The parser is not a stream that `pipeline` can end. A file that is cut short fails gzip's own check.
  await pipeline(createReadStream(path), createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
    for await (const chunk of chunks) parser.write(chunk);
  });
  const command = `${topFolderOf(wanted)}/bin/drover`;
  if (!paths.has(command)) throw new Error(`it has no ${command}`);
}

/** A deb is an ar archive, in which each member's header of 60 bytes gives its size. */
async function checkDeb(file: FileHandle): Promise<void> {
  const { size } = await file.stat();
  if ((await textAt(file, 0, 21)) !== '!<arch>\ndebian-binary') throw new Error('it is not a deb');
  let end = 8;
  for (let member = 0; member < 3; member++) {
    const start = end + (end % 2);
    end = start + 60 + Number.parseInt(await textAt(file, start + 48, 10));
    if (!(end <= size)) throw new Error('it is cut short');
  }
}

/** The installer checks the rest of itself when it starts. */
async function checkInstaller(file: FileHandle): Promise<void> {
  if ((await textAt(file, 0, 2)) !== 'MZ') throw new Error('it is not a Windows program');
}

async function withFile(path: string, check: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await open(path);
  await check(file).finally(() => file.close());
}

const checks: Record<PackageFormat, (path: string, wanted: ServerPackage) => Promise<void>> = {
  'tar.gz': checkTarball,
  deb: (path) => withFile(path, checkDeb),
  exe: (path) => withFile(path, checkInstaller),
};

export async function checkPackage(path: string, wanted: ServerPackage): Promise<void> {
  await checks[wanted.format](path, wanted).catch((error: unknown) => {
    throw new Refusal('invalid', `${packageFileName(wanted)} cannot be used: ${messageOf(error)}. Get the file again.`);
  });
}
