import { hash, randomBytes } from 'node:crypto';

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Secrets are kept and compared only as hashes, so neither a file nor a timing gives one away. */
export function secretHash(secret: string): string {
  return hash('sha256', secret, 'base64url');
}
