import type { DataFolder } from '../core/host/data-folder.ts';
import { checkMayBecomeHead } from '../core/host/desktop.ts';
import { readSettings } from '../core/host/folder-settings.ts';
import { localApi } from '../core/host/local-api.ts';
import { LoginFile, type SavedLogin } from '../core/host/logins.ts';
import { readMembership } from '../core/host/membership.ts';
import { fingerprintAt, remoteApi } from '../core/host/pinned-tls.ts';
import { startOrTakeBack } from '../core/host/services.ts';
import { Refusal } from '../core/model/refusal.ts';

export type Destination = 'local' | SavedLogin;

export const logins: LoginFile = new LoginFile(process.env);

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

/** This machine's head. Without one, the head last logged in to; failing that, a new head. Null if the user must say. */
export function firstDestination(folder: DataFolder): Destination | null {
  const local = localHead(folder);
  if (local === 'open') return 'local';
  const known = logins.all();
  return known.find(({ token }) => token !== null) ?? (local && known.length === 0 ? 'local' : null);
}

async function remoteAddress({ address, fingerprint, token }: SavedLogin): Promise<string> {
  // A head still shows a former certificate to those who ask for it, but Chromium cannot ask.
  if ((await fingerprintAt(address)) !== fingerprint)
    throw new Refusal('unauthenticated', `${address} shows another certificate than before.`);
  const code = await remoteApi({ addresses: [address], fingerprint }, token ?? '')('session.code', {});
  return `https://${address}/#code=${code}`;
}

/** An address that works once. The local services are started if they do not run. */
export async function consoleAddress(folder: DataFolder, destination: Destination): Promise<string> {
  if (destination !== 'local') return remoteAddress(destination);
  await startOrTakeBack(folder);
  return localApi(folder)('session.consoleAddress', {});
}
