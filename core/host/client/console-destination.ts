/** Chooses the head that a console connects to, for both the window and `drover console`. */
import { Refusal } from '../../model/refusal.ts';
import type { DataFolder, Environment } from '../folder/data-folder.ts';
import { readSettings } from '../folder/folder-settings.ts';
import { readMembership } from '../folder/membership.ts';
import { checkMayBecomeHead } from '../install/desktop.ts';
import { withoutUrl } from './address.ts';
import { localApi } from './local-api.ts';
import { headOfLogin, LoginFile, type SavedLogin } from './logins.ts';
import { fingerprintAt, locateHead, remoteApi } from './pinned-tls.ts';

export type Destination = 'local' | SavedLogin;

/** Whether this machine has a head to open, or may start one. A client or a joined node does neither. */
export function localHead(folder: DataFolder): 'open' | 'start' | null {
  if (readMembership(folder)) return null;
  if (readSettings(folder)) return 'open';
  try {
    checkMayBecomeHead();
    return 'start';
  } catch {
    return null;
  }
}

/**
 * Prefers this machine's head, then the one that CCP_SCHEDULER names, then the latest login. A new head is started only
 * if no other is known. Null if the user must choose.
 */
export function firstDestination(folder: DataFolder, environment: Environment): Destination | null {
  const local = localHead(folder);
  if (local === 'open') return 'local';
  const logins = new LoginFile(environment);
  const scheduler = environment['CCP_SCHEDULER'];
  const known = scheduler ? logins.named(withoutUrl(scheduler)) : logins.all();
  return known.find(({ token }) => token !== null) ?? (local && !scheduler && known.length === 0 ? 'local' : null);
}

/** The login with the address at which its head answers now. If none does, the next use of it says why. */
export async function relocated(login: SavedLogin): Promise<SavedLogin> {
  if (!login.headAddresses?.length) return login;
  return { ...login, address: await locateHead(headOfLogin(login)).catch(() => login.address) };
}

async function remoteAddress({ address, fingerprint, token }: SavedLogin): Promise<string> {
  // A head serves a previous certificate only to a client that asks for it by name, which Chromium cannot do.
  if ((await fingerprintAt(address)) !== fingerprint)
    throw new Refusal('unauthenticated', `${address} shows another certificate than before.`);
  const code = await remoteApi({ addresses: [address], fingerprint }, token ?? '')('session.code', {});
  return `https://${address}/#code=${code}`;
}

/** The console's URL, with a one-time sign-in code. Only a login's own address is tried, so pass it `relocated`. */
export function consoleAddress(folder: DataFolder, destination: Destination): Promise<string> {
  return destination === 'local' ? localApi(folder)('session.consoleAddress', {}) : remoteAddress(destination);
}
