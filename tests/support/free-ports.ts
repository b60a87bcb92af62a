import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

export async function freePorts(count: number, host: string = '127.0.0.1'): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, host));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** A loopback address at which nothing listens, for a head that does not exist yet. */
export async function aFreeAddress(): Promise<string> {
  // Other tests take their ports on 127.0.0.1, so none of them can take this one meanwhile.
  const host = '127.0.0.2';
  const [port] = await freePorts(1, host);
  return `${host}:${port}`;
}
