import os from 'node:os';

import { Refusal } from '../../model/refusal.ts';
import { accounts, admitOnly, systemTool } from './system-tools.ts';

/** Admits only this account, the system and administrators, to the folder and all that it will hold. */
export function makePrivate(folder: string): void {
  // Loaded late, since every command comes through this file.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { username } = os.userInfo();
  const isSystem = /^system$|\$$/i.test(username);
  const domain = process.env['USERDOMAIN'];
  const own = isSystem ? [] : [domain ? `${domain}\\${username}` : username];
  const { status, error, stderr } = spawnSync(
    systemTool('icacls.exe'),
    [folder, ...admitOnly(own), '/remove:g', ...accounts.everyoneAndAllUsers],
    { windowsHide: true, encoding: 'utf8' },
  );
  if (status === 0) return;
  throw new Refusal(
    'unavailable',
    `Cannot make ${folder} private: ${error?.message ?? stderr.trim()} Choose a folder of your own, on an NTFS disk.`,
  );
}
