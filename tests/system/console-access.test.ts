import { statSync } from 'node:fs';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { callOver } from '../../core/host/http-call.ts';
import { aCluster } from '../support/fixtures.ts';

test('being on loopback gives no access: the console needs its one-use code and its own origin', async () => {
  const cluster = await aCluster();
  const address = new URL(await cluster.api('session.consoleAddress', {}));
  const call = (name, input, token = '', headers = {}) =>
    callOver(
      {
        token,
        request: (options) => request(address.origin, { ...options, headers: Object.assign(headers, options.headers) }),
      },
      name,
      input,
    );

  expect(address.hostname).toBe('127.0.0.1');
  expect(statSync(cluster.folder.path).mode & 0o777).toBe(0o700);
  await expect(call('jobs.list', {})).rejects.toMatchObject({ code: 'unauthenticated' });

  const code = address.hash.slice('#code='.length);
  const { token } = await call('session.redeem', { code });
  await expect(call('session.redeem', { code })).rejects.toMatchObject({ code: 'unauthenticated' });
  expect(await call('jobs.list', {}, token)).toEqual({ rows: [], total: 0 });
  await expect(call('jobs.list', {}, token, { origin: 'http://site.example' })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(call('jobs.list', {}, token, { host: 'site.example' })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(
    call('jobs.list', { sort: { column: 'id; DROP TABLE jobs', descending: false } }, token),
  ).rejects.toMatchObject({ code: 'invalid' });
});
