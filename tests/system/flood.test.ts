import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { aNode } from '../support/nodes.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { gate, openGate, untilJob, upTo } from '../support/tasks.ts';
import { aUser } from '../support/users.ts';

const submit = async (api, tasks, settings = {}) => (await api('jobs.create', { tasks, settings, submit: true })).jobId;
const cores = (max) => ({ size: { unit: 'Core', min: null, max } });
const quick = [{ commandLine: 'true' }];

test("an administrator shrinks, moves and holds a user's sweep, which neither the user nor a restart undoes", async () => {
  const cluster = await aCluster({ cores: 3 });
  await aNode(cluster, { cores: 2 });
  await printed(cluster, 'drover group create Small NODE1');
  const user = await aUser(cluster);
  const jobId = await submit(user, [{ commandLine: 'sleep 0.05', sweep: upTo(100_000) }]);
  const job = () => cluster.api('jobs.get', { jobId });
  const change = (settings) => user('jobs.modify', { jobId, settings });
  await untilJob(cluster, jobId, { cores: 5 });
  // By now the tasks have proved short, and are sent ahead.
  await expect.poll(async () => (await job()).finished).toBeGreaterThan(20);

  await printed(cluster, 'job modify 1 /numcores:1-3 /preemptable:true');
  await untilJob(cluster, jobId, { cores: 3 });
  await printed(cluster, 'job modify 1 /nodegroup:Small');
  await expect.poll(async () => (await job()).currentAllocation).toEqual([{ node: 'NODE1', cores: 2 }]);
  expect(await complaint(cluster, 'job modify 1 /numnodes:1')).toContain('Give its size in cores');
  await change(cores(1));
  await untilJob(cluster, jobId, { cores: 1 });
  await change(cores(3));
  await untilJob(cluster, jobId, { cores: 2 });

  await printed(cluster, 'job hold /user:user1 /message:"Too much I/O."');
  await untilJob(cluster, jobId, { state: 'Queued', cores: 0, running: 0, failed: 0 });
  await user('jobs.hold', { jobIds: [jobId] });
  expect((await user('jobs.release', { jobIds: [jobId] })).refused).toMatchObject([{ code: 'forbidden' }]);
  for (const settings of [cores(4), cores(null), { nodeGroups: [] }, { preemptable: false }])
    await expect(change(settings)).rejects.toThrow('which its owner cannot undo');
  const { finished } = await job();

  await cluster.kill('head');
  await cluster.start();
  await cluster.ended(await cluster.submit(quick, { nodeGroups: ['Small'] }));
  expect(await printed(cluster, 'job why 1')).toMatch(/It is held by .+ Too much I\/O\./);
  expect(await job()).toMatchObject({ finished, cores: 0 });
  expect(await printed(cluster, 'job release /all /yes')).toContain('Released 1 job.');
  await untilJob(cluster, jobId, { cores: 2 });

  await cluster.api('jobs.modify', { jobId, settings: { holdUntil: Date.now() + 3_600_000 } });
  await untilJob(cluster, jobId, { cores: 0, pendingReason: expect.stringContaining('held until') });
  await cluster.api('jobs.modify', { jobId, settings: { holdUntil: Date.now() + 200 } });
  await untilJob(cluster, jobId, { cores: 2, failed: 0 });

  await printed(cluster, 'job cancel 1');
  await cluster.ended(jobId);
  const operator = await aUser(cluster, { name: 'user2', role: 'JobOperator' });
  expect((await operator('jobs.modifyMany', { jobIds: [jobId], settings: cores(9) })).refused).toHaveLength(1);
});

test('a job above its maximum says so, and stays within its template', async () => {
  const cluster = await aCluster({ cores: 2 });
  await cluster.api('cluster.setParameters', { AutomaticShrinkEnabled: false });
  await printed(cluster, 'jobtemplate set Default MaxCores /max:2');
  const jobId = await cluster.submit([{ commandLine: gate('go*'), sweep: upTo(3) }]);
  await untilJob(cluster, jobId, { running: 2 });
  expect(await complaint(cluster, 'job modify 1 /numcores:1-3')).toContain('Under the job template');
  await printed(cluster, 'job modify 1 /numcores:1');
  expect(await printed(cluster, 'job why 1')).toContain('above its maximum of 1 core');
  openGate(cluster, 'go1');
  await untilJob(cluster, jobId, { finished: 1, running: 1, cores: 1 });
});

test('one call acts on many jobs, reports each refusal, and never takes an empty choice for all', async () => {
  const cluster = await aCluster({ cores: 1 });
  const user = await aUser(cluster);
  const own = await cluster.submit([{ commandLine: gate('go') }], { name: 'keep' });
  await Promise.all(Array.from({ length: 30 }, (_, index) => submit(user, quick, { name: `flood${index}` })));
  const everybody = ['/all', "/jobname:'*'", "/user:'CORP\\*'", '/state:Queued'];
  for (const words of ['', '""', '/user:', ...everybody, '/state: /yes', '1 /user:user1'])
    expect(await complaint(cluster, `job cancel ${words}`)).toMatch(/missing|not a job id|no value|\/yes|either/);
  await expect(cluster.api('jobs.cancelMany', {})).rejects.toThrow('at least one filter');
  expect(JSON.parse(await printed(cluster, 'job cancel /all /dryrun /json'))).toHaveLength(31);

  expect(await printed(cluster, "job modify /user:user1 /jobname:'flood1*' /priority:Lowest")).toContain(
    'Changed 11 jobs.',
  );
  expect(await user('jobs.cancelMany', { jobIds: [own, 2, 99] })).toMatchObject({
    done: [2],
    refused: [
      { jobId: own, code: 'forbidden' },
      { jobId: 99, code: 'not-found' },
    ],
  });
  expect(await cluster.shell('job cancel 2 3,4')).toEqual({
    code: 1,
    stdout: 'Canceled 2 jobs. 1 job refused.\n',
    stderr: expect.stringMatching(/^2: Job 2 is Canceled\..*\n$/),
  });
  expect(await printed(cluster, 'job cancel /user:user1')).toContain('Canceled 27 jobs.');
  expect(await printed(cluster, 'job requeue /user:user1 /state:Canceled')).toContain('Requeued 30 jobs.');
  await printed(cluster, 'job modify /user:user1 /priority:Lowest; job cancel /user:user1 /jobname:"flood2*"');
  openGate(cluster, 'go');
  await cluster.ended(31);
  expect(await cluster.ended(own)).toMatchObject({ state: 'Finished', name: 'keep' });
  const queued = { filters: [{ column: 'state', operator: 'in', values: ['Queued', 'Running'] }] };
  await expect.poll(async () => (await cluster.api('jobs.list', queued)).total).toBe(0);
  const { rows } = await cluster.api('jobs.list', { filters: [{ column: 'state', operator: '=', value: 'Finished' }] });
  const starts = rows.map(({ startTime }) => startTime);
  expect(starts).toEqual(starts.toSorted((a, b) => a - b));
});

test('requeuing a parent brings back the jobs that were canceled for it, and no others', async () => {
  const cluster = await aCluster({ cores: 2 });
  const user = await aUser(cluster);
  const needing = (file) => cluster.submit([{ commandLine: `${gate('go')}; test -e ${file}` }]);
  const [first, second] = [await needing('first'), await needing('second')];
  const child = await submit(user, quick, { parentJobIds: [first] });
  const grandchild = await submit(user, quick, { parentJobIds: [child] });
  const ofBoth = await submit(user, quick, { parentJobIds: [first, second] });
  const unwanted = await submit(user, quick, { parentJobIds: [first] });
  const cleanUp = await submit(user, quick, { parentJobIds: [first, grandchild], runIfParentFails: true });
  const states = (...ids) => Promise.all(ids.map(async (id) => (await cluster.ended(id)).state));
  await user('jobs.cancel', { jobId: unwanted });
  openGate(cluster, 'go');
  expect(await states(second, child, grandchild, ofBoth, cleanUp)).toEqual([
    'Failed',
    'Canceled',
    'Canceled',
    'Canceled',
    'Finished',
  ]);

  await cluster.kill('head');
  await cluster.start();
  await printed(cluster, `touch first second; job requeue ${first}`);
  expect(await states(child, grandchild, ofBoth, unwanted)).toEqual(['Finished', 'Finished', 'Canceled', 'Canceled']);
  expect((await cluster.ended(ofBoth)).errorMessage).toBe(`Its parent, job ${second}, failed.`);
  await printed(cluster, `task requeue ${second}.1`);
  expect(await states(ofBoth)).toEqual(['Finished']);

  await printed(cluster, 'job submit /holduntil:60 true; job submit /parentjobids:8 true; job cancel 8');
  expect(await states(9)).toEqual(['Canceled']);
  expect(await printed(cluster, 'job requeue 8 9')).toBe('Requeued 2 jobs.\n');
});
