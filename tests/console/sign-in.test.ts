import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createRelay } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stopServices } from '../../core/host/services/start-stop.ts';
import { aConsoleWindow } from '../support/console-window.ts';
import { aBrowserConsole } from '../support/console.ts';
import { aCluster } from '../support/fixtures.ts';
import { aUser } from '../support/users.ts';

const newAddress = async (cluster) => new URL(await cluster.api('session.consoleAddress', {}));

/** Stands in for another program on the head's port, whose page stays in the browser by a service worker. */
async function anotherPageOn(port, host = '127.0.0.1') {
  const worker = `addEventListener('fetch', (event) =>
    event.respondWith(new Response('Another page', { headers: { 'content-type': 'text/html' } })));`;
  const page = `<script>
    navigator.serviceWorker.register('/worker.js');
    navigator.serviceWorker.ready.then(() => document.write('Installed'));
  </script>`;
  const server = createServer(({ url }, response) => {
    const [type, body] = url === '/worker.js' ? ['text/javascript', worker] : ['text/html', page];
    response.writeHead(200, { 'content-type': type }).end(body);
  });
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  // A head lets go of its lock a moment before its port.
  await vi.waitFor(() => once(server.listen(Number(port), host), 'listening'), 10_000);
  return close;
}

const shown = (page) => page.getByText(/No jobs yet|Another page|Installed/).innerText();

test("a page that was served on a dead head's port does not get the next address", async (context) => {
  const cluster = await aCluster();
  const first = await newAddress(cluster);
  const { page } = await aBrowserConsole(context, cluster, 'about:blank');
  await cluster.kill('head');
  const close = await anotherPageOn(first.port);
  await page.goto(first.origin);
  await page.getByText('Installed').waitFor();
  close();
  await page.goto('about:blank');

  await cluster.start();
  const next = await newAddress(cluster);
  expect(next.port).toBe(first.port);
  await page.goto(next.href);
  expect(await shown(page)).toBe('No jobs yet');
});

test('nor does it in the window', async (context) => {
  const cluster = await aCluster();
  const { page, app } = await aConsoleWindow(context, cluster);
  await page.getByText('No jobs yet').waitFor();
  const { origin, port } = new URL(page.url());
  await stopServices(cluster.folder, false);
  const close = await anotherPageOn(port);
  await app.evaluate(({ BrowserWindow }, address) => BrowserWindow.getAllWindows()[0].loadURL(address), origin);
  await page.getByText('Installed').waitFor();
  close();

  await page.evaluate('drover.request("reopen")');
  await expect.poll(() => shown(page).catch(() => 'Installed')).not.toBe('Installed');
  expect(await shown(page)).toBe('No jobs yet');
});

test('the head has its port on ::1 too, where a browser looks first, or takes another port', async (context) => {
  const cluster = await aCluster();
  const { port } = await newAddress(cluster);
  await cluster.kill('head');
  await anotherPageOn(port, '::1').catch(() => context.skip('This machine has no IPv6'));
  await cluster.start();
  const address = await newAddress(cluster);
  expect(address.port).not.toBe(port);
  await expect(once(createServer().listen(Number(address.port), '::1'), 'listening')).rejects.toThrow('EADDRINUSE');
  expect(await shown((await aBrowserConsole(context, cluster, address.href)).page)).toBe('No jobs yet');
});

test("a user's preferences hold at the next address, also through a tunnel", async (context) => {
  const cluster = await aCluster();
  const { page } = await aBrowserConsole(context, cluster);
  const actionsPane = page.getByRole('complementary');
  await actionsPane.waitFor();
  await page.getByRole('menuitem', { name: 'View' }).click();
  await page.getByText('Actions Pane').click();
  await expect.poll(() => cluster.api('preferences.get', {})).toMatchObject({ showActionsPane: false });
  await expect(cluster.api('preferences.set', { long: 'x'.repeat(300_000) })).rejects.toThrow('at most');

  const { port } = await newAddress(cluster);
  const tunnel = createRelay((near) => {
    const far = connect(Number(port), '127.0.0.1');
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(tunnel.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void tunnel.close());
  // The second is for a browser that does not know names under .localhost.
  for (const change of [{}, { hostname: '127.0.0.1' }]) {
    await page.goto(Object.assign(await newAddress(cluster), { port: tunnel.address().port }, change).href);
    expect(await shown(page)).toBe('No jobs yet');
    expect(await actionsPane.count()).toBe(0);
  }
});

test('a draft is saved although the head was away, and the next user of the browser does not get it', async (context) => {
  const cluster = await aCluster();
  const ann = await aUser(cluster, { name: 'ann', role: 'Reporter' });
  await aUser(cluster, { name: 'bob', role: 'Reporter' });
  const ui = await aBrowserConsole(context, cluster, `https://${(await cluster.api('network.status', {})).address}/`);
  await ui.signIn('ann');
  const query = ui.page.getByLabel('Query', { exact: true });
  await ui.goTo('Charts and Reports', 'SQL Queries');
  await ui.page.route('**/preferences.set', (route) => route.abort(), { times: 1 });
  await query.fill('SELECT private');
  await expect.poll(() => ann('preferences.get', {})).toMatchObject({ sqlDraft: { sql: 'SELECT private' } });

  await ui.page.getByRole('menuitem', { name: 'File', exact: true }).click();
  await ui.page.getByRole('menuitem', { name: 'Sign Out' }).click();
  await ui.signIn('bob');
  await ui.goTo('Charts and Reports', 'SQL Queries');
  expect(await query.inputValue()).not.toContain('private');
});
