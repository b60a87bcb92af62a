import { X509Certificate } from 'node:crypto';
import { app, session } from 'electron';
import type { DataFolder } from '../core/host/data-folder.ts';
import { readSettings } from '../core/host/folder-settings.ts';
import { localApi } from '../core/host/local-api.ts';
import { LoginFile, type SavedLogin } from '../core/host/logins.ts';
import { readMembership } from '../core/host/membership.ts';
import { plainFingerprint, remoteApi } from '../core/host/pinned-tls.ts';
import { startServices } from '../core/host/services.ts';
import { Refusal } from '../core/model/refusal.ts';

const verdicts = { accept: 0, reject: -2 };

async function remoteAddress({ address, fingerprint, token }: SavedLogin): Promise<string> {
  const code = await remoteApi({ addresses: [address], fingerprint }, token ?? '')('session.code', {});
  await app.whenReady();
  session.defaultSession.setCertificateVerifyProc(({ certificate }, answer) => {
    const shown = plainFingerprint(new X509Certificate(certificate.data).fingerprint256);
    answer(shown === fingerprint ? verdicts.accept : verdicts.reject);
  });
  return `https://${address}/#code=${code}`;
}

/** The console of this machine's head. Without one, that of the head last logged in to; failing that, of a new head. */
export async function consoleAddress(folder: DataFolder): Promise<string> {
  const member = readMembership(folder);
  if (member || !readSettings(folder)) {
    const login = new LoginFile(process.env).all().find(({ token }) => token !== null);
    if (login) return remoteAddress(login);
  }
  if (member) {
    throw new Refusal(
      'unauthenticated',
      `This machine is a node of ${member.cluster}. To see its console, first run "drover login ${member.addresses[0]}".`,
    );
  }
  await startServices(folder);
  return localApi(folder)('session.consoleAddress', {});
}
