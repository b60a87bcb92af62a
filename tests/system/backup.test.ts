import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backUpBeforeMigrating } from '../../core/head/kernel/store/before-migration.ts';
import { databases } from '../../core/head/kernel/store/migrations/index.ts';
import { joinCluster } from '../../core/host/client/join.ts';
import { stopServices } from '../../core/host/services/start-stop.ts';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { anInvitation, aNode } from '../support/nodes.ts';
import { cores, gate, linesOf, openGate, untilJob, upTo } from '../support/tasks.ts';

async function backUp(cluster, name = 'backup.tar.gz') {
  expect(await cluster.shell(`drover backup ${name}`)).toMatchObject({ code: 0, stderr: '' });
  return path.join(cluster.scratch, name);
}

test('a head restored on another machine keeps its nodes and results, reuses no id, and holds the rest', async () => {
  const old = await aCluster();
  await aNode(old);
  const onNode = { requestedNodes: ['NODE1'], size: cores(1) };
  const done = await old.submit([{ commandLine: 'echo kept' }]);
  await old.ended(done);
  const running = await old.submit(
    [{ commandLine: `echo first >> runs; ${gate('go')}` }, { commandLine: 'echo second >> runs' }],
    onNode,
  );
  const queued = await old.submit([{ commandLine: 'echo queued >> runs' }], { parentJobIds: [running] });
  await expect.poll(() => linesOf(old, 'runs')).toEqual(['first']);
  const invitation = await anInvitation(old);
  const file = await backUp(old);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const forgotten = await old.submit([{ commandLine: 'true' }]);
  await old.ended(forgotten);
  await old.kill('head');
  const head = aStoppedCluster();
  expect((await head.shell(`drover restore ${file}`)).stdout).toContain('2 unfinished jobs are held');
  expect(await head.output({ jobId: done, task: 1 })).toBe('kept\n');

  openGate(old, 'go');
  await untilJob(head, running, { finished: 1, running: 0, pendingReason: expect.stringContaining('restored') });
  await head.kill('head');
  await head.start();
  const fresh = await head.submit([{ commandLine: 'true' }], onNode);
  expect(fresh).toBeGreaterThan(forgotten + 10_000);
  expect(await head.ended(fresh)).toMatchObject({ state: 'Finished' });
  expect(linesOf(old, 'runs')).toEqual(['first']);
  const newcomer = aStoppedCluster();
  await expect(joinCluster(newcomer.folder, invitation, { name: 'NODE2' })).rejects.toThrow('restored from a backup');

  await head.shell('drover restore --release');
  await head.ended(queued);
  expect(linesOf(old, 'runs')).toEqual(['first', 'second', 'queued']);
  expect(await joinCluster(newcomer.folder, invitation, { name: 'NODE2' })).toMatchObject({ state: 'Online' });
});

test('a backup of a busy cluster is whole, and restoring over it sets the present data aside', async () => {
  const cluster = await aCluster();
  const sweep = await cluster.submit([{ commandLine: 'true', type: 'ParametricSweep', sweep: upTo(1_000_000) }]);
  const doomed = await cluster.submit([{ commandLine: 'echo ran >> runs' }], { parentJobIds: [sweep] });
  await untilJob(cluster, sweep, { state: 'Running' });
  await backUp(cluster);
  await cluster.shell(`job cancel ${sweep}`);
  await cluster.ended(sweep);
  const last = await cluster.submit([{ commandLine: 'true' }]);

  expect((await cluster.shell('drover restore backup.tar.gz')).stderr).toContain('Add --replace');
  const restored = JSON.parse((await cluster.shell('drover restore backup.tar.gz --replace --json')).stdout);
  expect(restored.jobs.map(({ id }) => id)).toEqual([sweep, doomed]);
  expect(readdirSync(restored.replacedFolder)).toEqual(expect.arrayContaining(Object.keys(databases)));
  await expect(cluster.api('jobs.get', { jobId: last })).rejects.toMatchObject({ code: 'not-found' });
  await untilJob(cluster, sweep, { running: 0, cores: 0 });
  expect((await cluster.shell('drover logs operations --search restor')).stdout).toMatch(
    /Restoring the cluster \(.+\)\n.*backup\.tar\.gz, made at \d{4}-/,
  );

  await cluster.shell(`job cancel ${sweep}`);
  expect(await cluster.ended(doomed)).toMatchObject({ state: 'Canceled' });
  expect(await cluster.api('backup.review', {})).toMatchObject({ jobs: [] });
});

test('a file that is no whole backup is refused, and the cluster runs on', async () => {
  const cluster = await aCluster();
  const bytes = readFileSync(await backUp(cluster));
  const flipped = Buffer.from(bytes).fill(7, bytes.length - 2000, bytes.length - 1990);
  const files = { cut: bytes.subarray(0, -200), flipped, text: 'not a backup', empty: '' };
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(path.join(cluster.scratch, name), content);
    expect((await cluster.shell(`drover restore ${name} --replace`)).stderr).toContain('not a whole Drover backup');
  }
  expect((await cluster.shell('drover backup backup.tar.gz')).stderr).toContain('exists already');
  expect((await cluster.shell('drover restore . --replace')).stderr).toMatch(/The newest is .*backup\.tar\.gz/);
  expect(await cluster.api('backup.review', {})).toBeNull();
  expect(readdirSync(cluster.folder.path).join()).not.toMatch(/draft|replaced/);
});

test('backups go to the chosen folder, where only the latest are kept, and a failure is logged', async () => {
  const cluster = await aCluster();
  const oldest = 'nightly-HEAD-20200101T020000000Z.tar.gz';
  const spared = ['nightly-HEAD-20200102T020000000Z.tar.gz', 'nightly-HEAD-2-20200101T020000000Z.tar.gz', 'notes.txt'];
  for (const name of [oldest, ...spared]) writeFileSync(path.join(cluster.scratch, name), '');
  await cluster.api('cluster.setParameters', { BackupFolder: cluster.scratch, BackupsKept: 2 });
  await expect.poll(() => existsSync(path.join(cluster.scratch, oldest))).toBe(false);
  expect(readdirSync(cluster.scratch).filter((name) => !spared.includes(name))).toEqual([
    expect.stringMatching(/^nightly-HEAD-\w+\.tar\.gz$/),
  ]);
  expect(readdirSync(cluster.scratch)).toHaveLength(4);

  // An old backup that cannot be deleted is a fault that no check of the folder foresees.
  mkdirSync(path.join(cluster.scratch, oldest));
  await cluster.api('cluster.setParameters', { BackupFolder: cluster.scratch });
  const log = cluster.folder.file('logs', 'head.log');
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toMatch(/automatic backup failed/);
});

test('data is backed up before a migration, and only then', async () => {
  const cluster = await aCluster();
  await stopServices(cluster.folder, false);
  backUpBeforeMigrating(cluster.folder, databases);
  expect(existsSync(cluster.folder.file('backups'))).toBe(false);

  backUpBeforeMigrating(cluster.folder, { ...databases, 'output.db': [...databases['output.db'], ['SELECT 1']] });
  const file = cluster.folder.file('backups', ...readdirSync(cluster.folder.file('backups')));
  expect(await aStoppedCluster().shell(`drover restore ${file}`)).toMatchObject({ code: 0 });
});

test('with an interval, a backup is made at once, and older ones of its series are thinned out', async () => {
  const cluster = await aCluster();
  const folder = cluster.folder.file('backups');
  const at = (minute) => `recent-HEAD-20200101T02${minute}00000Z.tar.gz`;
  const others = ['nightly-HEAD-20200101T021100000Z.tar.gz', 'recent-HEAD-29990101T000000000Z.tar.gz'];
  mkdirSync(folder);
  for (const name of [...[10, 11, 12, 13, 14, 15, 16, 17].map(at), ...others])
    writeFileSync(path.join(folder, name), '');
  await cluster.shell('cluscfg setparams BackupInterval=5');
  await expect
    .poll(async () => (await cluster.shell('drover logs operations --search backup')).stdout)
    .toContain('recent-HEAD');

  const made = readdirSync(folder).filter((name) => statSync(path.join(folder, name)).size > 0);
  expect(readdirSync(folder).sort()).toEqual([...[10, 13, 14, 15, 16, 17].map(at), ...others, ...made].sort());
  expect(await aStoppedCluster().shell(`drover restore ${path.join(folder, ...made)}`)).toMatchObject({ code: 0 });
});
