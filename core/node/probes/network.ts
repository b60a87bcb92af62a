import { lookup } from 'node:dns/promises';
import { on, once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import type { ProbeAnswer, ProbeQuestions, Probes } from '../../contract/probes.ts';
import { messageOf } from '../../model/refusal.ts';

const answerWithinMs = 5000;

async function listenAt(address: string, token: string): Promise<ProbeAnswer<'listen'>[number]> {
  const server = createServer({ noDelay: true }, (caller) => {
    caller.on('error', () => {});
    caller.on('data', (bytes) => (String(bytes) === token ? caller.write(bytes) : caller.destroy()));
  });
  try {
    await once(server.listen(0, address), 'listening');
    return { port: (server.address() as AddressInfo).port };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function timeRoundTrips(
  { address, port }: ProbeQuestions['connect']['peers'][number],
  { token, count }: ProbeQuestions['connect'],
): Promise<ProbeAnswer<'connect'>[number]> {
  const socket = connect({ host: address, port, noDelay: true, timeout: answerWithinMs });
  socket.on('timeout', () => socket.destroy(new Error(`no answer in ${answerWithinMs / 1000} seconds`)));
  try {
    await once(socket, 'connect');
    const echoes = on(socket, 'data', { close: ['close'] });
    const times: number[] = [];
    while (times.length < count) {
      const sentAt = performance.now();
      socket.write(token);
      if (String((await echoes.next()).value) !== token) return { error: 'something other than the node answered' };
      times.push(performance.now() - sentAt);
    }
    return { medianMs: times.sort((a, b) => a - b)[count >> 1] ?? 0 };
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    socket.destroy();
  }
}

async function addressesOf(name: string): Promise<string[]> {
  return (await lookup(name, { all: true }).catch(() => [])).map(({ address }) => address);
}

export const networkProbes: Pick<Probes, 'resolve' | 'listen' | 'connect'> = {
  resolve: ({ names }) => Promise.all(names.map(addressesOf)),
  listen: ({ addresses, token }) => Promise.all(addresses.map((address) => listenAt(address, token))),
  connect: (question) => Promise.all(question.peers.map((peer) => timeRoundTrips(peer, question))),
};
