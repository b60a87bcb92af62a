import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { abandonedAfterMs, writeChunk } from './copied-files.ts';

test('a copy that stops midway leaves nothing, and a slow one completes', async () => {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'drover-copy-'));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const send = (name, offset, last = false) =>
    writeChunk({ type: 'writeFile', path: folder, name, mode: 0o644, offset, base64: btoa('x'), last });

  await send('stopped', 0);
  for (const offset of [0, 1, 2]) {
    await send('slow', offset, offset === 2);
    vi.advanceTimersByTime(abandonedAfterMs - 1);
  }
  expect(readdirSync(folder)).toEqual(['slow']);
  expect(readFileSync(path.join(folder, 'slow'), 'utf8')).toBe('xxx');
});
