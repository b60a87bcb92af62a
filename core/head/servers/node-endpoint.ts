import type { Server } from 'node:http';
import { WebSocketServer } from 'ws';
import { nodePath } from '../../contract/node-protocol.ts';
import { limits } from '../../model/limits.ts';
import type { Head } from '../cluster/head.ts';
import { addressesOf } from '../nodes/link/addresses.ts';
import type { NodeIdentity } from '../nodes/link/node-link.ts';
import { bearerIn } from './credentials.ts';

/** Lets node managers connect to a server. `identify` says which node a bearer token belongs to. */
export function serveNodes(server: Server, head: Head, identify: (token: string) => NodeIdentity | undefined): void {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: limits.requestBytes });
  server.on('upgrade', (request, socket, first) => {
    socket.on('error', () => socket.destroy());
    try {
      const { connections } = head.cluster;
      const identity = request.url === nodePath ? identify(bearerIn(request) ?? '') : undefined;
      if (!identity) return void socket.end('HTTP/1.1 401 Unauthorized\r\n\r\n');
      sockets.handleUpgrade(request, socket, first, (webSocket) => {
        const connection = connections.accept(webSocket, identity, addressesOf(request.socket));
        webSocket.on('message', (frame: Buffer) => connection.received(frame.toString()));
        webSocket.on('error', () => webSocket.terminate());
        webSocket.on('close', () => connection.closed());
      });
    } catch {
      // The cluster is being reloaded. The node dials again.
      socket.end('HTTP/1.1 503 Service Unavailable\r\n\r\n');
    }
  });
}
