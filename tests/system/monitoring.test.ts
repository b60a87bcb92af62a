import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { aFreeAddress } from '../support/free-ports.ts';
import { needProgram } from '../support/programs.ts';
import { gate, untilJob } from '../support/tasks.ts';
import { openWebServices } from '../support/web-services.ts';

const manual = readFileSync(path.join(import.meta.dirname, '../../docs/monitoring.md'), 'utf8');

test("Prometheus scrapes the head with the manual's configuration", async (context) => {
  const [prometheus, promtool] = [needProgram(context, 'prometheus'), needProgram(context, 'promtool')];
  const cluster = await aCluster();
  const { address, send } = await openWebServices(cluster, {});
  const inScratch = (name) => path.join(cluster.scratch, name);
  await cluster.shell('drover token create prometheus --scope Metrics >drover.token');
  const [configuration, rules] = [...manual.matchAll(/```yaml\n([^`]*)```/g)].map(([, text]) => text);
  const here = configuration.replace('head.example.org:9443', address);
  writeFileSync(inScratch('prometheus.yml'), `global: { scrape_interval: 200ms }\n${here}`);
  writeFileSync(
    inScratch('drover.pem'),
    JSON.parse(readFileSync(cluster.folder.file('certificates', 'own.json'))).cert,
  );
  writeFileSync(inScratch('rules.yml'), rules);
  execFileSync(promtool, ['check', 'rules', inScratch('rules.yml')]);
  const listen = await aFreeAddress();
  const options = ['--config.file=prometheus.yml', '--storage.tsdb.path=series', `--web.listen-address=${listen}`];
  const server = spawn(prometheus, options, { cwd: cluster.scratch, stdio: 'ignore' });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await exited;
  });

  await cluster.ended(await cluster.submit([{ commandLine: 'false' }]));
  const running = await cluster.submit([{ commandLine: gate('never') }], { exclusive: true });
  await untilJob(cluster, running, { state: 'Running' });
  await cluster.submit([{ commandLine: 'true' }]);
  await cluster.api('cluster.setParameters', { BackupFolder: cluster.scratch });

  const truths = [
    'up == 1',
    'drover_nodes{state="online"} == 1',
    'drover_cores{state="busy"} > 0',
    'drover_jobs{state="queued"} == 1',
    'drover_queue_oldest_wait_seconds > 0',
    'drover_jobs_ended_total{state="failed"} == 1',
    'drover_task_attempts_total{outcome="failed"} == 1',
    'histogram_quantile(0.5, drover_commit_duration_seconds_bucket) > 0',
    'time() - drover_last_backup_timestamp_seconds < 600',
  ];
  const holds = async (query) => {
    const { data } = await (await fetch(`http://${listen}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    return data.result.length === 1;
  };
  for (const query of truths) await expect.poll(() => holds(query), { message: query }).toBe(true);

  const authorization = `Bearer ${readFileSync(inScratch('drover.token'), 'utf8').trim()}`;
  const { text } = await send('GET', '/metrics', undefined, { authorization });
  execFileSync(promtool, ['check', 'metrics'], { input: text });
  for (const [, name] of text.matchAll(/^# TYPE (\S+)/gm)) expect(manual).toContain(`\`${name}\``);
  for (const [name] of rules.matchAll(/drover_\w+/g)) expect(text).toContain(name);

  expect(await send('GET', '/metrics')).toMatchObject({ status: 401 });
  expect(await send('GET', '/healthz')).toMatchObject({ status: 200, text: 'ok\n' });
  await cluster.api('tokens.revoke', { name: 'prometheus' });
  await expect.poll(() => holds('up == 0')).toBe(true);
});

test('/healthz answers 503 until a restore is released', async () => {
  const cluster = await aCluster();
  const { send } = await openWebServices(cluster, {});
  await cluster.shell('drover backup before.tar.gz && drover restore before.tar.gz --replace');
  for (const address of ['/healthz', '/healthz?from=probe'])
    await expect.poll(() => send('GET', address)).toMatchObject({ status: 503, text: 'restore under review\n' });
  await cluster.shell('drover restore --release');
  expect(await send('GET', '/healthz')).toMatchObject({ status: 200, text: 'ok\n' });
});

test('an alert for the webhook waits out a failing receiver and a restart, and its URL stays secret', async () => {
  const posts = [];
  let status = 200;
  const receiver = createServer((request, response) => {
    void json(request).then((body) => {
      if (status === 200) posts.push({ url: request.url, authorization: request.headers.authorization, body });
      response.writeHead(status, { location: '/elsewhere' }).end(request.url);
    });
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void receiver.close());
  const host = `127.0.0.1:${receiver.address().port}`;
  const cluster = await aCluster();
  await expect(cluster.api('webhook.set', { url: 'file:///sesame' })).rejects.toThrow('must begin with https://');
  expect((await cluster.shell(`drover webhook set http://${host}/`)).stderr).toContain('It is asked for');

  const set = `drover webhook set --format Teams <<<'http://me:p%40ss@${host}/sesame?sig=1' && drover webhook test`;
  expect(await cluster.shell(set)).toMatchObject({ code: 0, stderr: '' });
  const card = { type: 'message', attachments: [{ content: { type: 'AdaptiveCard' } }] };
  expect(posts.splice(0)).toMatchObject([
    { url: '/sesame?sig=1', authorization: `Basic ${btoa('me:p@ss')}`, body: card },
  ]);
  status = 302;
  await expect(cluster.api('webhook.test', {})).rejects.toThrow('302 Found');

  status = 503;
  await cluster.api('webhook.set', { url: `http://${host}/sesame` });
  await cluster.api('cluster.setParameters', { LowDiskSpace: 100_000_000, HeartbeatInterval: 1 });
  const failure = 'It answered 503 Service Unavailable';
  await expect.poll(() => cluster.api('webhook.status', {})).toMatchObject({ waiting: [{ failure }] });
  expect(await cluster.api('mail.status', {})).toMatchObject({ waitingCount: 0 });
  await cluster.kill('head');
  status = 200;
  await cluster.start();
  await expect.poll(() => cluster.api('webhook.status', {})).toMatchObject({ waitingCount: 0 });
  expect(posts).toMatchObject([
    { body: { text: expect.stringMatching(/^\[HEAD] HEAD is low on disk space\nHEAD\n/) } },
  ]);

  const { stdout } = await cluster.shell('drover webhook status; drover logs operations; drover logs service HEAD');
  expect(stdout).toContain(failure);
  expect(stdout + readFileSync(`${cluster.folder.database}-wal`, 'latin1')).not.toContain('sesame');
  await cluster.api('webhook.remove', {});
  await expect(cluster.api('webhook.test', {})).rejects.toThrow('No webhook is set');
});
