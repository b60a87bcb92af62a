import type { Account, Platform } from '../platform.ts';
import { accountSocket } from './account-socket.ts';
import { become } from './account.ts';
import { libc } from './libc.ts';
import { LinuxStarter } from './starter.ts';
import { Trees } from './trees.ts';

export function linuxPlatform(runnerId: number): Platform {
  let account: Account | undefined;
  return {
    become: (name) => (account ??= become(name)),
    accountSocket,
    starter: new LinuxStarter(new Trees(runnerId)),
    exit: libc.exit,
  };
}
