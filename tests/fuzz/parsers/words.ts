/** A typed line is split into words, and those into a command's options and operands. */
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { loaded, type Command, type Member } from '../../../core/cli/command.ts';
import { parseArguments } from '../../../core/cli/parsing/arguments.ts';
import { drover } from '../../../core/cli/registry.ts';
import { joinWords } from '../../../core/formats/shell-words.ts';
import { isProgramPath, splitWindowsLine } from '../../../core/formats/windows-words.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import type { Parser } from '../parser.ts';
import { aTextOf } from './values.ts';

async function commandsOf(member: Member, path: string): Promise<[string, Command][]> {
  const found = await loaded(member);
  if (!('commands' in found)) return [[path, found]];
  const members = Object.entries(found.commands).map(([name, each]) => commandsOf(each, `${path} ${name}`));
  return (await Promise.all(members)).flat();
}

const commands = new Map(await commandsOf(drover, 'drover'));

function aLineFor({ options = {}, operands = [] }: Command): fc.Arbitrary<string> {
  const forms = Object.entries(options).map(([name, { kind }]) =>
    aTextOf(kind).chain((text) =>
      fc.constantFrom([`/${name}:${text}`], [`/${name}:`, text], [`--${name}=${text}`], [`--${name}`, text]),
    ),
  );
  return fc
    .array(fc.oneof(fc.constantFrom(['/json'], ['/scheduler:', 'head1'], ['run', 'a b']), ...forms), { maxLength: 4 })
    .map((given) => joinWords([...operands.map(() => '12'), ...given.flat()], 'windows'));
}

const split = (line: string): string[] => splitWindowsLine(line).map(({ word }) => word);

export const words: Parser<string> = {
  valid: fc.oneof(
    // A command is tried as often as it has options.
    ...Array.from(commands, ([path, command]) => ({
      arbitrary: fc.record({ text: aLineFor(command), context: fc.constant(path) }),
      weight: 1 + Object.keys(command.options ?? {}).length,
    })),
  ),
  pieces: [
    '/',
    '-',
    '--',
    ' -- ',
    ':',
    '=',
    '""',
    '\\"',
    ' /env:A1=1',
    ' /requestednodes:n1',
    ' /scheduler: a',
    '.exe',
  ],
  maxLength: 1_000_000,
  check({ text, context }) {
    const argv = split(text);
    assert.deepEqual(split(joinWords(argv, 'windows')), argv);
    argv.forEach(isProgramPath);
    const { words: toRun } = parseArguments(commands.get(context)!, argv);
    assert.deepEqual(toRun, argv.slice(argv.length - toRun.length));
  },
  isRefusal: (error) => error instanceof Refusal,
};
