import { expect, test } from 'vitest';
import { parseXml } from '../../../formats/xml.ts';
import { readFilterFile, writeFilterFile } from './filter-file.ts';

const job = {
  id: 7,
  owner: 'user1',
  state: 'Validating',
  createTime: 0,
  submitTime: 13 * 3_600_000,
  requeueCount: 0,
  tasks: [{ id: 41, state: 'Finished' }],
};
const plain = { settings: {}, tasks: [{ commandLine: 'a' }, { commandLine: 'b' }] };
const sized = {
  settings: { template: 'Long', project: 'P', excludedNodes: ['N1'], size: { unit: 'Node', min: 2, max: null } },
  tasks: [{ commandLine: 'a *', sweep: { start: 1, end: 9, step: 2 }, size: { unit: 'Node', min: 2, max: 2 } }],
};

async function filtered(definition, edit) {
  const xml = await writeFilterFile(definition, job);
  return readFilterFile(Buffer.from(edit(xml.toString())), definition, xml);
}

test('a job that sets nothing has the attributes that HPC Pack always writes', async () => {
  expect(Object.fromEntries(parseXml(await writeFilterFile(plain, job)).attributes)).toMatchObject({
    JobTemplate: 'Default',
    UnitType: 'Core',
    Project: '',
    MinCores: '1',
    MaxCores: '1',
    AutoCalculateMax: 'true',
    SubmitTime: '1/1/1970 1:00:00 PM',
  });
});

test.each([
  ['Validating', ['41 Submitted', '0 Submitted']],
  ['Running', ['41 Finished', '0 Submitted']],
])('each task of a %s job has an Id and a State', async (state, expected) => {
  const { children } = parseXml(await writeFilterFile(plain, { ...job, state })).children.at(-1)!;
  expect(children.map(({ attributes }) => `${attributes.get('Id')} ${attributes.get('State')}`)).toEqual(expected);
});

test.each([plain, sized, { settings: {}, tasks: [] }])(
  'a file that comes back unchanged changes nothing',
  async (given) => {
    for (const save of [String, (xml) => `\ufeff${xml.replaceAll('\n', '\r\n')}`])
      expect(await filtered(given, save)).toStrictEqual(given);
  },
);

test('only what the filter changed is taken', async () => {
  expect(await filtered(plain, (xml) => xml.replace('Project=""', 'Project="P" ExcludedNodes="N1"'))).toStrictEqual({
    ...plain,
    settings: { project: 'P', excludedNodes: ['N1'] },
  });
  const cap = (xml) => xml.replace('MaxCores="1"', 'MaxCores="4"').replace('Max="true"', 'Max="false"');
  expect((await filtered(plain, cap)).settings).toStrictEqual({ size: { unit: 'Core', min: null, max: 4 } });
  const insert = (xml) => xml.replace('<Tasks>', '<Tasks><Task CommandLine="first" />');
  expect((await filtered(plain, insert)).tasks).toStrictEqual([{ commandLine: 'first' }, ...plain.tasks]);
  const onNode = { commandLine: 'a', size: { unit: 'Node', min: 1, max: 1 } };
  expect((await filtered({ settings: {}, tasks: [onNode] }, insert)).tasks[1]).toStrictEqual(onNode);
});
