import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { fillStore } from '../support/large-store.ts';
import { OrdinaryUser } from '../support/packages.ts';
import { printed } from '../support/shell-checks.ts';

const withLaunchers = 'eval "$(drover env)"';
/** Makes any Node process fail as it starts. */
const withoutNode = 'export NODE_OPTIONS=--no-such-option';

function cardOf(cluster) {
  return readFileSync(cluster.folder.file('launcher.card'), 'utf8').trim().split(' ');
}

/** Takes the head's place in the launchers' card. */
async function standIn(cluster, serve) {
  const server = createServer(serve).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  writeFileSync(
    cluster.folder.file('launcher.card'),
    `${[server.address().port, ...cardOf(cluster).slice(1)].join(' ')}\n`,
  );
}

test('brief commands run in the head with no Node process, and keep every byte of their words', async () => {
  const cluster = await aCluster();
  const script = `${withLaunchers}; ${withoutNode}
    job submit /workdir:. $'/jobname:é \\\\ "q"' printf '[%s]' '' $'two\\nlines' '*'`;
  expect(await printed(cluster, script)).toBe('Job has been submitted. ID: 1.\n');
  expect((await cluster.ended(1)).name).toBe('é \\ "q"');
  expect(await cluster.output({ jobId: 1, task: 1 })).toBe('[][two\nlines][*]');
});

test("a command that reads the caller's files, has another time zone or is a task's, runs as the caller", async () => {
  const cluster = await aCluster();
  for (const command of ['job new /jobfile:job.xml', 'TZ=Asia/Kolkata job new', 'CCP_JOBID=1 job new']) {
    const script = `${withLaunchers}; echo '<Job/>' >job.xml;`;
    expect((await cluster.shell(`${script} ${withoutNode}; ${command}`)).stderr).toContain('--no-such-option');
    expect(await printed(cluster, `${script} ${command}`)).toMatch(/^Created job/);
  }
  expect((await cluster.api('jobs.list', {})).total).toBe(3);
});

test('the head says nothing to a caller without its secret, and a launcher tells nothing to a listener without one', async () => {
  const cluster = await aCluster();
  expect(await text(connect(Number(cardOf(cluster)[0]), '127.0.0.1').end('guess\n'))).toBe('');

  let heard = '';
  await standIn(cluster, (socket) => socket.on('data', (bytes) => (heard += bytes)).write('guess\n'));
  expect(await printed(cluster, `${withLaunchers}; job new /jobname:private`)).toBe('Created job, ID: 1\n');
  expect(heard).toBe(`${cardOf(cluster)[1]}\n`);
});

test('a command whose answer is lost takes effect once', async () => {
  const cluster = await aCluster();
  const [port] = cardOf(cluster);
  await standIn(cluster, (launcher) => {
    const head = connect(Number(port), '127.0.0.1');
    launcher.pipe(head).once('data', (welcome) => {
      launcher.write(welcome);
      head.once('data', () => launcher.destroy());
    });
  });
  expect(await printed(cluster, `${withLaunchers}; job new`)).toBe('Created job, ID: 1\n');
  expect((await cluster.api('jobs.list', {})).total).toBe(1);
});

test('long output comes whole, and a reader may leave early', async () => {
  const cluster = await aCluster();
  await cluster.api('jobs.create', { tasks: [{ commandLine: 'é *', sweep: { start: 1, end: 5000, step: 1 } }] });
  const command = 'job listtasks 1 /expand';
  const hosted = `${withLaunchers}; ${withoutNode}; ${command}`;
  expect(await printed(cluster, hosted)).toBe(await printed(cluster, command));
  expect(await printed(cluster, `${hosted} | head -1`)).toMatch(/^Task Id.*\n$/);
  expect(await cluster.shell(`${hosted} >/dev/full`)).toMatchObject({ code: 1 });
});

test('a list too long for the head is left to the Node entry, and printed once', async () => {
  const cluster = await aCluster();
  await fillStore(cluster, { jobs: 20_000, subtasks: 10_000 });
  for (const [command, rows] of [
    ['job list /all', 20_002],
    ['job listtasks 1 /expand /format:table', 10_000],
  ]) {
    expect((await cluster.shell(`${withLaunchers}; ${withoutNode}; ${command}`)).stderr).toContain('--no-such-option');
    const list = await printed(cluster, `${withLaunchers}; ${command}`);
    expect(list).toBe(await printed(cluster, command));
    expect(list.trimEnd().split('\n')).toHaveLength(rows + 2);
  }
});

test('with no DROVER_HOME, brief and other commands reach the cluster that the launchers came from', async () => {
  const cluster = await aCluster();
  const script = `${withLaunchers}; unset DROVER_HOME; job submit true; job wait 1; node list`;
  expect(await printed(cluster, script)).toMatch(/HEAD +Online/);
});

test('words from standard input, as the PowerShell module sends them, reach the Node entry', async () => {
  const script = `${withLaunchers}; echo '["job", "new"]' | drover --words-from-stdin`;
  expect(await printed(await aCluster(), script)).toBe('Created job, ID: 1\n');
});

test("a package's commands find the owner's head with no Node process, and start Node for all else", async () => {
  const user = new OrdinaryUser();
  await user.installPackage();
  await user.shell('drover start');
  expect(await user.shell(`${withoutNode}; job submit true`)).toBe('Job has been submitted. ID: 1.');
  await user.shell('job wait 1');
  await expect(user.shell('XDG_DATA_HOME=~/other job new')).rejects.toThrow('No head node is running');
  expect(await user.shell(`export HOME=/ DROVER_HOME=${user.folder.path}; ${withoutNode}; job new`)).toContain('ID: 2');
});

test("a package's commands give the Node entry to whoever does not own the data folder", async (context) => {
  context.skip(process.getuid() !== 0, 'It takes root to be two accounts.');
  const user = new OrdinaryUser();
  await user.installPackage();
  await user.shell('drover start');
  const asRoot = (more) =>
    spawnSync('job', ['new'], {
      env: { ...user.options.env, DROVER_HOME: user.folder.path, ...more },
      encoding: 'utf8',
    });
  expect(asRoot({ NODE_OPTIONS: '--no-such-option' }).stderr).toContain('--no-such-option');
  expect(asRoot({}).stdout).toBe('Created job, ID: 1\n');
});
