import { setTimeout as sleep } from 'node:timers/promises';
import type { userMethods } from '../../contract/api/users.ts';
import type { Handlers, Services } from '../kernel/index.ts';
import type { SystemCommandResult, SystemCommands } from '../nodes/link/system-commands.ts';
import type { Nodes } from '../nodes/registry/index.ts';
import type { Users } from './users.ts';

interface CheckParts {
  users: Users;
  nodes: Nodes;
  systemCommands: SystemCommands;
}

/** An administrator waits for the answer, and a home folder may be on a share that hangs. */
const patienceSeconds = 5;

/** Lets an administrator learn of a wrong account before the user's first job fails. */
export function accountCheckHandlers(
  { journal }: Services,
  { users, nodes, systemCommands }: CheckParts,
): Pick<Handlers<typeof userMethods>, 'users.checkAccount'> {
  return {
    'users.checkAccount': async ({ name }) => {
      const user = users.rightsOf(name);
      // Windows needs the user's password, and a head node often has no accounts for users.
      const able = nodes.all().filter((node) => node.link && node.isInService && node.switchesAccounts && !node.logsOn);
      const node = able.find(({ isHead }) => !isHead) ?? able[0];
      if (!node || user.role === 'Reporter' || !users.needsAccountSwitch(user.name)) return { problem: null };
      const spec = { commandLine: 'true', account: user.runAs, runTimeSeconds: patienceSeconds };
      const { promise, resolve } = Promise.withResolvers<SystemCommandResult>();
      await journal.change(() => void systemCommands.send(node, spec, resolve));
      const result = await Promise.race([promise, sleep(patienceSeconds * 1000, null, { ref: false })]);
      if (!result?.failure || result.lost || result.stopped) return { problem: null };
      return {
        problem: `A trial task as ${user.runAs} failed on ${node.name}. ${result.failure} Every node needs the account and its home folder.`,
      };
    },
  };
}
