import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { installed } from '../../core/host/installation.ts';
import { aStoppedCluster } from '../support/fixtures.ts';
import { needProgram } from '../support/programs.ts';

test("Drover's part of the Windows installer compiles without a warning", (context) => {
  const defines = [
    `-DOUT_FILE=${path.join(aStoppedCluster().scratch, 'Drover-Setup.exe')}`,
    `-DBUILD_RESOURCES_DIR=${installed('build/installer')}`,
  ];
  const words = ['-V2', ...defines, installed('tests/support/installer-frame.nsi')];
  expect(spawnSync(needProgram(context, 'makensis'), words, { encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
    stderr: '',
  });
});
