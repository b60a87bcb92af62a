/** Serves the console's pages, and the API that they call. */
import { randomBytes } from 'node:crypto';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { contentSecurityPolicy } from '../../../contract/transport.ts';
import { readConsolePort, writeConsolePort } from '../../../host/folder/console-port.ts';
import { installed } from '../../../host/installation.ts';
import type { ServiceContext } from '../../../host/services/run-service.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { Head } from '../../cluster/head.ts';
import { apiServer } from '../api/api-server.ts';
import { isLoopbackName, listenOnLoopback, portOf } from './loopback.ts';

const headers = {
  'content-security-policy': contentSecurityPolicy,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

/**
 * An origin that no page has had before. Whoever held the port while the head was down may have left a service worker
 * or an open page at any earlier one, which could read the code in an address.
 */
export function newConsoleOrigin(server: FastifyInstance): string {
  return `http://${randomBytes(12).toString('hex')}.localhost:${portOf(server)}`;
}

/** Serves the console's files, and turns away calls from any other site's page. */
export async function serveConsolePages(server: FastifyInstance, scheme: 'http' | 'https'): Promise<void> {
  server.addHook('onRequest', async ({ host, headers: { origin } }, reply) => {
    if (origin !== undefined && origin !== `${scheme}://${host}`)
      throw new Refusal('forbidden', 'The console answers only its own page.');
    reply.headers(headers);
  });
  await server.register(fastifyStatic, { root: installed('dist/renderer') });
}

/** Serves the console and its API on loopback. Being on loopback gives no access: every call needs a session. */
export async function serveConsole(head: Head, { folder, log, settings }: ServiceContext): Promise<FastifyInstance> {
  const server = apiServer(head, log, { user: (token) => head.callerOf(token) });
  server.addHook('onRequest', async ({ hostname }) => {
    // Any port will do, so that the console also works through an SSH tunnel.
    if (!isLoopbackName(hostname)) throw new Refusal('forbidden', 'The console answers only at a loopback address.');
  });
  await serveConsolePages(server, 'http');

  // The last port lets an open console find the head again after a restart.
  const last = readConsolePort(folder);
  const chosen = settings.consolePort;
  await listenOnLoopback(
    server,
    [chosen, last].filter((port) => port !== undefined),
  );
  const port = portOf(server);
  if (chosen && port !== chosen) log.write('Warning', `Port ${chosen} cannot be opened, so the console is on ${port}.`);
  if (port !== last) {
    // Whoever holds the old port could pass this head's challenge to an open console, and its answer back.
    head.sessions.endConsoles();
    writeConsolePort(folder, port);
  }
  return server;
}
