import type { Api } from '../../core/contract/api.ts';

const tokenKey = 'drover.token';

/**
 * Kept in memory only. Whoever takes the head's port while it is down gets the token, and by serving a reload also what
 * the tab has stored. The token dies with the head, and only this key makes the next one.
 */
let key: CryptoKey | null = null;

const bytesOf = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

export function token(): string | null {
  return sessionStorage.getItem(tokenKey);
}

/** Takes up the session that the code opens. With none, or a spent one, takes up the tab's own. */
export async function openSession(head: Api, code: string | null): Promise<void> {
  const opened = code === null ? null : await head('session.redeem', { code }).catch(() => null);
  if (opened) sessionStorage.setItem(tokenKey, opened.token);
  const secret = token() === null ? null : await head('session.key', {}).catch(() => null);
  if (secret === null) return;
  key = await crypto.subtle.importKey('raw', bytesOf(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
}

/** Answers the challenge of a head that has restarted. False if that gives nothing but the token that it `refused`. */
export async function resumeSession(head: Api, refused: string | null): Promise<boolean> {
  if (key === null || refused === null) return false;
  const proof = await crypto.subtle.sign('HMAC', key, bytesOf(await head('session.challenge', {})));
  const hex = Array.from(new Uint8Array(proof), (byte) => byte.toString(16).padStart(2, '0')).join('');
  sessionStorage.setItem(tokenKey, `${refused.split('.')[0]}.${hex}`);
  return token() !== refused;
}
