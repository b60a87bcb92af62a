import type { ServerOptions } from 'node:https';
import type { FastifyInstance } from 'fastify';
import type { ServiceContext } from '../../host/run-service.ts';
import type { Head } from '../head.ts';
import { apiServer } from './api-server.ts';
import { serveConsolePages } from './console-server.ts';
import { serveNodes } from './node-endpoint.ts';

/** All that the TLS port serves: the API, the console and the nodes. It is built anew whenever the port opens. */
export async function networkServer(
  head: Head,
  { log }: ServiceContext,
  https: ServerOptions,
): Promise<FastifyInstance> {
  const options = { https, requestTimeout: 300_000 };
  const server = apiServer(head, log, (token) => head.cluster.users.find(head.sessions.userOf(token) ?? ''), options);
  await serveConsolePages(server, 'https');
  serveNodes(server.server, head, (token) => head.cluster.joining.members.identify(token));
  return server;
}
