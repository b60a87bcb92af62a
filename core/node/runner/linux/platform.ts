import type { Account, Platform } from '../platform.ts';
import { accountSocket } from './account-socket.ts';
import { become } from './account.ts';
import { libc } from './libc.ts';
import { LinuxStarter } from './starter.ts';
import { Trees } from './trees.ts';

export function linuxPlatform(runnerId: number): Platform {
  const trees = new Trees(runnerId);
  let account: Account | undefined;
  return {
    become: (name) => (account ??= become(name)),
    newStarter: () => new LinuxStarter(trees),
    accountSocket,
    exit: libc.exit,
  };
}
