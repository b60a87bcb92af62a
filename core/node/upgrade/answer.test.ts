import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DataFolder } from '../../host/folder/data-folder.ts';
import { writeJsonFile } from '../../host/folder/json-file.ts';
import { answerUpgrade } from './answer.ts';
import { readUpgradeRecord, writeUpgradeRecord } from './record.ts';

test.runIf(process.platform === 'linux')(
  'an upgrade is interrupted by a reboot, and not by a step of the clock',
  () => {
    const folder = new DataFolder(mkdtempSync(path.join(os.tmpdir(), 'drover-upgrade-')));
    onTestFinished(() => rmSync(folder.path, { recursive: true }));
    const question = { type: 'upgrade', id: 'one', version: '99.0.0' } as const;
    writeUpgradeRecord(folder, { ...question, pid: process.pid, notes: [], hasEnded: false, failure: null });
    const record = readUpgradeRecord(folder);
    const answerAfter = (change) => {
      writeJsonFile(folder.file('upgrade.json'), { ...record, ...change });
      return answerUpgrade(folder, question);
    };
    expect(answerAfter({ time: 0 })).toMatchObject({ hasEnded: false, failure: null });
    expect(answerAfter({ bootId: 'earlier' })).toMatchObject({ failure: expect.stringContaining('interrupted') });
  },
);
