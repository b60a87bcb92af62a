import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pruneVersions } from './versions.ts';

vi.mock('node:fs/promises', { spy: true });

function aParentWith(...names) {
  const parent = mkdtempSync(path.join(os.tmpdir(), 'drover-versions-'));
  onTestFinished(() => rmSync(parent, { recursive: true }));
  for (const name of names) {
    const bin = path.join(parent, name, `node_modules/node-linux-${process.arch}/bin`);
    mkdirSync(bin, { recursive: true });
    writeFileSync(path.join(bin, 'node'), '');
  }
  return parent;
}

test('a copy whose removal is cut short does not keep the name of a whole one', async () => {
  const parent = aParentWith('0.2.0-0123abcd');
  vi.mocked(rm).mockRejectedValueOnce(new Error('EBUSY'));
  await pruneVersions(parent, 0);
  expect(readdirSync(parent)).toEqual([expect.stringMatching(/^\.draft-/)]);
});

test('drafts that were left behind are removed, and one that is being made is not', async () => {
  const parent = aParentWith('.draft-left', '.draft-new', '0.2.0-0123abcd');
  utimesSync(path.join(parent, '.draft-left'), 0, 0);
  await pruneVersions(parent, 1);
  expect(readdirSync(parent).sort()).toEqual(['.draft-new', '0.2.0-0123abcd']);
});
