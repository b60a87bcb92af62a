import { hash, randomBytes } from 'node:crypto';
import type { Database, Statement } from 'better-sqlite3';
import { Refusal } from '../../model/refusal.ts';

const codeLifeMs = 3_600_000;
const mostCodes = 1000;
const sessionLifeMs = 7 * 86_400_000;

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Secrets are kept and compared only as hashes, so neither a file nor a timing gives one away. */
export function secretHash(secret: string): string {
  return hash('sha256', secret, 'base64url');
}

/** One-use codes, and the sessions that they are traded for. */
export class Sessions {
  readonly #codes = new Map<string, { user: string; expiryTime: number }>();
  readonly #insert: Statement<[string, string, number]>;
  readonly #select: Statement<[string, number], string>;
  readonly #deleteExpired: Statement<[number]>;

  constructor(secrets: Database) {
    this.#insert = secrets.prepare('INSERT INTO sessions (token_hash, user, expiry_time) VALUES (?, ?, ?)');
    this.#select = secrets
      .prepare<[string, number], string>('SELECT user FROM sessions WHERE token_hash = ? AND expiry_time > ?')
      .pluck();
    this.#deleteExpired = secrets.prepare('DELETE FROM sessions WHERE expiry_time <= ?');
  }

  issueCode(user: string): string {
    const code = newSecret();
    const [oldest] = this.#codes.keys();
    if (oldest !== undefined && this.#codes.size >= mostCodes) this.#codes.delete(oldest);
    this.#codes.set(secretHash(code), { user, expiryTime: Date.now() + codeLifeMs });
    return code;
  }

  redeem(code: string): string {
    const issued = this.#codes.get(secretHash(code));
    this.#codes.delete(secretHash(code));
    if (!issued || issued.expiryTime < Date.now()) {
      throw new Refusal(
        'unauthenticated',
        'This console address has been used, or has expired. Run "drover console" for a new one.',
      );
    }
    return this.open(issued.user);
  }

  open(user: string): string {
    const token = newSecret();
    this.#deleteExpired.run(Date.now());
    this.#insert.run(secretHash(token), user, Date.now() + sessionLifeMs);
    return token;
  }

  userOf(token: string): string | undefined {
    return this.#select.get(secretHash(token), Date.now());
  }
}
