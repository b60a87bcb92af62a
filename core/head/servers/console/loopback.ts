import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';

/** The errors of a machine without IPv6, where nobody else can listen on ::1 either. */
const withoutIpv6 = ['EADDRNOTAVAIL', 'EAFNOSUPPORT'];
const maxTries = 10;

export function isLoopbackName(hostname: string): boolean {
  return ['127.0.0.1', 'localhost'].includes(hostname) || hostname.endsWith('.localhost');
}

export function portOf({ server }: FastifyInstance): number {
  return (server.address() as AddressInfo).port;
}

async function listenOnBoth({ server }: FastifyInstance, port: number): Promise<void> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const ipv6 = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => server.emit('connection', socket));
  try {
    await once(ipv6.listen((server.address() as AddressInfo).port, '::1'), 'listening');
  } catch (error) {
    if (withoutIpv6.includes((error as NodeJS.ErrnoException).code ?? '')) return;
    server.close();
    throw error;
  }
}

/**
 * Listens on one port of both loopback addresses: the first wanted port that is free, else any. A browser tries ::1
 * first for a name under .localhost, so whoever had the port there would serve the page in the head's place.
 */
export async function listenOnLoopback(server: FastifyInstance, wantedPorts: number[]): Promise<void> {
  await server.ready();
  for (let tries = 1; ; tries++) {
    try {
      return await listenOnBoth(server, wantedPorts[tries - 1] ?? 0);
    } catch (error) {
      if (tries === maxTries) throw error;
    }
  }
}
