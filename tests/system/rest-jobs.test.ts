import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeDate } from '../../core/formats/hpc-dates.ts';
import { dayMs } from '../../core/model/days.ts';
import { TestCluster } from '../support/cluster.ts';
import { openWebServices, props, RestClient, valuesOf } from '../support/web-services.ts';

const cluster = new TestCluster();
const forever = { CommandLine: 'sleep 600' };
let rest: RestClient;

beforeAll(async () => {
  await cluster.start({ name: 'HEAD', cores: 8 });
  rest = new RestClient((await openWebServices(cluster, { user1: 'User' })).send, 'user1');
});
afterAll(() => cluster.remove());

async function until(path: string, State: string): Promise<Record<string, string>> {
  await expect.poll(() => rest.values(`${path}?properties=State`)).toEqual({ State });
  return rest.values(path);
}

/** Follows the cursor, sending nothing else with it. */
async function pages(path: string, name: string, between = async () => {}): Promise<string[][]> {
  const found: string[][] = [];
  for (let next: string | undefined = path; next; await between()) {
    const { text, headers } = await rest.send(`GET ${next}`);
    found.push(JSON.parse(text).map((row) => valuesOf(row.Properties)[name]));
    const queryId = headers['x-ms-continuation-queryid'] as string | undefined;
    next = queryId && `${path.split('?')[0]}?queryId=${queryId}`;
  }
  return found;
}

describe('jobs', () => {
  test('a job is made of properties in any case, runs, and shows its output and its own variables', async () => {
    const id = await rest.call('POST /jobs', [
      { name: 'name', value: 'Plain' },
      ...props({ NodeGroups: 'ComputeNodes', nodegroupop: 'Uniform', Priority: 'AboveNormal' }),
    ]);
    const job = `/jobs/${id}`;
    expect(await rest.call(`POST ${job}/tasks`, props({ commandLine: 'echo $A $B é' }))).toBe(1);
    await rest.call(`POST ${job}/envVariables`, props({ A: 'job' }));
    await rest.call(`POST ${job}/customProperties`, props({ Case: '7' }));
    await rest.call(`POST ${job}/tasks/1/envVariables`, props({ B: 'task' }));
    await rest.call(`POST ${job}/tasks/1/customProperties`, props({ Step: 'one' }));
    await rest.call(`PUT ${job}/tasks/1`, props({ Name: 'Say' }));
    for (const line of ['POST /jobs', `POST ${job}/submit`])
      expect(await rest.send(line, props({ UserName: 'CORP\\other' }))).toMatchObject({ status: 403 });
    await rest.call(`POST ${job}/submit`, props({ UserName: 'CORP\\user1', Password: 'unused' }));

    expect(await until(job, 'Finished')).toMatchObject({
      Id: String(id),
      Name: 'Plain',
      Owner: 'user1',
      Priority: 'AboveNormal',
      ExpandedPriority: '3000',
      NodeGroups: 'ComputeNodes',
      NodeGroupOp: 'Uniform',
      AllocatedNodes: 'HEAD',
      IsExclusive: 'False',
      EndTime: expect.stringMatching(/^\d+\/\d+\/\d{4} \d+:\d\d:\d\d [AP]M$/),
    });
    expect(await rest.values(`${job}/tasks/1`)).toMatchObject({
      TaskId: `${id}.1`,
      InstanceId: '0',
      Name: 'Say',
      ExitCode: '0',
      Output: 'job task é\n',
    });
    expect(await rest.values(`${job}/tasks/1/envVariables`)).toEqual({ B: 'task' });
    expect(await rest.values(`${job}/tasks/1/customProperties`)).toEqual({ Step: 'one' });
    expect(await rest.values(`${job}/envVariables?names=A,constructor`)).toEqual({ A: 'job', constructor: '' });
    expect(await rest.values(`${job}/customProperties`)).toEqual({ Case: '7' });
    expect(await rest.values(`/JOBS/${id}/?Properties=name,CanGrow`)).toEqual({ Name: 'Plain', CanGrow: '' });
  });

  test('job XML makes a job, under a template that is listed', async () => {
    expect(await rest.call('GET /jobs/templates')).toContain('Default');
    const xml = '<Job Name="From XML"><Tasks><Task CommandLine="exit 3" /></Tasks></Job>';
    const job = `/jobs/${await rest.call('POST /jobs/jobFile', xml)}`;
    expect(await rest.values(job)).toMatchObject({ Name: 'From XML', State: 'Configuring', JobTemplate: 'Default' });
    await expect(rest.call('POST /jobs/jobFile', '<Job>\n<Tasks>')).rejects.toThrow(/^400 .*Line 2/);
    const long = `<Job><!--${' '.repeat(600_000)}--><Tasks>\n<Task CommandLine="true"/></Tasks></Job>`;
    const longJob = `/jobs/${await rest.call('POST /jobs/jobFile', long)}`;
    expect(await rest.column(`${longJob}/tasks`, 'CommandLine')).toEqual(['true']);
    await expect(rest.call('POST /jobs/jobFile', long.replace('true', ''))).rejects.toThrow(/^400 .*Line 2/);
  });

  test('setting part of a setting keeps the rest, and an empty value gives the default', async () => {
    const sweep = { Type: 'ParametricSweep', StartValue: 2, EndValue: 5, MinCores: 2, MaxCores: 2 };
    const job = await rest.create({ MinCores: 2, MinMemory: 10, RuntimeSeconds: 90 }, { ...forever, ...sweep });
    await rest.call(`PUT ${job}`, props({ MaxCores: 4, MaxMemory: 20 }));
    await rest.call(`PUT ${job}/tasks/1`, props({ EndValue: 9, MaxCores: 3, FailJobOnFailure: true }));
    expect(await rest.values(job)).toMatchObject({ MinCores: '2', MaxCores: '4', MinMemory: '10', MaxMemory: '20' });
    expect(await rest.values(`${job}/tasks/1`)).toMatchObject({
      ...valuesOf(props({ ...sweep, EndValue: 9, MaxCores: 3 })),
      FailJobOnFailureCount: '1',
    });

    await rest.call(`PUT ${job}`, props({ UnitType: 'Node', RuntimeSeconds: '' }));
    expect(await rest.values(job)).toMatchObject({ UnitType: 'Node', AutoCalculateMin: 'True', HasRuntime: 'False' });
    const soon = new Date(Date.now() + 86_400_000).toISOString();
    await rest.call(`PUT ${job}`, props({ HoldUntil: soon }));
    const { HoldUntil } = await rest.values(job);
    await rest.call(`PUT ${job}`, props({ HoldUntil }));
    expect(Date.parse(`${(await rest.values(job))['HoldUntil']} UTC`)).toBe(Date.parse(soon.replace(/\.\d+/, '')));
    await expect(rest.call(`PUT ${job}`, props({ HoldUntil: 'tomorrow' }))).rejects.toThrow(/^400 .*not a time/);
    await expect(rest.call(`PUT ${job}`, props({ State: 'Finished' }))).rejects.toThrow(/^400 .*State.* can be set/);
    await expect(rest.call(`PUT ${job}`, props({ MinCores: 'two' }))).rejects.toThrow(/^400 .*"MinCores: /);
    await expect(rest.call(`POST ${job}/tasks`, props({ ...forever, EndValue: 3 }))).rejects.toThrow('Set Type');
  });

  test('a running job can be renamed; canceled, it keeps the message, cannot be, and can be requeued', async () => {
    const job = await rest.submit({}, forever);
    await until(job, 'Running');
    await rest.call(`PUT ${job}`, props({ Name: 'Renamed' }));
    await rest.call(`POST ${job}/cancel?forced=True`, 'Not needed');
    expect(await until(job, 'Canceled')).toMatchObject({
      Name: 'Renamed',
      ErrorMessage: expect.stringContaining('Not needed'),
    });
    await expect(rest.call(`PUT ${job}`, props({ Name: 'Again' }))).rejects.toThrow(/^409/);
    await rest.call(`POST ${job}/requeue`);
    await until(job, 'Running');
    await rest.call(`POST ${job}/finish`, 'Enough');
    expect((await until(job, 'Finished'))['ErrorMessage']).toContain('Enough');
  });
});

describe('tasks', () => {
  test('canceling a running task fails it, and then its job', async () => {
    const job = await rest.submit({}, forever);
    await until(`${job}/tasks/1`, 'Running');
    await rest.call(`POST ${job}/tasks/1/cancel`, 'Wrong input');
    expect((await until(`${job}/tasks/1`, 'Failed'))['ErrorMessage']).toContain('Wrong input');
    await until(job, 'Failed');
  });

  test('a job that runs until canceled outlives its failed task, which can be requeued and finished', async () => {
    const job = await rest.submit({ RunUntilCanceled: true }, forever);
    const task = `${job}/tasks/1`;
    await until(task, 'Running');
    await rest.call(`POST ${task}/cancel`);
    await until(task, 'Failed');
    await until(job, 'Running');
    await rest.call(`POST ${task}/requeue`, 'Once more');
    await until(task, 'Running');
    await rest.call(`POST ${task}/finish`, 'Good enough');
    expect((await until(task, 'Finished'))['ErrorMessage']).toContain('Good enough');
    await rest.call(`POST ${job}/cancel`);
  });

  test('sub-tasks exist once their job is submitted, and are acted on one by one', async () => {
    const job = await rest.create({}, { CommandLine: 'sleep 60*', Type: 'ParametricSweep', EndValue: 2 });
    const [first, second] = [`${job}/tasks/1/subtasks/1`, `${job}/tasks/1/subtasks/2`];
    const notYet = /^404 .*the specified subtask has not been expanded yet/;
    for (const line of [`GET ${first}`, `POST ${first}/cancel`]) await expect(rest.call(line)).rejects.toThrow(notYet);
    await rest.call(`POST ${job}/submit`);
    await expect(rest.call(`GET ${job}/tasks/1/subtasks/3`)).rejects.toThrow(notYet);
    expect(await until(second, 'Running')).toMatchObject({ TaskId: `${job.slice(6)}.1.2`, CommandLine: 'sleep 602' });
    await expect(rest.call(`PUT ${second}`, props({ Name: 'x' }))).rejects.toThrow(/^409 .*properties of its task/);
    await rest.call(`POST ${second}/cancel?forced=true`);
    await until(second, 'Failed');
    await rest.call(`POST ${second}/requeue`);
    await until(second, 'Running');
    for (const subtask of [first, second]) await rest.call(`POST ${subtask}/finish`);
    await until(job, 'Finished');
  });
});

describe('lists', () => {
  test('tasks are paged both ways, sorted and filtered', async () => {
    const sweep = { CommandLine: 'exit $((* % 2))', IsParametric: true, EndValue: 4 };
    const job = await rest.submit({}, { CommandLine: 'true' }, sweep, { CommandLine: 'true' });
    await until(job, 'Failed');
    const ids = async (query: string) =>
      (await pages(`${job}/tasks?${query}`, 'TaskId')).map((page) =>
        page.map((id) => id.replace(/^\d+\./, '')).join(' '),
      );

    expect(await ids('rowsPerRead=2')).toEqual(['1 2.1', '2.2 2.3', '2.4 3']);
    expect(await ids('rowsPerRead=4&asc=false')).toEqual(['3 2.4 2.3 2.2', '2.1 1']);
    expect(await ids('rowsPerRead=3&sortTasksBy=ExitCode')).toEqual(['1 2.2 2.4', '3 2.1 2.3']);
    expect(await ids('expandParametric=false')).toEqual(['1 2 3']);
    expect(await ids('$filter=TaskState eq Failed')).toEqual(['2.1 2.3']);
    expect(await ids('$filter=TaskStates eq Finished,Running and TaskIds eq 2,3')).toEqual(['2.2 2.4 3']);
    expect(await ids('$filter=TaskInstanceIds eq 0,2')).toEqual(['1 2.2 3']);
    expect(await ids('$filter=ChangeTimeFrom eq 01/02/2001 00:00:00&rowsPerRead=6')).toEqual(['1 2.1 2.2 2.3 2.4 3']);
    expect(await ids('$filter=ChangeTimeFrom eq 01/02/2999 00:00:00')).toEqual(['']);

    const { text, headers } = await rest.send(`GET ${job}/tasks?startRow=5`);
    expect(headers['x-ms-row-count']).toBe('6');
    expect(Object.keys(valuesOf(JSON.parse(text)[0].Properties)).join()).toBe(
      'TaskId,Name,State,CommandLine,ExitCode,ParentJobId,JobTaskId,InstanceId',
    );
    expect(await rest.call(`GET ${job}/tasks?startRow=6`)).toEqual([]);
  });

  test('a cursor misses no job when earlier ones leave the list, even among empty sort keys', async () => {
    const jobs: string[] = [];
    for (const Name of 'abcde') jobs.push(await rest.create({ Name, NodeGroups: 'HeadNodes' }));
    const list = '/jobs?$filter=JobState eq Configuring and NodeGroup eq headnodes&rowsPerRead=2';
    expect((await pages(`${list}&sortJobsBy=StartTime&asc=false`, 'Name')).join(' ')).toBe('e,d c,b a');
    expect((await pages(`${list}&unknown=1&unknown=2`, 'Name')).join(' ')).toBe('a,b c,d e');
    const cancelFirst = () => rest.call(`POST ${jobs.shift()}/cancel`);
    expect((await pages(list, 'Name', cancelFirst)).join(' ')).toBe('a,b c,d e');
  });

  test('a list says why its jobs wait', async () => {
    const job = await rest.submit({ HoldUntil: writeDate(Date.now() + dayMs) }, forever);
    expect(await rest.column('/jobs?asc=false&rowsPerRead=1&properties=pendingreason', 'PendingReason')).toEqual([
      expect.stringContaining('It is held until'),
    ]);
    await rest.call(`POST ${job}/cancel`);
  });

  test('jobs are filtered by owner, by change and by node', async () => {
    await cluster.ended(await cluster.submit([{ commandLine: 'true' }]));
    const job = await rest.submit({ Name: 'On HEAD', RuntimeSeconds: 600 }, forever);
    await until(job, 'Running');
    expect(new Set(await rest.column('/jobs?owner=CORP%5CUser1&rowsPerRead=99', 'Owner'))).toEqual(new Set(['user1']));
    expect(await rest.call('GET /jobs?$filter=ChangeTimeFrom eq 01/02/2999 00:00:00')).toEqual([]);
    expect(await rest.column('/jobs?nodeNames=head&owner=nobody&properties=RuntimeSeconds', 'RuntimeSeconds')).toEqual([
      '600',
    ]);
    const [{ Properties }] = await rest.call('GET /jobs?asc=false&$filter=ChangeTimeFrom eq 01/02/2001 00:00:00');
    expect(Properties).toEqual(
      props({ Id: job.slice(6), Owner: 'user1', Name: 'On HEAD', State: 'Running', Priority: 'Normal' }),
    );
    for (const query of ['rowsPerRead=10001', 'queryId=x', 'sortJobsBy=Colour', '$filter=JobState gt 1', 'asc=up'])
      await expect(rest.call(`GET /jobs?${query}`)).rejects.toThrow(/^400/);
    for (const path of ['/jobs/999', '/jobs/999/tasks', `${job}/tasks/9`])
      await expect(rest.call(`GET ${path}`)).rejects.toThrow(/^404/);
  });
});

test('{} stands for a body that was left out, as generated clients send it', async () => {
  const job = `/jobs/${await rest.call('POST /jobs', {})}`;
  for (const task of [forever, forever, forever]) await rest.call(`POST ${job}/tasks`, props(task));
  for (const action of ['submit', 'tasks/1/finish', 'tasks/2/cancel', 'cancel'])
    await rest.call(`POST ${job}/${action}`, {});
  await until(job, 'Canceled');
  for (const action of ['requeue', 'finish']) await rest.call(`POST ${job}/${action}`, {});
});
