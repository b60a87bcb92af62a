import { plainFingerprint } from '../../host/client/pinned-tls.ts';
import { usageError } from './errors.ts';

/** `source` is the option or the variable that the text came from. */
export function fingerprintFrom(source: string, typed: string): string {
  const fingerprint = plainFingerprint(typed);
  if (!/^[\da-f]{64}$/.test(fingerprint)) throw usageError(`${source} takes the 64 hex digits of a SHA-256.`);
  return fingerprint;
}
