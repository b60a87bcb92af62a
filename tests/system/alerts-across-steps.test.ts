import { once } from 'node:events';
import { createServer } from 'node:http';
import os from 'node:os';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dayMs } from '../../core/model/days.ts';
import { HeadRig } from '../support/head-rig.ts';

/** A head whose webhook turns away the first `refusals` messages. */
async function aHeadWithWebhook(refusals) {
  let steppedMs = 0;
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  vi.spyOn(os, 'uptime').mockImplementation(() => (Date.now() - steppedMs) / 1000);
  const received = [];
  async function answer(request, response) {
    const body = await text(request);
    if (refusals-- > 0) response.statusCode = 503;
    else received.push(body);
    response.end();
  }
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const rig = new HeadRig([1, 1]);
  onTestFinished(async () => {
    await rig.remove();
    server.close();
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  for (const wire of rig.wires) rig.connect(wire);
  await rig.exchange();
  await rig.api('cluster.setParameters', { EmailAlertInterval: 1 });
  await rig.api('webhook.set', { url: `http://127.0.0.1:${server.address().port}/`, format: 'Slack' });
  const { nodes, services } = rig.head.cluster;
  const setAside = (name) =>
    services.journal.change(() => nodes.setProblem(nodes.get(name), 'health', { health: 'Error', message: 'Hot.' }));
  function stepBack() {
    steppedMs -= dayMs;
    vi.setSystemTime(Date.now() - dayMs);
  }
  return { rig, received, setAside, stepBack };
}

test('after the clock is set back, an alert that waits is tried again on time', async () => {
  const { rig, received, setAside, stepBack } = await aHeadWithWebhook(2);
  await setAside('N0');
  await expect.poll(() => rig.rows('SELECT 1 FROM mail_outbox WHERE tries > 0')).toHaveLength(1);
  stepBack();
  await expect.poll(() => received).toEqual([expect.stringContaining('N0 is set aside')]);
});

test('after the clock is set back, a new alert does not wait for it to catch up', async () => {
  const { received, setAside, stepBack } = await aHeadWithWebhook(0);
  await setAside('N0');
  await expect.poll(() => received).toHaveLength(1);
  stepBack();
  await setAside('N1');
  await expect.poll(() => received[1]).toContain('N1 is set aside');
});
