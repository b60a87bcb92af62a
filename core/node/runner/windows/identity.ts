import os from 'node:os';
import type { Launch } from '../../../contract/node-protocol.ts';
import { advapi32, checked, closeHandle, handleFrom, type Handle } from '../../../host/windows/library.ts';
import { setRegistryValue } from '../../../host/windows/registry.ts';
import { wide } from '../../../host/windows/wide.ts';
import { messageOf } from '../../../model/refusal.ts';
import { runsAsSystem } from '../../windows/machine.ts';
import type { Account } from '../platform.ts';
import { PasswordError, PlacementError } from '../start-errors.ts';
import { createTaskDesktop } from './desktop.ts';
import { putFirstInPath, variablesOf } from './environment.ts';
import { actAs, impersonateInPool } from './impersonation.ts';
import { isRejection, loadProfile, logOn } from './logon.ts';
import { inOemCodePage } from './oem-text.ts';
import { thisProcess } from './spawn.ts';

const TOKEN_QUERY_AND_DUPLICATE = 0xa;
const KEY_WRITE = 0x20006;

const openProcessToken = advapi32('int OpenProcessToken(intptr_t process, uint32_t access, void *token)');
const openCurrentUser = advapi32('int RegOpenCurrentUser(uint32_t access, void *key)');
const closeKey = advapi32('int RegCloseKey(intptr_t key)');

/** The account that a runner starts its tasks as. It keeps the account's logon, and not its password. */
export class Identity {
  /** Null for the runner's own account. */
  token: Handle | null = null;
  #firstToken: Handle | undefined;
  #desktop: Buffer | null | undefined;
  #unloadProfile: (() => void) | undefined;
  #allowsShares = false;
  /**
   * The result of each logon by its password's stamp, null for success. A rejected one is never retried.
   */
  readonly #logons = new Map<string, Error | null>();

  /** The name of the desktop that the account's tasks run on. It is made for the first task. */
  get desktop(): Buffer | null {
    if (this.#desktop === undefined) {
      const name = createTaskDesktop(this.token);
      this.#desktop = name === null ? null : wide(name);
    }
    return this.#desktop;
  }

  switchAccount(name: string | null, logon: Launch['logon']): void {
    if (name === null || (!logon && name.toLowerCase() === os.userInfo().username.toLowerCase())) return;
    if (!runsAsSystem())
      throw new PlacementError(`The node cannot run tasks as ${name}, because it does not run as a service.`);
    if (!logon) throw new PasswordError(`Windows needs a valid password for ${name}. Set it with "cluscfg setcreds".`);
    if (!this.#logons.has(logon.stamp)) this.#logOn(name, logon);
    const rejection = this.#logons.get(logon.stamp);
    if (rejection) throw rejection;
  }

  /** The variables are read at each call, so that a task finds a program that was installed a moment ago. */
  account(): Account {
    if (this.token === null) return this.#ownAccount();
    const variables = variablesOf(this.token);
    return {
      home: variables['USERPROFILE'] ?? '\\',
      variables,
      encodeBatchFile: inOemCodePage,
      impersonate: (action) => actAs(this.token, action),
    };
  }

  /** Without this setting, cmd.exe leaves a UNC working folder for Windows' own, and runs the command there. */
  allowSharesAsFolders(): void {
    if (this.#allowsShares) return;
    const user = actAs(this.token, () => handleFrom((key) => openCurrentUser(KEY_WRITE, key)));
    try {
      actAs(this.token, () =>
        setRegistryValue(user, String.raw`Software\Microsoft\Command Processor`, 'DisableUNCCheck', 1),
      );
      this.#allowsShares = true;
    } finally {
      closeKey(user);
    }
  }

  close(): void {
    this.#unloadProfile?.();
  }

  #ownAccount(): Account {
    const token = handleFrom((out) => checked(openProcessToken(thisProcess, TOKEN_QUERY_AND_DUPLICATE, out)));
    const variables = variablesOf(token);
    closeHandle(token);
    // A service has only the PATH that the machine had when it booted.
    if (!runsAsSystem()) putFirstInPath(variables, process.env['PATH'] ?? '');
    return { home: variables['USERPROFILE'] ?? os.homedir(), variables, encodeBatchFile: inOemCodePage };
  }

  #logOn(name: string, { password, stamp }: NonNullable<Launch['logon']>): void {
    try {
      const token = logOn(name, password);
      this.#unloadProfile ??= loadProfile(name, token);
      impersonateInPool(token);
      // The first token stays open, because the profile was loaded with it.
      if (this.token !== null && this.token !== this.#firstToken) closeHandle(this.token);
      this.#firstToken ??= token;
      this.token = token;
      this.#logons.set(stamp, null);
    } catch (error) {
      const message = `Windows did not let ${name} log on: ${messageOf(error)}.`;
      if (!isRejection(error)) throw new PlacementError(message);
      this.#logons.set(stamp, new PasswordError(message, stamp));
    }
  }
}
