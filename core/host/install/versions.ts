/**
 * Keeps a copy of each build for the services to run from. runtime.ts makes a copy, and desktop.ts finds the original.
 */
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, readdirSync, statSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, rename, rm, utimes } from 'node:fs/promises';
import path from 'node:path';
import { dayMs } from '../../model/days.ts';
import { syncFolder, syncTree } from '../folder/durable.ts';
import { renamePatiently } from '../folder/rename.ts';
import { pinnedNode, version } from '../installation.ts';
import { runtimeFolder } from './desktop.ts';
import { noteOrigin } from './origin.ts';
import { copyRuntime, runtimeDigest } from './runtime.ts';

/** The previous copy is kept too, since queued tasks may refer to its files. */
const alwaysKept = 2;

/** Both systems refuse to open a running program for writing. */
function isInUse(copy: string): boolean {
  try {
    closeSync(openSync(pinnedNode(copy), 'r+'));
    return false;
  } catch {
    return true;
  }
}

/** The matching entries of a folder, latest first. Another process may be removing some of them. */
function entriesOf(parent: string, pattern: RegExp): { folder: string; time: number }[] {
  return readdirSync(parent)
    .filter((name) => pattern.test(name))
    .map((name) => path.join(parent, name))
    .map((folder) => ({ folder, time: statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time);
}

/** A copy that has its name is taken to be whole, so it loses the name before it loses a file. */
async function remove(folder: string): Promise<void> {
  const draft = path.join(path.dirname(folder), `.draft-${randomUUID()}`);
  try {
    await rename(folder, draft);
    await rm(draft, { recursive: true, force: true });
  } catch {
    // On Windows another program may have one of its files open. A later pruning tries again.
  }
}

/** Removes the copies that nothing runs from, apart from the `kept` latest, and the drafts that were left behind. */
export async function pruneVersions(parent: string, kept: number): Promise<void> {
  const abandoned = entriesOf(parent, /^\.draft-/).filter(({ time }) => time < Date.now() - dayMs);
  const unused = entriesOf(parent, /^\d.*-[\da-f]{8}$/)
    .slice(kept)
    .filter(({ folder }) => !isInUse(folder));
  for (const { folder } of [...abandoned, ...unused]) await remove(folder);
}

/**
 * Returns the copy of this build in `parent`, and makes it if needed. Services run from a copy, so that an upgrade or
 * the closing of an AppImage does not remove files that they use.
 */
export async function versionedCopy(parent: string): Promise<string> {
  const source = runtimeFolder();
  const copy = path.join(parent, `${version}-${runtimeDigest(source)}`);
  if (!existsSync(copy)) {
    await mkdir(parent, { recursive: true });
    const draft = await mkdtemp(path.join(parent, '.draft-'));
    try {
      await copyRuntime(source, draft);
      // Tasks of other accounts run its scripts.
      await chmod(draft, 0o755);
      // A copy that has its name is never made again, so it must be whole even after a power cut.
      await syncTree(draft);
      await renamePatiently(draft, copy);
      syncFolder(parent);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another process may have got there first.
      if (!existsSync(copy)) throw error;
    }
  }
  noteOrigin(copy);
  await utimes(copy, new Date(), new Date());
  await pruneVersions(parent, alwaysKept);
  return copy;
}
