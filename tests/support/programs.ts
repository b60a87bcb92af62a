import { existsSync } from 'node:fs';
import path from 'node:path';
import type { TestContext } from 'vitest';

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env['PATH'] ?? '').split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find((file) => existsSync(file));
}

/** Skips the test for want of something. CI installs everything, so there it fails instead. */
export function skipFor(context: TestContext, reason: string): never {
  if (process.env['CI'] === 'true') throw new Error(`${reason}, and CI must run every test.`);
  return context.skip(reason);
}

/** The path of the first of these programs that is installed. */
export function needProgram(context: TestContext, ...names: string[]): string {
  return findProgram(...names) ?? skipFor(context, `${names[0]} is not installed`);
}
