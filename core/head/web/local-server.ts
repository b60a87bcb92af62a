import type { FastifyInstance } from 'fastify';
import { claimLocalSocket } from '../../host/local-socket.ts';
import type { ServiceContext } from '../../host/run-service.ts';
import { secretHash } from '../../host/secrets.ts';
import { writeCard } from '../../host/service-card.ts';
import type { Head } from '../head.ts';
import { apiServer } from './api-server.ts';
import { serveNodes } from './node-endpoint.ts';

/** Serves the data folder's owner and the head's own node, on a socket in that folder. */
export async function serveLocally(head: Head, { folder, settings, log }: ServiceContext): Promise<FastifyInstance> {
  const ownerToken = secretHash(writeCard(folder, 'head').token);
  const { owner } = head.cluster.users;
  const server = apiServer(head, log, (token) => (secretHash(token) === ownerToken ? owner : undefined));
  serveNodes(server.server, head, (token) =>
    secretHash(token) === ownerToken ? { name: settings.name, isHead: true } : undefined,
  );
  await server.listen({ path: claimLocalSocket(folder, 'head') });
  return server;
}
