import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { discoverHardware } from './hardware.ts';

test('a second look finds the same hardware, until a GPU appears', async () => {
  const programs = mkdtempSync(path.join(os.tmpdir(), 'drover-gpus-'));
  vi.stubEnv('PATH', programs);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(programs, { recursive: true });
  });
  const settings = { name: 'N1' };
  const first = await discoverHardware(settings);
  expect(first).toMatchObject({ cores: os.availableParallelism(), gpus: [] });
  expect(await discoverHardware(settings, first)).toEqual(first);
  writeFileSync(path.join(programs, 'nvidia-smi'), '#!/bin/sh\necho Card A; echo Card B', { mode: 0o755 });
  expect(await discoverHardware(settings, first)).toEqual({ ...first, gpus: ['Card A', 'Card B'] });
});
