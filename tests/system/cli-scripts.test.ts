/** The texts that scripts written for HPC Pack take apart, each read the way that such a script does. */
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TestCluster } from '../support/cluster.ts';
import { printed } from '../support/shell-checks.ts';

const cluster = new TestCluster();
const sh = (script: string) => printed(cluster, script);
let finished: number;

beforeAll(async () => {
  await cluster.start({ name: 'HEAD', cores: 4 });
  finished = await cluster.submit([{ commandLine: 'true' }]);
  await cluster.ended(finished);
});
afterAll(() => cluster.remove());

test('the id of a new job is its fourth word, and all that follows the colon', async () => {
  expect(await sh('job new')).toMatch(/^Created job, ID: \d+\n$/);
  expect(await sh('job new | cut -f4 -d " "; job new | cut -f2 -d:')).toMatch(/^\d+\n \d+\n$/);
});

test('a submitted job is announced with a full stop, and no digit comes before its id', async () => {
  const reply = await sh(
    `echo '<Job Name="7"><Tasks><Task CommandLine="true"/></Tasks></Job>' > 9.xml; job submit /jobfile:9.xml 2>&1`,
  );
  const id = /^Job has been submitted. ID: +([0-9]+)\.$/m.exec(reply)[1];
  expect(/\d+/.exec(reply)[0]).toBe(id);
  expect(reply.trim().split(' ').at(-1)).toBe(`${id}.`);
  expect((await cluster.ended(Number(id))).name).toBe('7');
});

test('node list has two header lines, then the name and the state as the first two words', async () => {
  expect(await sh(`drover node list | awk 'NR > 2 { print $1, $2 }'`)).toBe('HEAD Online\n');
  const labels = (await sh('drover node list /format:list')).match(/^\w+( \w+)?/gm);
  expect(labels).toEqual(['Node Name', 'State', 'Max', 'Run', 'IdleResourceCount', 'Availability']);
});

test('job view has State on a later line, and progress that reaches 100%', async () => {
  const view = await sh(`job view ${finished}`);
  expect(view).toMatch(/\nState {27}: Finished\n/);
  expect(view).toMatch(/Progress *: 100%/);
  expect(view).toMatch(/Allocated Nodes +: HEAD\n/);
});

test('each line of a view holds exactly one ": ", even with an empty value or a reason', async () => {
  const held = await sh('job submit /holduntil:60 true | tr -dc 0-9');
  const views = await sh(
    `job view ${held}; job view ${finished} /detailed; task view ${held}.1; task view ${finished}.1`,
  );
  expect(views).toMatch(/Pending Reason +: \w/);
  expect(
    views
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.split(': ').length !== 2),
  ).toEqual([]);
});

test('node listcores has fixed columns and counts cores from 0', async () => {
  const id = await sh('job submit /numcores:4 sleep 600 | tr -dc 0-9');
  await expect
    .poll(() => sh('drover node listcores'))
    .toContain(`\nHEAD - 0             TaskRunning      ${id.padEnd(8)} 1        sleep 600\n`);
  await sh(`job cancel /message: "No longer needed" ${id} /force`);
  expect((await cluster.ended(Number(id))).errorMessage).toContain('No longer needed');
  expect(await sh('drover node listcores /state:idle')).toMatch(
    /^Node Processor {7}State.*\n-{20} -{16} -{8} -{8} -{22}\n(HEAD - \d +Idle\n){4}$/,
  );
});

test('cluscfg view counts nodes and cores', async () => {
  expect(await sh('cluscfg view')).toMatch(
    /Total number of nodes +: 1\n[^]*Unreachable nodes +: 0\nTotal number of cores +: 4\n/,
  );
});

test('drover env gives the commands in capitals, !! and a node that is still Node.js', async () => {
  const script = `eval "$(drover env)"; eval "$(drover env)"
    ID=$(job new /numprocessors:1-2 /askednodes:head, /scheduler:HEAD | cut -f4 -d ' ')
    job add !! -workdir:. echo hello > /dev/null
    JOB SUBMIT /ID:$ID > /dev/null; Job Wait !!; TASK OUTPUT $ID.1
    node LIST /status:Online | tail -1 | cut -c1-4; node -p '6 * 7'`;
  expect(await sh(script)).toBe('hello\nHEAD\n42\n');
});
