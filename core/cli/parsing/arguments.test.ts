import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { propertyRuns } from '../../../tests/support/property-runs.ts';
import { Refusal } from '../../model/refusal.ts';
import { cancel } from '../commands/job/control.ts';
import { add, submit } from '../commands/job/create.ts';
import { restart } from '../commands/node/maintenance.ts';
import { parseArguments } from './arguments.ts';

test.each([
  [['/stdOut:a:b', '12', 'x'], { stdout: 'a:b' }, ['x']],
  [
    ['12', '-Type:nodeprep', '--work-dir', '/tmp', 'dir', '/b', '-n'],
    { type: 'NodePrep', workdir: '/tmp' },
    ['dir', '/b', '-n'],
  ],
  [['12', '/usr/bin/x', '/name:a'], {}, ['/usr/bin/x', '/name:a']],
  [['12', '--', '/prog'], {}, ['/prog']],
  [['12', '/env:A=1', '--env=B=2', 'x'], { env: { A: '1', B: '2' } }, ['x']],
  [['12', '--rerunnable', 'false', 'x'], { rerunnable: false }, ['x']],
  [['12', '--exclusive', 'true'], { exclusive: true }, ['true']],
  [['12', '/name:', 'x'], { name: '' }, ['x']],
])('job add %j', (argv, options, words) => {
  expect(parseArguments(add, argv)).toEqual({ options, operands: ['12'], words });
});

test('a value may follow a space after the colon, but is never taken from the id', () => {
  expect(parseArguments(cancel, ['/message:', 'why', '12'])).toMatchObject({
    options: { message: 'why' },
    operands: ['12'],
  });
  expect(parseArguments(cancel, ['/message:', '12'])).toMatchObject({ options: { message: '' }, operands: ['12'] });
});

test.each([
  [['/stdout:', 'rm', 'x'], 'right after the colon'],
  [['/priority', 'x'], 'needs a value'],
  [['/priority:1', '/priority:2', 'x'], 'given twice'],
])('job submit %j is refused', (argv, message) => {
  expect(() => parseArguments(submit, argv)).toThrow(message);
});

test('an empty number unsets a property, and never lifts a limit', () => {
  expect(parseArguments(add, ['12', '/memory:']).options).toEqual({ memory: null });
  expect(() => parseArguments(restart, ['--nodegroup', 'Rack1', '--at-a-time', ''])).toThrow('has no value');
  expect(() => parseArguments(cancel, ['/jobname:old', '/submittime:'])).toThrow('has no value');
});

test('very many words are read', () => {
  const names = Array.from({ length: 20_000 }, (_, place) => `n${place}`);
  const { options } = parseArguments(
    submit,
    names.flatMap((name) => [`/requestednodes:${name}`, `/env:${name}=1`]),
  );
  expect([options.requestednodes, Object.keys(options.env)]).toEqual([names, names]);
  expect(parseArguments(cancel, [...names.flatMap(() => ['/message:', 'why']), '12']).operands).toEqual(['12']);
});

test('every form of an option gives the same value, and leaves the command alone', async () => {
  const property = fc.property(fc.stringMatching(/^[^-].*$/), fc.array(fc.string()), (value, words) => {
    for (const form of [[`/JobName:${value}`], [`-jobname:${value}`], [`--jobname=${value}`], ['--job-name', value]]) {
      const parsed = parseArguments(submit, [...form, 'run', ...words]);
      expect(parsed).toEqual({ options: { jobname: value }, operands: [], words: ['run', ...words] });
    }
  });
  await fc.assert(property, propertyRuns({ seed: 1 }));
});

test('any words are either read or refused', async () => {
  const word = fc.string({
    unit: fc.constantFrom('/', '--', ':', '=', 'env', 'numcores', 'exclusive', 'constructor', '1', ' '),
  });
  const property = fc.property(fc.array(word), (argv) => {
    try {
      expect(parseArguments(add, argv).operands).toHaveLength(1);
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
    }
  });
  await fc.assert(property, propertyRuns({ seed: 2, numRuns: 1000 }));
});
