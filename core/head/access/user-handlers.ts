import type { userMethods, UserDetail, UserRow, UserUse } from '../../contract/api/users.ts';
import { nameKey } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import { isToken } from '../../model/tokens.ts';
import { userDefaults, userProperties, type UserSettings } from '../../model/user-properties.ts';
import type { Handlers, Services } from '../kernel/index.ts';
import { checkUnchanged } from '../kernel/revision.ts';
import type { Access } from './index.ts';
import { hashPassword } from './passwords.ts';
import { checkRole } from './permissions.ts';
import type { Sessions } from './sessions.ts';
import type { User, UserEvents } from './users.ts';

interface UserParts extends Access {
  sessions: Sessions;
  consoleOrigin: () => string;
  headAddresses: () => string[];
  /** What a change of a user does to their jobs, which lie in a layer above this one. */
  ownedJobs: { accountChanged(owner: string): void; cancelAllOf(owner: string, by: string): number[] };
  usage: {
    useOf(name: string): UserUse;
    recentCoreMsOf(name: string): number;
    largestOutputsOf(name: string): UserDetail['largestOutputs'];
  };
}

/** To one decimal. */
function percentage(part: number, whole: number): number {
  return whole > 0 ? Math.round((1000 * part) / whole) / 10 : 0;
}

/** A Reporter runs no tasks. Their account is one with no rights, in case they are later given another role. */
function defaultAccountOf({ name, role }: Pick<User, 'name' | 'role'>): string {
  if (role === 'Reporter') return 'nobody';
  throw new Refusal('invalid', `Say which account the tasks of ${name} run as.`, 'runAs');
}

function settingNotes(changed: Partial<UserSettings>): string[] {
  return Object.entries(changed).map(
    ([name, value]) =>
      `${userProperties[name as keyof UserSettings].label} is now ${value ?? "the cluster's default"}.`,
  );
}

export function userHandlers(
  { journal, changes, settings, host, operations }: Services,
  { users, userLimits, tokens, verifier, vault, sessions, consoleOrigin, headAddresses, ownedJobs, usage }: UserParts,
): Omit<Handlers<typeof userMethods>, 'users.checkAccount'> {
  const signedOut: string[] = [];
  journal.onCommitted(() => signedOut.splice(0).forEach((name) => sessions.withdrawCodesOf(name)));

  function signOut({ name }: User): void {
    sessions.endAllOf(name);
    signedOut.push(name);
  }

  users.events.on('directoryChanged', ({ user, former }) => {
    if (former && (user.denial || user.role !== former.role || user.directoryId !== former.directoryId)) signOut(user);
    if (former && user.runAs !== former.runAs) ownedJobs.accountChanged(user.name);
    const note = user.denial ? `The directory gives no access: ${user.denial}.` : rightsText(user);
    record(former ? 'Updating' : 'Adding', user.name, 'System', [note]);
  });

  function totals(): { weight: number; coreMs: number } {
    const sum = (of: (name: string) => number): number => users.names().reduce((total, name) => total + of(name), 0);
    return {
      weight: sum((name) => userLimits.settingsOf(name).weight),
      coreMs: sum((name) => usage.recentCoreMsOf(name)),
    };
  }

  function rowOf(given: string, all: ReturnType<typeof totals> = totals()): UserRow {
    const rights = users.rightsOf(given);
    const { name } = rights;
    const own = userLimits.settingsOf(name);
    return {
      ...rights,
      ...own,
      ...usage.useOf(name),
      limits: userLimits.of(name),
      share: percentage(own.weight, all.weight),
      recentUse: Math.min(percentage(usage.recentCoreMsOf(name), all.coreMs), 100),
    };
  }

  function record(verb: UserEvents['userChanged']['verb'], name: string, by: string, notes: string[] = []): void {
    operations.record({ name: `${verb} user ${name}`, operator: by }, notes);
    users.events.emit('userChanged', { name, verb, by });
    changes.announce('users');
  }

  function rightsText(user: User): string {
    const warning = users.isPrivileged(user.name) ? ', which has every right over the cluster' : '';
    return `The role is ${user.role}. Tasks run as ${user.runAs}${warning}.`;
  }

  /** Returns the notes for the operations log. */
  function changeRights(name: string, change: Partial<User>, by: string): string[] {
    const former = users.get(name);
    const { role = former.role, runAs = former.runAs } = change;
    const { passwordHash = former.passwordHash, disabled = former.disabled } = change;
    if (disabled && former.name === by)
      throw new Refusal('conflict', 'You cannot disable yourself. Ask another administrator.', 'disabled');
    if (former.directoryId && (change.passwordHash || role !== former.role || runAs !== former.runAs))
      throw new Refusal('conflict', `The directory decides the password, role and account of ${former.name}.`);
    if (former.denial && change.disabled === false && !former.disabled) users.checkEnabled(former.name);
    const user = { ...former, role, runAs, passwordHash, disabled };
    users.save(user);
    if (change.passwordHash || role !== former.role || disabled) signOut(user);
    if (runAs !== former.runAs) ownedJobs.accountChanged(user.name);
    return [
      rightsText(user),
      ...(change.passwordHash ? ['The password is new.'] : []),
      ...(disabled === former.disabled ? [] : [`The user is ${disabled ? 'disabled' : 'enabled'}.`]),
    ];
  }

  function modify(name: string, rights: Partial<User>, changed: Partial<UserSettings>, by: string): void {
    const changesRights = Object.values(rights).some((value) => value !== undefined);
    const notes = changesRights ? changeRights(name, rights, by) : [];
    userLimits.set(name, changed);
    record('Updating', name, by, [...notes, ...settingNotes(changed)]);
  }

  function remove(user: User, by: string): number[] {
    users.save({ ...user, passwordHash: null });
    signOut(user);
    vault.remove(user.name);
    record('Removing', user.name, by);
    return ownedJobs.cancelAllOf(user.name, by);
  }

  return {
    'users.list': () => {
      const all = totals();
      return users.names().map((name) => rowOf(name, all));
    },
    'users.get': ({ name }, { caller }) => {
      if (name !== undefined && nameKey(name) !== nameKey(caller.name)) checkRole(caller, { permission: 'administer' });
      const row = rowOf(name ?? caller.name);
      return { ...row, recentCoreMs: usage.recentCoreMsOf(row.name), largestOutputs: usage.largestOutputsOf(row.name) };
    },
    'users.add': async ({ password, settings: given, ...facts }, { caller }) => {
      const runAs = facts.runAs ?? defaultAccountOf(facts);
      const user = { ...facts, runAs, passwordHash: await hashPassword(password), disabled: false };
      return journal.change(() => {
        users.add(user);
        // The defaults replace what a removed user of this name had.
        userLimits.set(user.name, { ...userDefaults, ...given });
        record('Adding', user.name, caller.name, [rightsText(user), ...settingNotes(given)]);
        return rowOf(user.name);
      });
    },
    'users.modify': async ({ name, password, settings: changed, ifUnchanged, ...rights }, { caller }) => {
      const passwordHash = password === undefined ? undefined : await hashPassword(password);
      return journal.change(() => {
        const former = rowOf(name);
        checkUnchanged(() => `The user ${name}`, former, ifUnchanged);
        modify(former.name, { ...rights, passwordHash }, changed, caller.name);
        return rowOf(name);
      });
    },
    'users.remove': ({ name }, { caller }) =>
      journal.change(() => ({ canceledJobIds: remove(users.get(name), caller.name) })),
    'users.changePassword': async ({ current, password }, { caller, address }) => {
      const { name, directoryId } = users.get(caller.name);
      if (directoryId) throw new Refusal('conflict', "Your password is the directory's. Change it there.");
      await verifier.verify(name, current, address);
      const passwordHash = await hashPassword(password);
      // The password is verified again, so that this cannot undo a reset that an administrator made meanwhile.
      await verifier.verify(name, current, address);
      await journal.change(() => modify(name, { passwordHash }, {}, name));
    },

    'session.login': async ({ name, password }, { address }) => {
      // A token gets no session, which would outlive it. The client goes on using the token itself.
      const caller = isToken(password) ? tokens.verify(password) : await verifier.verify(name, password, address);
      return {
        caller,
        token: caller.token ? password : sessions.login(caller.name),
        names: [settings.clusterName, host.settings.name],
        headAddresses: headAddresses(),
      };
    },
    'session.logout': (_, { token = '' }) => sessions.end(token),
    'session.consoleAddress': (_, { caller }) => `${consoleOrigin()}/#code=${sessions.issueCode(caller.name)}`,
    'session.code': (_, { caller }) => sessions.issueCode(caller.name),
    'session.redeem': ({ code }) => ({ token: sessions.redeem(code) }),
    'session.key': (_, { token = '' }) => sessions.find(token)?.key ?? null,
    'session.challenge': () => sessions.challenge,
  };
}
