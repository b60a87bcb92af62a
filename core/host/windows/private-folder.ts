import os from 'node:os';
import path from 'node:path';
import { Refusal } from '../../model/refusal.ts';

// By number, since their names depend on Windows' language.
const systemAndAdministrators = ['*S-1-5-18', '*S-1-5-32-544'];
const everyoneAndAllUsers = ['*S-1-1-0', '*S-1-5-11', '*S-1-5-32-545'];

/** Admits only this account, the system and administrators, to the folder and all that it will hold. */
export function makePrivate(folder: string): void {
  // Loaded late, since every command comes through this file.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { username } = os.userInfo();
  const isSystem = /^system$|\$$/i.test(username);
  const domain = process.env['USERDOMAIN'];
  const admitted = [...systemAndAdministrators, ...(isSystem ? [] : [domain ? `${domain}\\${username}` : username])];
  const grants = admitted.map((account) => `${account}:(OI)(CI)F`);
  const { status, error, stderr } = spawnSync(
    path.join(process.env['SystemRoot'] ?? String.raw`C:\Windows`, 'System32', 'icacls.exe'),
    [folder, '/inheritance:r', '/grant:r', ...grants, '/remove:g', ...everyoneAndAllUsers],
    { windowsHide: true, encoding: 'utf8' },
  );
  if (status === 0) return;
  throw new Refusal(
    'unavailable',
    `Cannot make ${folder} private: ${error?.message ?? stderr.trim()} Choose a folder of your own, on an NTFS disk.`,
  );
}
