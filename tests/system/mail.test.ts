import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test, type TestContext } from 'vitest';
import type { TestCluster } from '../support/cluster.ts';
import { runSql } from '../support/damage.ts';
import { aCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { anSmtpServer } from '../support/smtp-server.ts';
import { openWebServices } from '../support/web-services.ts';

async function mailFrom(context: TestContext, cluster: TestCluster) {
  const smtp = await anSmtpServer(context);
  await cluster.api('cluster.setParameters', {
    EmailSmtpServer: smtp.address,
    EmailUseSsl: false,
    EmailFromAddress: 'cluster@example.com',
    EmailAdministrators: 'ops@example.com, root@example.com',
    EmailAlertInterval: 1,
  });
  return smtp;
}

test('mail about a job waits out a busy server and a restart of the head', async (context) => {
  const cluster = await aCluster();
  const smtp = await mailFrom(context, cluster);
  const signIn = 'cluscfg setparams EmailUserName=drover && echo sesame-77 | drover mail password --password-stdin';
  expect(await cluster.shell(`${signIn} && drover mail test`)).toMatchObject({ code: 0, stderr: '' });
  expect(smtp.received).toMatchObject([{ login: 'drover' }]);
  expect(readFileSync(`${cluster.folder.database}-wal`).includes('sesame-77')).toBe(false);

  smtp.setBusy(true);
  const wishes = { notifyOnStart: true, notifyOnCompletion: true, emailAddress: 'user@example.com' };
  await cluster.ended(await cluster.submit([{ commandLine: 'false' }], { ...wishes, name: 'A\r\nBcc: x@example.com' }));
  const failure = expect.stringContaining('Try later');
  await expect.poll(() => cluster.api('mail.status', {})).toMatchObject({ waiting: [{ failure }, { failure }] });
  await cluster.kill('head');
  smtp.setBusy(false);
  await cluster.start();
  await expect
    .poll(() => smtp.subjects.slice(1).toSorted())
    .toEqual([expect.stringMatching(/^\[HEAD] Job 1 .* failed$/), expect.stringMatching(/ started$/)]);
  expect(smtp.received.slice(1).flatMap(({ recipients }) => recipients)).toEqual([
    'user@example.com',
    'user@example.com',
  ]);

  await cluster.ended(
    await cluster.submit([{ commandLine: 'true' }], { ...wishes, emailAddress: 'nobody@example.com' }),
  );
  await expect.poll(() => cluster.api('mail.status', {})).toMatchObject({ waitingCount: 0 });
  const jobId = await cluster.submit([{ commandLine: 'true' }], { notifyOnCompletion: true });
  await cluster.ended(jobId);
  expect(await cluster.api('logs.activity', { jobId, search: 'no valid email address' })).toHaveLength(1);

  await cluster.api('cluster.setParameters', { EmailUseSsl: true });
  await expect(cluster.api('mail.test', {})).rejects.toThrow('STARTTLS');
  expect(smtp.received).toHaveLength(3);
});

test('administrators hear of trouble with nodes in one message, and not again soon', async (context) => {
  const cluster = await aCluster();
  const smtp = await mailFrom(context, cluster);
  await cluster.api('cluster.setParameters', { HeartbeatInterval: 1 });
  const node = await aNode(cluster);
  const setLimit = async (LowDiskSpace: number, health: string) => {
    await cluster.api('cluster.setParameters', { LowDiskSpace });
    await expect.poll(async () => (await cluster.api('nodes.list', {})).rows).toMatchObject([{ health }, { health }]);
  };
  await setLimit(2 ** 31 - 1, 'Warning');
  await expect.poll(() => smtp.subjects).toEqual(['[HEAD] 2 nodes are low on disk space']);
  expect(smtp.received[0].recipients).toEqual(['ops@example.com', 'root@example.com']);

  await setLimit(0, 'OK');
  await setLimit(2 ** 31 - 1, 'Warning');
  await cluster.api('nodeTemplates.create', { name: 'Bad', steps: [{ type: 'command', commandLine: 'false' }] });
  await cluster.api('nodes.assignTemplate', { names: ['HEAD'], template: 'Bad' });
  await node.kill('manager');
  const later = () => smtp.subjects.slice(1).join();
  await expect.poll(later).toContain('NODE1 is unreachable');
  await expect.poll(later).toContain('HEAD is set aside');
  expect(later()).not.toContain('disk');
});

test('administrators hear of a failed backup, and of a stopped node only once it is wanted', async (context) => {
  const cluster = await aCluster();
  const smtp = await mailFrom(context, cluster);
  await cluster.api('cluster.setParameters', { HeartbeatInterval: 1 });
  const { send } = await openWebServices(cluster, {});
  const node = await aNode(cluster);
  await cluster.api('nodes.takeOffline', { names: ['NODE1'] });
  await node.kill('manager');
  await expect.poll(() => cluster.api('nodes.get', { name: 'NODE1' })).toMatchObject({ reachable: false });
  // An alert about the node would come no later than this one.
  await cluster.api('cluster.setParameters', { LowDiskSpace: 2 ** 31 - 1 });
  await expect.poll(() => smtp.subjects).toEqual([expect.stringMatching(/^\[HEAD] [\w ]+ low on disk space$/)]);
  const { token } = await cluster.api('tokens.create', { name: 'scraper', scope: 'Metrics' });
  const scrape = async () => (await send('GET', '/metrics', undefined, { authorization: `Bearer ${token}` })).text;
  expect(await scrape()).toContain('drover_nodes_unreachable 0');
  expect((await cluster.shell('drover node online NODE1')).stderr).toContain('NODE1 is not connected');
  await expect.poll(() => smtp.subjects.slice(1)).toEqual(['[HEAD] NODE1 is unreachable']);
  expect(await scrape()).toContain('drover_nodes_unreachable 1');

  writeFileSync(cluster.folder.file('backups'), '');
  await cluster.api('cluster.setParameters', { BackupInterval: 1 });
  await expect.poll(() => smtp.subjects.slice(2)).toEqual(['[HEAD] The automatic backup failed']);
  expect((await cluster.shell('drover status')).stdout).toMatch(/^Backup +: Failed at/m);
});

test('a job whose mail is dropped from a full outbox says so', async (context) => {
  const cluster = await aCluster();
  await mailFrom(context, cluster);
  await cluster.kill('head');
  runSql(
    cluster.folder.database,
    `INSERT INTO mail_outbox (recipients, subject, body, due_time)
    SELECT 'user@example.com', '', '', ${Date.now() + 3_600_000} FROM thousand a, thousand b WHERE b.n < 10`,
  );
  await cluster.start();
  const jobId = await cluster.submit([{ commandLine: 'true' }], {
    notifyOnCompletion: true,
    emailAddress: 'user@example.com',
  });
  await cluster.ended(jobId);
  expect((await cluster.shell(`job view ${jobId} /history`)).stdout).toContain('No mail was sent. Too much mail');
});
