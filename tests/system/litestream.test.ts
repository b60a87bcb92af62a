import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { aCluster, aStoppedCluster } from '../support/fixtures.ts';
import { aFreeAddress } from '../support/free-ports.ts';
import { replicate } from '../support/litestream.ts';
import { aNode } from '../support/nodes.ts';
import { needProgram } from '../support/programs.ts';
import { cores, gate, linesOf, openGate, untilJob } from '../support/tasks.ts';

/** The first value that a query gives in what Litestream would restore now. */
async function inReplica(cluster, name, sql) {
  const { code } = await cluster.shell(`rm -f peek*; litestream restore -o peek "file://$PWD/replica/${name}"`);
  if (code !== 0) return undefined;
  const database = new Database(path.join(cluster.scratch, 'peek'));
  const value = database.prepare(sql).pluck().get();
  database.close();
  return value;
}

test("a second machine takes over by the manual's recipe, and no task runs twice", async (context) => {
  needProgram(context, 'litestream');
  const old = await aCluster();
  const standby = await aFreeAddress();
  await old.api('cluster.setParameters', { HeadAddresses: standby });
  const first = replicate(old);
  await aNode(old);
  await expect.poll(() => inReplica(old, 'secrets.db', 'SELECT name FROM members')).toBe('NODE1');
  await expect.poll(() => inReplica(old, 'cluster.db', 'SELECT count(*) FROM nodes')).toBe(2);

  // The databases now have Litestream's tables. In its pause the log begins again, with a commit that it has not seen.
  await first.kill();
  const logBytes = () => statSync(`${old.folder.database}-wal`).size;
  const before = logBytes();
  await old.kill('head');
  await old.start();
  expect(logBytes()).toBeLessThan(before);
  const done = await old.submit([{ commandLine: 'echo kept' }]);
  await old.ended(done);
  const replication = replicate(old);

  const running = await old.submit(
    [{ commandLine: `echo first >> runs; ${gate('go')}` }, { commandLine: 'echo second >> runs' }],
    { requestedNodes: ['NODE1'], size: cores(1) },
  );
  await expect.poll(() => inReplica(old, 'cluster.db', "SELECT 1 FROM subtasks WHERE state = 'Running'")).toBe(1);
  await expect.poll(() => inReplica(old, 'output.db', 'SELECT count(*) FROM chunks')).toBe(1);
  await Promise.all([old.kill('head'), replication.kill()]);

  const head = aStoppedCluster();
  expect(await head.shell(replication.takeOver(standby))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 unfinished job'),
  });
  expect(await head.api('tasks.output', { jobId: done, task: 1 })).toMatchObject({
    base64: btoa('kept\n'),
    cut: false,
  });
  openGate(old, 'go');
  await untilJob(head, running, { finished: 1, running: 0 });
  await head.shell('drover restore --release');
  expect(await head.ended(running)).toMatchObject({ state: 'Finished' });
  expect(linesOf(old, 'runs')).toEqual(['first', 'second']);
});

test('databases from different moments are reconciled, and a set that is not whole is refused', async () => {
  const old = await aCluster();
  const copies = path.join(old.scratch, 'copies');
  mkdirSync(copies);
  const copy = async (name, from = old) => {
    const source = new Database(from.folder.file(name), { readonly: true });
    rmSync(path.join(copies, name), { force: true });
    await source.backup(path.join(copies, name));
    source.close();
  };
  const echo = async (commandLine) => (await old.ended(await old.submit([{ commandLine }]))).id;
  const early = await echo('echo early');
  await echo('echo later');
  await copy('output.db');
  const late = await echo('echo late');
  await copy('cluster.db');

  const head = aStoppedCluster();
  const restore = () => head.shell(`drover restore ${copies} --replace`);
  expect((await restore()).stderr).toContain('it lacks secrets.db');
  writeFileSync(path.join(copies, 'secrets.db'), 'no database');
  expect((await restore()).stderr).toContain('secrets.db is damaged');
  await copy('secrets.db');
  expect(await restore()).toMatchObject({ code: 0 });
  expect(await head.api('tasks.output', { jobId: early, task: 1 })).toMatchObject({ cut: false });
  expect(await head.api('tasks.output', { jobId: late, task: 1 })).toMatchObject({ base64: '', cut: true });

  const unknown = await echo('echo unknown');
  await copy('output.db');
  expect(await restore()).toMatchObject({ code: 0 });
  expect(await head.output({ jobId: late, task: 1 })).toBe('late\n');
  const output = new Database(head.folder.file('output.db'), { readonly: true });
  expect(output.prepare('SELECT * FROM chunks WHERE job_id = ?').all(unknown)).toEqual([]);
  output.close();

  await copy('output.db', head);
  expect((await restore()).stderr).toContain('from before and after a restore');
});
