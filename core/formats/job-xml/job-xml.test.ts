import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { aJobForXml } from '../../../tests/support/arbitrary-values.ts';
import { propertyRuns } from '../../../tests/support/property-runs.ts';
import { jobDefaults } from '../../model/job-properties.ts';
import { readJobXml, readTaskXml } from './read.ts';
import { writeJobXml } from './write.ts';

const job = (attributes: string, tasks = '<Task CommandLine="x"/>', more = '') =>
  `<Job ${attributes}>${more}<Tasks>${tasks}</Tasks></Job>`;

test('an exported job imports as the same job', async () => {
  const property = fc.property(aJobForXml, (definition) => {
    expect(readJobXml(Buffer.from(writeJobXml(definition)))).toEqual(definition);
  });
  await fc.assert(property, propertyRuns({ seed: 1, numRuns: 300 }));
});

const clean = `<?xml version="1.0" encoding="utf-8"?>
<Job Name="café" IsExclusive="true">
  <EnvironmentVariables><Variable><Name>A</Name><Value>
    1
  </Value></Variable></EnvironmentVariables>
  <Tasks><Task CommandLine="a &gt; b" /></Tasks>
</Job>`;

test.each([
  ['a byte order mark', Buffer.from(`\ufeff${clean}`)],
  ['UTF-16 that declares UTF-8', Buffer.from(`\ufeff${clean}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
  ['UTF-8 that declares UTF-16', Buffer.from(clean.replace('utf-8', 'utf-16'))],
  ['a declared code page', Buffer.from(clean.replace('utf-8', 'windows-1252'), 'latin1')],
  ['CRLF after an empty line', Buffer.from(`\n${clean}`.replaceAll('\n', '\r\n'))],
  ['other capitals', Buffer.from(clean.replace('IsExclusive="true"', 'isexclusive="True"'))],
  ['a prefix', Buffer.from(clean.replaceAll(/<(\/?)(?=\w)/g, '<$1h:').replace('Name=', 'xmlns:h="urn:x" Name='))],
  [
    'stale state',
    Buffer.from(clean.replace('Name=', 'Id="7" State="Running" Progress="40" HoldUntil="2/17/2010 6:02:32 AM" Name=')),
  ],
])('a file with %s reads as the clean one', (_, bytes) => {
  expect(readJobXml(bytes)).toEqual({
    settings: { name: 'café', exclusive: true, environment: { A: '1' } },
    tasks: [{ commandLine: 'a > b' }],
  });
});

test('the 2003 names are read', () => {
  const attributes = 'MinimumNumberOfProcessors="2" MaximumNumberOfProcessors="4" Runtime="00:02:30" AskedNodes="a,b"';
  expect(
    readJobXml(job(attributes, '<Task Name="b" Depend="a" Stdout="o" Runtime="Infinite" CommandLine="x"/>')),
  ).toEqual({
    settings: { size: { unit: 'Core', min: 2, max: 4 }, runTime: 9000, requestedNodes: ['a', 'b'] },
    tasks: [{ name: 'b', dependsOn: ['a'], stdout: 'o', runTime: null, commandLine: 'x' }],
  });
});

test.each([
  ['MinCores="1" MaxCores="1" AutoCalculateMin="true" AutoCalculateMax="1"', { unit: 'Core', min: null, max: null }],
  ['UnitType="Node" MinCores="8" MinNodes="2"', { unit: 'Node', min: 2, max: null }],
  ['MinSockets="2" MaxSockets="3"', { unit: 'Socket', min: 2, max: 3 }],
  ['', undefined],
])('the size of <Job %s>', (attributes, size) => {
  expect(readJobXml(job(attributes)).settings.size).toEqual(size);
});

test.each([
  ['IsParametric="true" EndValue="9"', { start: 1, end: 9, step: 1 }],
  ['Type="Basic" IsParametric="true" StartValue="0" EndValue="0"', undefined],
  ['StartValue="0" EndValue="0" IncrementValue="1"', undefined],
])('the sweep of <Task %s>', (attributes, sweep) => {
  expect(readTaskXml(`<Task CommandLine="x" ${attributes}/>`, jobDefaults).sweep).toEqual(sweep);
});

test('dependency groups become names, through groups that are empty', () => {
  const edges = [
    [1, 2],
    [2, 3],
    [3, 4],
  ].map(([parent, child]) => `<Parent GroupId="${parent}"><Child GroupId="${child}"/></Parent>`);
  const tasks = ['Name="a" GroupId="99"', 'GroupId="2"', 'Name="c" GroupId="4"', 'Type="NodePrep" GroupId="4"'];
  const xml = job(
    '',
    tasks.map((task) => `<Task CommandLine="x" ${task}/>`).join(''),
    `<Dependencies>${edges.join('')}</Dependencies>`,
  );
  expect(readJobXml(xml).tasks.map(({ name, dependsOn }) => [name, dependsOn])).toEqual([
    ['a', undefined],
    ['Group 2', ['a']],
    ['c', ['Group 2']],
    [undefined, undefined],
  ]);
});

test("a node group that every task asks for becomes the job's", () => {
  expect(readJobXml(job('', '<Task CommandLine="x" RequestedNodeGroup="Big"/>'.repeat(2))).settings).toEqual({
    nodeGroups: ['Big'],
  });
});

test.each([
  [job('', '<Task CommandLine="x" RequestedNodeGroup="Big"/>\n<Task CommandLine="y"/>'), 'Line 2: RequestedNodeGroup'],
  [job('', '\n<Task CommandLine="a && b"/>\n\n'), 'Line 2: This is not well-formed XML. Write & as &amp;.'],
  [job('', '\n<Task CommandLine="a">\n'), 'Line 3: This is not well-formed XML'],
  [job('', '\n<Task\nName="a"/>'), 'Line 2: The task has no CommandLine'],
  [job('MinCores="two"'), 'Line 1: MinCores: "two" is not a whole number'],
  [`<!DOCTYPE Job [<!ENTITY a "b">]>${job('')}`, 'A DTD is not allowed'],
  [job('', '<a>'.repeat(40)), 'nested over 32 deep'],
  ['<Task CommandLine="x"/>', 'starts with <Job>'],
  ['', 'root element'],
  [Buffer.from(clean, 'latin1'), 'Save it as UTF-8'],
])('bad file %# is refused with its cause', (source, message) => {
  expect(() => readJobXml(source)).toThrow(message);
});

test('a name that is one letter off is refused, and those of an export are skipped', () => {
  const aJob = (task: string) => `<Job State="Finished" CanGrow="true"><Tasks>${task}</Tasks></Job>`;
  expect(() => readJobXml(aJob('<Task CommandLine="b" DependOn="a"/>'))).toThrow(
    'DependOn is not known. Write DependsOn',
  );
  expect(() => readJobXml(aJob('<Task CommandLine="b"><EnvironmentVariable/></Task>'))).toThrow(
    'Write EnvironmentVariables',
  );
  expect(() => readJobXml('<Job ParentJobId="3"/>')).toThrow('Write ParentJobIds');
  expect(readJobXml(aJob('<Task CommandLine="b" ParentJobId="3" NiceId="1"/>')).tasks).toEqual([{ commandLine: 'b' }]);
});

test('groups that would link millions of pairs of tasks are refused', () => {
  const tasks = Array.from({ length: 5000 }, (_, n) => `<Task Name="t${n}" GroupId="${1 + (n % 2)}" CommandLine="x"/>`);
  const order = '<Dependencies><Parent GroupId="1"><Child GroupId="2"/></Parent></Dependencies>';
  expect(() => readJobXml(job('', tasks.join(''), order))).toThrow('over 5,000,000 links');
});
