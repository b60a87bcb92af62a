import { globSync, readFileSync } from 'node:fs';
import type { TestCluster } from '../../support/cluster.ts';

const crash = /Error (Crashed|A call failed|A (commit|background change) failed(?!.*disk is full)).*(\n\t.*)*/;

/** The first crash in each of a machine's logs. */
export function* crashesOf(name: string, { folder }: TestCluster): Generator<string> {
  for (const file of globSync(folder.file('logs', '*.log'))) {
    const [error] = crash.exec(readFileSync(file, 'utf8')) ?? [];
    if (error) yield `${name} logged: ${error}`;
  }
}
