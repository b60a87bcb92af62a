import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { callOver } from '../../core/host/client/http-call.ts';
import { aCluster } from '../support/fixtures.ts';

test('being on loopback gives no access: the console needs its one-use code and its own origin', async () => {
  const cluster = await aCluster();
  const address = new URL(await cluster.api('session.consoleAddress', {}));
  const call = (name, input, token = '', headers = {}) =>
    callOver(
      {
        token,
        request: (options) =>
          request(`http://127.0.0.1:${address.port}`, { ...options, headers: Object.assign(headers, options.headers) }),
      },
      name,
      input,
    );

  expect(address.hostname).toMatch(/^\w+\.localhost$/);
  expect(statSync(cluster.folder.path).mode & 0o777).toBe(0o700);
  await expect(call('jobs.list', {})).rejects.toMatchObject({ code: 'unauthenticated' });

  const code = address.hash.slice('#code='.length);
  const { token } = await call('session.redeem', { code });
  await expect(call('session.redeem', { code })).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await call('jobs.list', {}, token)).toEqual({ rows: [], total: 0 });
  await expect(call('jobs.list', {}, token, { origin: 'http://site.example' })).rejects.toMatchObject({
    code: 'forbidden',
  });
  for (const host of ['site.example', 'localhost.example'])
    await expect(call('jobs.list', {}, token, { host })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(
    call('jobs.list', { sort: { column: 'id; DROP TABLE jobs', descending: false } }, token),
  ).rejects.toMatchObject({ code: 'invalid' });
});

test("a console's token dies with the head, and its session with the head's port", async () => {
  const cluster = await aCluster();
  const call = async (name, token) => {
    const { port } = new URL(await cluster.api('session.consoleAddress', {}));
    return callOver({ token, request: (options) => request(`http://127.0.0.1:${port}`, options) }, name, {});
  };
  const { port } = new URL(await cluster.api('session.consoleAddress', {}));
  const { token } = await cluster.api('session.redeem', { code: await cluster.api('session.code', {}) });
  const key = await call('session.key', token);
  const id = token.split('.')[0];
  const resumed = async () =>
    `${id}.${createHmac('sha256', key)
      .update(await call('session.challenge', ''))
      .digest('hex')}`;

  await cluster.kill('head');
  await cluster.start();
  for (const stale of [token, id])
    await expect(call('session.key', stale)).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await call('jobs.list', await resumed())).toMatchObject({ total: 0 });

  await cluster.kill('head');
  const squatter = createServer();
  // A killed head lets go of its lock a moment before its port.
  await vi.waitFor(() => once(squatter.listen(Number(port), '127.0.0.1'), 'listening'), 10_000);
  onTestFinished(() => void squatter.close());
  await cluster.start();
  await expect(call('jobs.list', await resumed())).rejects.toMatchObject({ code: 'unauthenticated' });
});

test("the console's port can be chosen, and one that is taken is refused", async () => {
  const cluster = await aCluster();
  const portNow = async () => Number(new URL(await cluster.api('session.consoleAddress', {})).port);
  const former = await portNow();
  const squatter = createServer();
  await once(squatter.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void squatter.close());
  const { port } = squatter.address();
  expect((await cluster.shell(`drover start --console-port ${port}`)).stderr).toContain(`Port ${port} is in use`);
  expect(await portNow()).toBe(former);

  await once(squatter.close(), 'close');
  const { stdout } = await cluster.shell(`drover start --console-port ${port} && drover restart && drover status`);
  expect(stdout).toMatch(new RegExp(`Console Port +: ${port}\n`));
  expect(await portNow()).toBe(port);
});
