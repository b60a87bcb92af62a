/** Sign-in against Active Directory or LDAP, and the review that takes access away again. */
import type { DirectoryStatus, Grant } from '../../../contract/api/directory.ts';
import type { DirectorySettings } from '../../../model/directory-properties.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { Services } from '../../kernel/index.ts';
import { directoryPassword, type User, type Users } from '../users.ts';
import { isOrdinaryAccount } from './accounts.ts';
import { resultCodeOf, resultCodes, withDirectory, type Setup } from './connection.ts';
import { Reader, Unreadable, type Person } from './reader.ts';

const reviewIntervalMs = 60_000;

export class Directory {
  readonly #services: Services;
  readonly #users: Users;
  #setup: Setup | null;
  #fault: string | null;
  #signInFault: string | null = null;
  /** When the head started, or the outage during which it did. */
  readonly #startTime: number;
  /** When the directory last answered about each entry. */
  readonly #answerTimes = new Map<string, number>();
  #isReviewing = false;

  constructor(services: Services, users: Users) {
    this.#services = services;
    this.#users = users;
    const stored = services.store.secrets
      .prepare<[], { settings: string; password: string }>('SELECT settings, password FROM directory')
      .get();
    this.#setup = stored ? { ...stored, settings: JSON.parse(stored.settings) as DirectorySettings } : null;
    const outage = services.store.secrets
      .prepare<[], { startTime: number; fault: string }>('SELECT start_time AS startTime, fault FROM directory_outage')
      .get();
    this.#fault = outage?.fault ?? null;
    this.#startTime = performance.now() - (outage ? Math.max(0, Date.now() - outage.startTime) : 0);
    users.isDirectoryOverdue = (id) =>
      this.#fault !== null &&
      performance.now() - (this.#answerTimes.get(id) ?? this.#startTime) >
        (this.#setup?.settings.outageMinutes ?? 0) * 60_000;
    services.journal.timers.every(reviewIntervalMs, () => {
      if (this.#isReviewing) return;
      this.#isReviewing = true;
      // Only a failed commit rejects. The journal reports that, and the next review tries again.
      void this.review()
        .catch(() => {})
        .finally(() => (this.#isReviewing = false));
    });
  }

  get setup(): Setup | null {
    return this.#setup;
  }

  get status(): DirectoryStatus {
    return { settings: this.#setup?.settings ?? null, fault: this.#fault };
  }

  /** Call within a change. */
  save(setup: Setup | null): void {
    const { secrets } = this.#services.store;
    secrets.statement('DELETE FROM directory').run();
    if (setup)
      secrets.statement('INSERT INTO directory VALUES (1, ?, ?)').run(JSON.stringify(setup.settings), setup.password);
    else for (const user of this.#users.inDirectory()) this.#apply(user, { denial: 'no directory is set up' });
    this.#setup = setup;
    this.#fault = null;
    this.#storeOutage(null);
    this.#services.changes.announce('directory', 'cluster');
  }

  /** The person's grant, unless their tasks would run as an account that no rule may give. */
  async grantOf({ grant }: Person): Promise<Grant> {
    if (grant.denial !== null || (await isOrdinaryAccount(grant.runAs, this.#users.owner.name))) return grant;
    return { denial: `no task may run as ${grant.runAs}` };
  }

  /** The user's name in the cluster, or null if the name or the password is wrong. The first sign-in adds the user. */
  async signIn(typed: string, password: string): Promise<string | null> {
    const setup = this.#setup;
    // A server takes a bind with no password for an anonymous one, and reports success.
    if (!setup || password === '' || /\p{Cc}/u.test(typed + password)) return null;
    const person = await withDirectory(setup, async (client) => {
      const found = await (await Reader.open(client, setup.settings)).find(typed);
      try {
        if (found) await client.bind(found.dn, password);
        return found;
      } catch (error) {
        if (resultCodeOf(error) === resultCodes.invalidCredentials) return undefined;
        throw error;
      }
    }).catch((error: Error) => {
      // The caller has shown no credential, so the cause is only for administrators.
      if (error.message !== this.#signInFault) this.#services.host.log.write('Warning', error.message);
      this.#signInFault = error.message;
      const message =
        'The directory cannot check passwords now. If you are a local user, check the name that you gave.';
      throw new Refusal('unavailable', message);
    });
    this.#signInFault = null;
    if (!person) return null;
    const grant = await this.grantOf(person);
    this.#answerTimes.set(person.id, performance.now());
    await this.#services.journal.change(() => {
      if (this.#setup !== setup) throw new Refusal('unavailable', "The directory's settings changed. Try again.");
      this.#admit(person, grant);
    });
    if (grant.denial !== null) throw new Refusal('forbidden', `${person.name} may not sign in: ${grant.denial}.`);
    return person.name;
  }

  /** Asks the directory about each of its users who has ever signed in. */
  async review(): Promise<void> {
    const setup = this.#setup;
    if (!setup) return;
    const grants = new Map<User, Grant>();
    let fault: string | null = null;
    let hasAnswered = false;
    try {
      fault = await withDirectory(setup, async (client) => {
        const reader = await Reader.open(client, setup.settings);
        hasAnswered = true;
        await this.#askAboutUsers(reader, grants);
        const [missing] = reader.missingGroups;
        return missing ? `The directory has no group ${missing.name}, so its members have lost their role.` : null;
      });
    } catch (error) {
      fault = (error as Error).message;
    }
    if (fault === this.#fault && ![...grants].some(([user, grant]) => differs(user, grant))) return;
    await this.#services.journal.change(() => {
      if (this.#setup !== setup) return;
      if (fault !== this.#fault)
        this.#services.host.log.write(fault ? 'Warning' : 'Information', fault ?? 'The directory answers again.');
      this.#fault = fault;
      this.#storeOutage(hasAnswered ? null : fault);
      this.#services.changes.announce('directory');
      // A user who was changed meanwhile is left for the next review.
      for (const [user, grant] of grants) if (this.#users.stored(user.name) === user) this.#apply(user, grant);
    });
  }

  /** Null ends the outage. Another fault does not move its start. */
  #storeOutage(fault: string | null): void {
    const { store, journal } = this.#services;
    const upsert = 'INSERT INTO directory_outage VALUES (1, ?, ?) ON CONFLICT DO UPDATE SET fault = excluded.fault';
    if (fault === null) store.secrets.statement('DELETE FROM directory_outage').run();
    else store.secrets.statement(upsert).run(journal.now, fault);
  }

  /** Fills in `grants` as far as it gets. One entry that cannot be read does not keep the others from being reviewed. */
  async #askAboutUsers(reader: Reader, grants: Map<User, Grant>): Promise<void> {
    let unreadable: Unreadable | undefined;
    for (const user of this.#users.inDirectory()) {
      try {
        const person = await reader.find(user.name);
        if (!person || person.id !== user.directoryId) {
          grants.set(user, { denial: 'the account is no longer in the directory' });
          continue;
        }
        grants.set(user, differs(user, person.grant) ? await this.grantOf(person) : person.grant);
        this.#answerTimes.set(person.id, performance.now());
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        unreadable ??= error;
      }
    }
    if (unreadable) throw unreadable;
  }

  #admit({ name, id }: Person, grant: Grant): void {
    const known = this.#users.stored(name);
    if (known && known.directoryId !== id) {
      const advice = `An administrator can give it to you with "drover directory link ${name}".`;
      throw new Refusal('forbidden', `The name ${name} belongs to another user of this cluster. ${advice}`);
    }
    if (known?.passwordHash) return this.#apply(known, grant);
    if (grant.denial !== null) return;
    const user = { name, ...grant, directoryId: id, passwordHash: directoryPassword, disabled: false };
    this.#users.add(user);
    this.#users.events.emit('directoryChanged', { user, former: null });
  }

  #apply(former: User, grant: Grant): void {
    if (!differs(former, grant)) return;
    const user = { ...former, ...grant };
    this.#users.save(user);
    this.#users.events.emit('directoryChanged', { user, former });
  }
}

function differs(user: User, grant: Grant): boolean {
  return Object.entries(grant).some(([name, value]) => user[name as keyof User] !== value);
}
