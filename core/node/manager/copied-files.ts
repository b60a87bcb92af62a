/** Receives the files that the head copies to this node. */
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { chmod, mkdir, rm, stat, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import type { Question } from '../../contract/node-questions.ts';
import { renamePatiently } from '../../host/folder/rename.ts';

type FileChunk = Extract<Question, { type: 'writeFile' }>;

/** The suffix is random because several nodes may write to one shared folder. */
const tempSuffix = randomUUID().slice(0, 8);

/** A head that has died or lost its connection cannot say that a copy is off, so silence decides it. */
export const abandonedAfterMs = 60_000;

/** The temporary files that wait for their next chunk. */
const waiting = new Map<string, NodeJS.Timeout>();

function stopWaiting(tempFile: string): void {
  clearTimeout(waiting.get(tempFile));
  waiting.delete(tempFile);
}

function abandon(tempFile: string): void {
  stopWaiting(tempFile);
  try {
    rmSync(tempFile, { force: true });
  } catch {
    // Nobody waits for this copy any more, so there is nobody to tell.
  }
}

process.on('exit', () => [...waiting.keys()].forEach(abandon));

async function destinationOf(chunk: FileChunk): Promise<string> {
  const given = path.resolve(os.homedir(), chunk.path.replace(/^~($|[/\\])/, ''));
  const isFolder = /[/\\]$/.test(chunk.path) || (await stat(given).catch(() => null))?.isDirectory();
  return isFolder ? path.join(given, chunk.name) : given;
}

/** Writes to a temporary file, so that the destination is replaced only when the last chunk has arrived. */
export async function writeChunk(chunk: FileChunk): Promise<null> {
  const destination = await destinationOf(chunk);
  const tempFile = `${destination}.${tempSuffix}.part`;
  stopWaiting(tempFile);
  if (chunk.offset === 0) {
    await mkdir(path.dirname(destination), { recursive: true });
    await rm(tempFile, { force: true });
  }
  const { size } = (await stat(tempFile).catch(() => null)) ?? { size: 0 };
  try {
    if (size !== chunk.offset) throw new Error(`${tempFile} was changed or removed during the copy`);
    const flag = chunk.offset === 0 ? 'wx' : 'a';
    await writeFile(tempFile, chunk.base64, { encoding: 'base64', flag, mode: 0o600, flush: chunk.last });
    if (chunk.last) {
      await chmod(tempFile, chunk.mode);
      await renamePatiently(tempFile, destination);
    } else {
      // A copy that was called off may still have been writing when its retry began.
      stopWaiting(tempFile);
      waiting.set(tempFile, setTimeout(abandon, abandonedAfterMs, tempFile).unref());
    }
    return null;
  } catch (error) {
    // The part may be what has filled the disk.
    await rm(tempFile, { force: true });
    throw error;
  }
}
