import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { complaint, printed } from '../support/shell-checks.ts';
import { cores, gate, linesOf, untilJob, upTo } from '../support/tasks.ts';
import { aUser } from '../support/users.ts';

const short = `<JobTemplate Name="Short" Description="Up to an hour">
  <TemplateItem PropertyName="RuntimeSeconds" Default="600" MinVal="1" MaxVal="3600" />
  <TemplateItem PropertyName="MaxCores" Default="2" MinVal="1" MaxVal="2" />
  <TemplateItem PropertyName="Project" Default="Teaching" ValueRange="Teaching,Thesis" />
  <TemplateItem PropertyName="Priority" Default="BelowNormal" ValueRange="Lowest,BelowNormal,Normal" />
</JobTemplate>`;

async function aClusterWithShort() {
  const cluster = await aCluster();
  writeFileSync(path.join(cluster.scratch, 'short.xml'), `\ufeff${short}`, 'utf16le');
  await printed(cluster, 'jobtemplate add short.xml');
  return cluster;
}

test('a template fills in what a job leaves open, and both outlast the head', async () => {
  const cluster = await aClusterWithShort();
  const id = await cluster.submit([{ commandLine: gate('go'), sweep: upTo(4) }], { template: 'SHORT', priority: 0 });
  const settings = { template: 'Short', runTime: 600, project: 'Teaching', priority: 0, size: { max: 2 } };
  await untilJob(cluster, id, { cores: 2, settings });
  await printed(cluster, 'jobtemplate set Short RunTime /default:1 /max:1; job modify 1 /progress:5');
  await cluster.kill('head');
  await cluster.start();
  await untilJob(cluster, id, { cores: 2, settings });
  expect(await printed(cluster, 'jobtemplate view short /detailed')).toMatch(
    /RuntimeSeconds +: default 1 minute; at most 1 minute\n[^]*Granted SubmitJob +: Everyone/,
  );
  expect(await complaint(cluster, 'jobtemplate delete Short')).toContain('queued or running jobs (1)');
});

test('no way of changing a job gets round a limit', async () => {
  const cluster = await aClusterWithShort();
  const refused = (call: Promise<unknown>, words: string) => expect(call).rejects.toThrow(words);
  const template = 'Short';
  expect(await complaint(cluster, 'job submit /jobtemplate:Short /runtime:2:00 true')).toContain(
    '/runtime: Under the job template "Short", Run Time must be at most 1 hour, and is 2 hours.',
  );
  await refused(cluster.submit([], { template: 'Long' }), 'no job template "Long"');
  await refused(cluster.submit([], { template, size: { unit: 'Node', min: 1, max: 1 } }), 'limited in Cores');
  await refused(cluster.submit([{ commandLine: 'true', size: cores(3) }], { template }), 'at most 2');

  const jobId = await cluster.submit([{ commandLine: gate('go') }], { template, runTime: 3000 });
  expect(jobId).toBe(1);
  await untilJob(cluster, jobId, { state: 'Running' });
  for (const settings of [{ runTime: null }, { priority: 2001 }, { project: 'Other' }])
    await refused(cluster.api('jobs.modify', { jobId, settings }), 'Under the job template');
  await refused(cluster.api('jobs.addTasks', { jobId, tasks: [{ commandLine: 'true', size: cores(3) }] }), 'at most 2');

  const held = await cluster.submit([{ commandLine: 'true' }], { holdUntil: Date.now() + 600_000, priority: 4000 });
  await refused(cluster.api('jobs.modify', { jobId: held, settings: { template } }), 'Priority must be at most Normal');

  await cluster.api('jobs.cancel', { jobId, force: true });
  await cluster.ended(jobId);
  await printed(cluster, 'jobtemplate set Short RuntimeSeconds /max:900');
  await refused(cluster.api('jobs.requeue', { jobId }), 'at most 15 minutes');
  const clone = await cluster.api('jobs.clone', { jobId });
  await refused(cluster.api('jobs.submit', clone), 'at most 15 minutes');
  await cluster.api('jobs.submit', { ...clone, settings: { runTime: 60 } });
});

test('templates are exported, copied, guarded and deleted', async () => {
  const cluster = await aClusterWithShort();
  await printed(cluster, 'jobtemplate export Short > copy.xml; jobtemplate add copy.xml /name:Copy');
  const [copy, , original] = await cluster.api('templates.list', {});
  expect(copy?.items).toEqual(original?.items);
  expect(await complaint(cluster, 'jobtemplate add copy.xml')).toContain('/force');
  expect(await complaint(cluster, 'jobtemplate set Copy MaxCores /default:9')).toContain('must be at most 2');
  expect(await complaint(cluster, 'jobtemplate set Copy MaxCore /max:9')).toContain('Did you mean MaxCores?');
  expect(await printed(cluster, 'jobtemplate set Copy RunTime /max:3600')).toContain('at most 2 days 12 hours');
  expect((await cluster.shell('jobtemplate set Copy NodeGroups /required:Labb')).stderr).toContain(
    'no node group named Labb',
  );
  expect(await complaint(cluster, 'job submit /jobtemplate:Copy true')).toContain('"Copy" names the node group Labb');
  expect(await complaint(cluster, 'jobtemplate deny Copy nobody-at-all')).toContain('There is no user');
  expect(await complaint(cluster, 'jobtemplate deny Copy Administrator; job new /jobtemplate:Copy')).toContain(
    'lacks the SubmitJob permission',
  );
  await printed(cluster, 'jobtemplate remove Copy Administrator; job new /jobtemplate:Copy; jobtemplate delete Copy');
  expect(await complaint(cluster, 'jobtemplate delete Default')).toContain('cannot be deleted');
  expect(await printed(cluster, 'jobtemplate list')).toMatch(/^Id.*\n-.*\n1 +Default.*\n2 +Short +Up to an hour.*\n$/);
});

test("a template's node preparation task runs before the job's own", async () => {
  const cluster = await aCluster();
  await printed(cluster, 'jobtemplate set Default NodePrepareTask "/default:echo prepared >> $PWD/order"');
  await cluster.ended(await cluster.submit([{ commandLine: 'echo ran >> order' }]));
  expect(linesOf(cluster, 'order')).toEqual(['prepared', 'ran']);
});

test('users may do with a template what they are granted, and never set its filters', async () => {
  const cluster = await aClusterWithShort();
  const user = await aUser(cluster);
  const [name, job] = ['Short', { settings: { template: 'Short' }, tasks: [{ commandLine: 'true' }], submit: true }];
  const refused = (call: Promise<unknown>) => expect(call).rejects.toMatchObject({ code: 'forbidden' });
  await user('jobs.create', job);
  await refused(user('templates.create', { name: 'Mine' }));
  await refused(user('templates.update', { name }));
  await refused(user('templates.delete', { name }));
  await refused(user('templates.permit', { name, who: 'user1', rights: ['Delete'], granted: true }));

  await printed(cluster, 'jobtemplate deny Short User');
  await refused(user('jobs.create', job));
  await printed(cluster, 'jobtemplate grant Short /user:USER1 /permissions:submitjob,EditTemplate');
  await user('jobs.create', job);
  await user('templates.update', { name, items: { MaxCores: { max: 3 } } });
  await refused(user('templates.update', { name, items: { SubmissionFilters: { default: ['/bin/true'] } } }));
  expect(await user('templates.get', { name })).toMatchObject({ rights: ['SubmitJob', 'EditTemplate'] });
});

test("a user who is added again, or named like a role, has none of that name's permissions", async () => {
  const cluster = await aClusterWithShort();
  const rightsOf = async (api) => (await api('templates.get', { name: 'Short' })).rights;
  const first = await aUser(cluster);
  await printed(cluster, 'for who in user1 JobOperator; do jobtemplate grant Short $who /permissions:Delete; done');
  expect(await rightsOf(first)).toContain('Delete');
  await cluster.api('users.remove', { name: 'user1' });
  for (const name of ['USER1', 'JobOperator'])
    expect(await rightsOf(await aUser(cluster, { name }))).toEqual(['SubmitJob']);
  await cluster.api('users.remove', { name: 'JobOperator' });
  expect(await rightsOf(await aUser(cluster, { name: 'operator', role: 'JobOperator' }))).toContain('Delete');
});

test('a template takes from Default each property that it has no item for', async () => {
  const cluster = await aCluster();
  const submit = (settings) => cluster.submit([{ commandLine: 'true' }], { template: 'Other', ...settings });
  const settingsOf = async (settings) => (await cluster.api('jobs.get', { jobId: await submit(settings) })).settings;
  await cluster.api('templates.create', { name: 'Other', items: { MaxNodes: { max: 1 } } });
  const items = { RuntimeSeconds: { max: 3600 }, ExpandedPriority: { max: 2000 }, MaxCores: { max: 100 } };
  await cluster.api('templates.update', { name: 'Default', items });
  const size = { unit: 'Node', min: 1, max: 1 };
  expect(await settingsOf({ size })).toMatchObject({ runTime: 3600 });
  await expect(submit({ size, runTime: 604_800 })).rejects.toThrow(/at most 1 hour.*takes that limit from Default/);
  await expect(submit({ size, priority: 4000 })).rejects.toThrow('at most Normal');
  await expect(submit({ size: cores(1) })).rejects.toThrow('limited in Nodes');
  expect(await printed(cluster, 'jobtemplate view Other')).toMatch(/RuntimeSeconds +: at most 1 hour \(from Default\)/);
  expect(await printed(cluster, 'jobtemplate export Other')).not.toContain('RuntimeSeconds');

  // Giving a default keeps the limit, and an empty item lifts it, also after an export.
  await printed(cluster, 'jobtemplate set Other RunTime /default:10; jobtemplate set Other Priority /max:');
  await printed(cluster, 'jobtemplate export Other > other.xml; jobtemplate add other.xml /force');
  expect(await settingsOf({ size, priority: 4000 })).toMatchObject({ runTime: 600, priority: 4000 });
  await expect(submit({ size, runTime: 7200 })).rejects.toThrow('at most 1 hour');
});

test("the forms of Microsoft's command reference are read as it says", async () => {
  const cluster = await aCluster();
  const [{ name }] = await cluster.api('users.list', {});
  const rights = async (script: string) => {
    await printed(cluster, script);
    const { permissions } = await cluster.api('templates.get', { name: 'Default' });
    return permissions.filter(({ who }) => who === name).map(({ right, granted }) => (granted ? right : `no ${right}`));
  };
  const who = `'LAB\\${name}'`;
  expect(await rights(`jobtemplate grant Default ${who} /perm:m`)).toEqual(['EditTemplate', 'ChangePermissions']);
  expect(await rights(`jobtemplate deny Default ${who} /perm:S /replace`)).toEqual(['no SubmitJob']);
  expect(await rights(`jobtemplate remove Default ${who}`)).toEqual([]);

  writeFileSync(path.join(cluster.scratch, 'job.xml'), '<Job Name="Filed" Project="Filed" />');
  await printed(cluster, 'job new; job modify 1 /jobfile:job.xml /projectname:Typed; job copy 1');
  expect(await cluster.api('jobs.get', { jobId: 2 })).toMatchObject({ name: 'Filed', project: 'Typed' });
  expect(await printed(cluster, `job list /all /user:${who}`)).toContain('Filed');
  expect(await printed(cluster, 'job view 1 /history /detailed')).toMatch(/^State +: Configuring/m);
});
