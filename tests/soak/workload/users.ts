import os from 'node:os';
import type { Api } from '../../../core/contract/api.ts';
import { remoteApi } from '../../../core/host/client/pinned-tls.ts';
import { password } from '../../support/users.ts';

export const owner: string = os.userInfo().username;

/** All run their tasks as the owner's account. */
export const userSettings = {
  weighted: { weight: 3 },
  coreLimited: { maxCores: 5 },
  jobLimited: { maxJobs: 2, weight: 2 },
  outputLimited: { maxOutput: 1 },
};
export const userNames: string[] = [owner, ...Object.keys(userSettings)];

/** The users' ways to the head. All but the owner come over TLS. */
export class Users {
  readonly #ownersApi: Api;
  readonly #sessions = new Map<string, Api>();
  #head = { addresses: [''], fingerprint: '' };

  constructor(ownersApi: Api) {
    this.#ownersApi = ownersApi;
  }

  async add(): Promise<void> {
    const { address, fingerprint } = (await this.#ownersApi('network.status', {}))!;
    this.#head = { addresses: [address], fingerprint };
    for (const [name, settings] of Object.entries(userSettings))
      await this.#ownersApi('users.add', { name, role: 'User', runAs: owner, password, settings });
    await this.logIn();
  }

  /** Only a restore calls for a new login: sessions outlast every other fault. */
  async logIn(): Promise<void> {
    for (const name of Object.keys(userSettings)) {
      const { token } = await remoteApi(this.#head)('session.login', { name, password });
      this.#sessions.set(name, remoteApi(this.#head, token));
    }
  }

  apiOf(name: string): Api {
    return this.#sessions.get(name) ?? this.#ownersApi;
  }
}
