/** How the servers learn who calls. */
import type { IncomingMessage } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../model/refusal.ts';
import type { Caller } from '../../model/roles.ts';
import { isToken } from '../../model/tokens.ts';
import type { Head } from '../cluster/head.ts';

export interface Credentials {
  name: string;
  password: string;
}

/** The value of WWW-Authenticate that makes Excel and browsers ask for a name and a password. */
export const basicChallenge = 'Basic realm="Drover", charset="UTF-8"';

/** A token may stand for the password. It says whose it is, so the name is then ignored. */
export async function signIn(head: Head, { name, password }: Credentials, address: string): Promise<Caller> {
  const { tokens, verifier } = head.cluster;
  return isToken(password) ? tokens.verify(password) : verifier.verify(name, password, address);
}

export function bearerIn({ headers }: Pick<IncomingMessage, 'headers'>): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function basicCredentialsIn({ headers }: FastifyRequest): Credentials | undefined {
  const encoded = /^Basic +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  const [, name, password = ''] = /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
  return name === undefined ? undefined : { name, password };
}

/** The caller that the Authorization header proves: a Bearer token, or Basic with a password or a token. */
export async function authenticate(head: Head, request: FastifyRequest): Promise<Caller> {
  const bearer = bearerIn(request);
  if (bearer !== undefined) return head.cluster.tokens.verify(bearer);
  const credentials = basicCredentialsIn(request);
  if (credentials) return signIn(head, credentials, request.ip);
  throw new Refusal('unauthenticated', 'Send a user name and a password by Basic authentication, or a Bearer token.');
}
