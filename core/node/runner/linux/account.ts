import type { Account } from '../platform.ts';
import { PlaceFault } from '../unstartable.ts';
import { passwordEntry, type PasswordEntry } from './libc.ts';

const systemPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

function accountOf({ name, home, shell }: Pick<PasswordEntry, 'name' | 'home' | 'shell'>, path: string): Account {
  const language = process.env['LANG'] || 'C.UTF-8';
  return {
    home,
    variables: {
      HOME: home,
      USER: name,
      LOGNAME: name,
      SHELL: shell || '/bin/sh',
      LANG: language,
      PATH: path,
    },
  };
}

export function become(name: string | null): Account {
  const uid = process.getuid!();
  if (name === null) {
    // A container may run under a number that has no entry.
    const owner = passwordEntry(uid) ?? { name: String(uid), home: '/', shell: '' };
    return accountOf({ ...owner, home: process.env['HOME'] || owner.home }, process.env['PATH'] || systemPath);
  }
  const entry = passwordEntry(name);
  if (!entry) throw new PlaceFault(`The node has no account named ${name}.`);
  if (entry.uid !== uid) {
    if (uid !== 0) throw new PlaceFault(`The node cannot run tasks as ${name}, because it was not started by root.`);
    (process as unknown as { initgroups(user: string, group: number): void }).initgroups(name, entry.gid);
    process.setgid!(entry.gid);
    process.setuid!(entry.uid);
  }
  return accountOf(entry, systemPath);
}
