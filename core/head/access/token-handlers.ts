import type { tokenMethods, TokenRow } from '../../contract/api/tokens.ts';
import { dayMs } from '../../model/days.ts';
import { nameKey } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import { may, type Caller } from '../../model/roles.ts';
import type { Handlers, Services } from '../kernel/index.ts';
import type { Access } from './index.ts';
import { checkRole } from './permissions.ts';

export function tokenHandlers(
  { journal, operations }: Services,
  { users, tokens }: Access,
): Handlers<typeof tokenMethods> {
  /** The user whose tokens a call is about, as their name is stored. */
  function userOf(caller: Caller, given: string = caller.name): string {
    if (nameKey(given) !== nameKey(caller.name)) checkRole(caller, { permission: 'administer' });
    return users.rightsOf(given).name;
  }

  /** An administrator's list has everybody's tokens, so they may well name another user's without saying whose. */
  function tokenOf(caller: Caller, user: string | undefined, name: string): TokenRow {
    const visible = user === undefined && may(caller, 'administer') ? tokens.list() : [];
    const holders = visible.filter((token) => nameKey(token.name) === nameKey(name)).map((token) => token.user);
    if (holders.length === 0 || holders.includes(caller.name)) return tokens.get(userOf(caller, user), name);
    throw new Refusal(
      'not-found',
      `${caller.name} has no token named ${name}. Add --user ${holders.join(' or --user ')}.`,
    );
  }

  function record(verb: string, { name, user }: TokenRow, caller: Caller, notes: string[] = []): void {
    operations.record({ name: `${verb} token ${name} of ${user}`, operator: caller.name }, notes);
  }

  return {
    'tokens.list': ({ user }, { caller }) =>
      tokens.list(user === undefined && may(caller, 'administer') ? undefined : userOf(caller, user)),

    'tokens.create': ({ name, scope, days, ...input }, { caller }) =>
      journal.change(() => {
        const user = userOf(caller, input.user);
        users.checkEnabled(user);
        // The owner is authenticated by access to the data folder, so nobody may have their rights over the network.
        if (user === users.owner.name && scope !== 'Metrics') {
          const message = `${user} owns the data folder, and can have only tokens with the scope Metrics. Choose that scope, or another user.`;
          throw new Refusal('conflict', message, 'scope');
        }
        const expiryTime = days === undefined ? null : journal.now + days * dayMs;
        const created = tokens.create({ user, name, scope, expiryTime, creator: caller.name });
        record('Creating', created, caller, [`The scope is ${scope}.`]);
        return created;
      }),

    'tokens.revoke': ({ name, user }, { caller }) =>
      journal.change(() => {
        const token = tokenOf(caller, user, name);
        tokens.revoke(token);
        record('Revoking', token, caller);
      }),

    'tokens.release': ({ name, user, all }, { caller }) =>
      journal.change(() => {
        if (all === (name !== undefined)) throw new Refusal('invalid', 'Name one token, or ask for all.');
        const chosen = name === undefined ? tokens.list(user && userOf(caller, user)) : [tokenOf(caller, user, name)];
        return chosen
          .filter(({ state }) => state === 'Held')
          .map((token) => {
            tokens.release(token);
            record('Releasing', token, caller);
            return tokens.get(token.user, token.name);
          });
      }),
  };
}
