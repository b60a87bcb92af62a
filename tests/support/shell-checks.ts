import { expect } from 'vitest';
import type { TestCluster } from './cluster.ts';

/** The output of a script whose every command must succeed, and write nothing to stderr. */
export async function printed(cluster: TestCluster, script: string): Promise<string> {
  const { code, stdout, stderr } = await cluster.shell(`set -eo pipefail\n${script}`);
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
  return stdout;
}

/** The one line that a mistaken command writes to stderr. */
export async function complaint(cluster: TestCluster, script: string): Promise<string> {
  const { code, stdout, stderr } = await cluster.shell(script);
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^.+\n$/) });
  return stderr;
}
