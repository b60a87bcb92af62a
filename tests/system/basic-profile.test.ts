import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { aCluster } from '../support/fixtures.ts';
import { needProgram, skipFor } from '../support/programs.ts';
import { printed } from '../support/shell-checks.ts';
import { aboutJobs, createActivity, envelope } from '../support/soap.ts';
import { password } from '../support/users.ts';
import { openWebServices } from '../support/web-services.ts';

const schemas = path.resolve('../shared/samples/basic-profile');
const sleeper = createActivity('<app:Executable>sleep</app:Executable><app:Argument>600</app:Argument>');

async function aService() {
  const cluster = await aCluster();
  const { send, address } = await openWebServices(cluster, { user1: 'User', user2: 'User' });
  const post = (message: string) => send('POST', '/HPCBasicProfile', message, { 'content-type': 'text/xml' });
  const call = async (...parts: Parameters<typeof envelope>) => (await post(envelope(...parts))).text;
  return { cluster, address, post, call };
}

test('zeep creates, watches and terminates jobs, and the replies are valid', async (context) => {
  if (!existsSync(schemas)) context.skip(`The standard's WSDL and schemas are not in ${schemas}`);
  needProgram(context, 'xmllint');
  const { cluster, address } = await aService();
  if ((await cluster.shell('/usr/bin/python3 -c "import zeep"')).code !== 0)
    skipFor(context, 'python3-zeep is not installed');

  const client = `${path.resolve('tests/support/zeep-client.py')} ${schemas} https://${address}/HPCBasicProfile`;
  expect(JSON.parse(await printed(cluster, `timeout 120 /usr/bin/python3 ${client} user1 '${password}'`))).toEqual({
    active: 1,
    listedStates: ['Running'],
    nodes: [['HEAD', 4]],
    name: 'Brief',
    words: ['printf', '[%s]', 'a b', '$HOME', ''],
    cancelled: [true, false, false],
    finalStates: ['Finished', 'Failed', 'Cancelled'],
    faults: ['UnsupportedFeatureFault', 'InvalidRequestMessageFault', 'NotAuthorizedFault'],
  });
  expect(await cluster.output({ jobId: 1, task: 1 })).toBe('[a b][$HOME][]');
  expect(await cluster.ended(1)).toMatchObject({ owner: 'user1', usage: { peakCores: 2 } });
  expect(await cluster.ended(3)).toMatchObject({ state: 'Canceled' });

  const checked = await printed(cluster, 'xmllint --nonet --noout --schema schema.xsd reply-*.xml 2>&1');
  expect(checked.match(/ validates$/gm)!.length).toBeGreaterThan(12);
});

test('files, variables and resources reach the job, and come back in its document', async () => {
  const { cluster, call } = await aService();
  const application = `<app:Executable>printenv</app:Executable><app:Argument>WHO</app:Argument>
    <app:Output>out.txt</app:Output><app:WorkingDirectory>${cluster.scratch}</app:WorkingDirectory>
    <app:Environment name="WHO">a &amp; b</app:Environment><app:UserName>CORP\\user1</app:UserName>`;
  const resources = `<jsdl:Resources><jsdl:CandidateHosts><jsdl:HostName>head</jsdl:HostName></jsdl:CandidateHosts>
    <jsdl:ExclusiveExecution>true</jsdl:ExclusiveExecution><jsdl:OperatingSystem><jsdl:OperatingSystemType>
    <jsdl:OperatingSystemName>LINUX</jsdl:OperatingSystemName></jsdl:OperatingSystemType></jsdl:OperatingSystem></jsdl:Resources>`;
  const header = '<wsa:Action soap:mustUnderstand="1">urn:a</wsa:Action><wsa:MessageID>urn:m1</wsa:MessageID>';
  expect(await call(createActivity(application, resources), { header })).toMatch(
    /BESFactoryPortType\/CreateActivityResponse<.*RelatesTo>urn:m1<.*JobId>1</s,
  );
  expect(await cluster.ended(1)).toMatchObject({ settings: { exclusive: true, nodeGroups: ['LinuxNodes'] } });
  expect(readFileSync(path.join(cluster.scratch, 'out.txt'), 'utf8')).toBe('a & b\n');

  const several = await cluster.submit([{ commandLine: 'true' }, { commandLine: 'true' }]);
  expect(await call(aboutJobs('GetActivityDocuments', 1, several))).toMatch(
    /Output>out.txt<.*name="WHO">a &amp; b<.*HostName>head<.*>LINUX<.*JSDL cannot describe it/s,
  );
});

test('a user may watch the activities of another, but not read or end them', async () => {
  const { cluster, call } = await aService();
  await call(sleeper);
  const asOther = (body: string) => call(body, { user: 'user2' });
  expect(await asOther(aboutJobs('GetActivityStatuses', 1, 9))).toMatch(
    /state="(Pending|Running)".*InvalidActivityId/s,
  );
  expect(await asOther(aboutJobs('TerminateActivities', 1))).toMatch(/Cancelled>false<.*NotAuthorizedFault/s);
  expect(await asOther(aboutJobs('GetActivityDocuments', 1))).not.toContain('sleep');
  expect(
    await asOther(createActivity('<app:Executable>id</app:Executable><app:UserName>user1</app:UserName>')),
  ).toContain('NotAuthorizedFault');
  expect((await cluster.api('jobs.list', {})).rows).toMatchObject([{ endTime: null }]);
  expect((await call(aboutJobs('TerminateActivities', 1, 1))).match(/Cancelled>true</g)).toHaveLength(2);
});

test('what is not a call gets a fault that says why', async () => {
  const { post } = await aService();
  const cases: [message: string, status: number, says: string][] = [
    ['', 400, 'not well-formed'],
    [envelope(sleeper).replace('schemas.xmlsoap.org', 'other.example'), 400, 'soap:VersionMismatch'],
    [envelope(sleeper, { header: '<x soap:mustUnderstand="1"/>' }), 400, 'soap:MustUnderstand'],
    [envelope(sleeper).replace(/<wsse:Security.*Security>/, ''), 400, 'wsse:InvalidSecurity'],
    [envelope(sleeper).replace('<wsse:Password', '$& Type="urn:x#PasswordDigest"'), 400, 'Send PasswordText'],
    [envelope('<bes:Explode/>'), 400, 'The operations are'],
    [`<!DOCTYPE x [<!ENTITY a "b">]>${envelope(sleeper)}`, 400, 'DTD is not allowed'],
    [envelope('<a>'.repeat(40)), 400, 'nested over 32 deep'],
    [' '.repeat(2 ** 20 + 1), 413, 'over 1 MB'],
  ];
  for (const [message, status, says] of cases)
    expect(await post(message), says).toMatchObject({ status, text: expect.stringContaining(says) });
});

test('calls and messages are logged without their secrets', async () => {
  const { cluster, call } = await aService();
  await call(
    createActivity('<app:Executable>hostname</app:Executable><app:Environment name="KEY">hush</app:Environment>'),
  );
  await call(aboutJobs('GetActivityDocuments', 1));
  await call(sleeper, { secret: 'hush hush' });
  await call(sleeper, { secret: 'a<hush:b>' });
  const logs = readdirSync(cluster.folder.logs).map((name) =>
    readFileSync(path.join(cluster.folder.logs, name), 'utf8'),
  );
  expect(logs.join()).not.toMatch(new RegExp(`hush|${password}`));
  const shown = await printed(cluster, 'drover logs service HEAD');
  expect(shown).toMatch(/Basic Profile.* user1 CreateActivity job 1\n/);
  expect(shown).toMatch(/Basic Profile Messages.*Request from.*Executable>hostname</s);
  expect(shown).toContain('the password is wrong');
});
