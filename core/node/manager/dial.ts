import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { nodePath } from '../../contract/node-protocol.ts';
import type { DataFolder } from '../../host/data-folder.ts';
import { localSocket } from '../../host/local-socket.ts';
import { readCard } from '../../host/service-card.ts';

/** Begins a connection to the head. Its card is read each time, because every start of the head changes the token. */
export function dialHead(folder: DataFolder): WebSocket {
  const card = readCard(folder, 'head');
  if (!card) throw new Error('the head has not started');
  return new WebSocket(`ws://localhost${nodePath}`, {
    createConnection: () => connect(localSocket(folder, 'head')),
    headers: { authorization: `Bearer ${card.token}` },
    perMessageDeflate: false,
    // Masks guard proxies, and none lies on this path. With zeros, ws skips a pass over every byte.
    generateMask: (mask) => mask.fill(0),
  });
}
