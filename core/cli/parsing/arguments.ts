/**
 * Splits a command's arguments into options, operands and a command to run. The other files of this folder declare
 * kinds of option and parse their values.
 */
import { isDeepStrictEqual } from 'node:util';
import { parseValue, syntaxOf } from '../../formats/values.ts';
import type { Command } from '../command.ts';
import { UnknownName, usageError, withSource } from './errors.ts';
import { commonOptions, type Option } from './options.ts';

export interface Arguments {
  options: Record<string, unknown>;
  operands: string[];
  words: string[];
}

interface OptionWord {
  prefix: string;
  name: string;
  value: string | undefined;
}

/** A word with a second slash or a dot is a path, so `/usr/bin/x` and `/run.sh` are not options. */
export function optionWord(word: string): OptionWord | undefined {
  const [, prefix, name, value] = /^(\/|--?)(\?|[a-z][a-z\d-]*)(?:[:=](.*))?$/is.exec(word) ?? [];
  return prefix === undefined || name === undefined ? undefined : { prefix, name, value };
}

function keyOf(name: string): string {
  return name.toLowerCase().replaceAll('-', '');
}

function findOption(command: Command, { prefix, name }: OptionWord): [string, Option] {
  const declared: [string, Option][] = Object.entries({ ...commonOptions, ...command.options });
  const key = keyOf(name);
  const found = declared.find(([own, { aliases }]) => keyOf(own) === key || aliases?.includes(key));
  if (found) return found;
  if (command.refuses && Object.hasOwn(command.refuses, key)) {
    throw usageError(`${prefix}${name} is not supported. ${command.refuses[key]}`);
  }
  const known = declared.map(([own]) => prefix + own);
  throw new UnknownName(`There is no option ${prefix}${name}.`, prefix + name, known);
}

function readValue({ kind, field }: Option, text: string): unknown {
  const value = parseValue(kind, text);
  // An empty number unsets a property. Elsewhere it comes from an unset variable, and ignoring it would lift a limit.
  if (value === null && !field) throw usageError('It has no value. Give it one, or leave it out.');
  if (kind.type === 'integer' && typeof value === 'number' && (value < kind.min || value > kind.max)) {
    throw usageError(`${value} is out of range. Give a number from ${kind.min} to ${kind.max}.`);
  }
  return value;
}

/** An option may be repeated to add to a list or to a set of variables. The earlier value grows in place. */
function combined({ kind }: Option, earlier: unknown, later: unknown): unknown {
  if (earlier === undefined) return later;
  if (kind.type === 'variables' || kind.type === 'licenses') return Object.assign(earlier as object, later);
  if (isDeepStrictEqual(earlier, later)) return later;
  if (!Array.isArray(earlier) || !Array.isArray(later))
    throw usageError('It is given twice, with different values. Keep one.');
  for (const item of later) earlier.push(item);
  return earlier;
}

export function parseArguments(command: Command, argv: readonly string[]): Arguments {
  const declared = command.operands ?? [];
  const required = declared.filter((operand) => !operand.startsWith('['));
  const maxOperands = declared.at(-1)?.includes('...') ? Infinity : declared.length;
  const parsed: Arguments = { options: {}, operands: [], words: [] };
  let place = 0;
  const take = (): string => argv[place++] ?? '';
  let plainPlaces: number[] | undefined;

  /** Whether more than this many of the words that are left are no options. */
  function hasPlainWordsOver(count: number): boolean {
    plainPlaces ??= [...argv.keys()].filter((each) => !optionWord(argv[each]!));
    return count < 0 || (plainPlaces.at(-count - 1) ?? -1) >= place;
  }

  /** Returns an option's value, which in some forms is the next argument. */
  function valueText({ prefix, name, value }: OptionWord, option: Option): string {
    const next = argv[place];
    const plainNext = next !== undefined && next !== '--' && !optionWord(next);
    if (value === '' && plainNext) {
      // Microsoft's examples put a space after the colon, but an empty variable in a script looks the same.
      const needed = required.length - parsed.operands.length;
      if (!command.takesCommand && hasPlainWordsOver(needed)) return take();
      if (command.takesCommand && hasPlainWordsOver(needed + 1))
        throw usageError('Put its value right after the colon, or leave it out.');
    }
    if (value !== undefined) return value;
    if (option.kind.type === 'flag') {
      const isCommand = command.takesCommand === true && place === argv.length - 1;
      return prefix === '--' && /^(true|false)$/i.test(next ?? '') && !isCommand ? take() : 'true';
    }
    if (prefix !== '/' && next !== undefined && !next.startsWith('--')) return take();
    const syntax = option.placeholder ?? syntaxOf(option.kind);
    throw usageError(`It needs a value, as in ${prefix}${name}${prefix === '/' ? ':' : ' '}${syntax}.`);
  }

  let optionsEnded = false;
  while (place < argv.length && parsed.words.length === 0) {
    const word = take();
    const typed = optionsEnded ? undefined : optionWord(word);
    if (typed) {
      const [name, option] = findOption(command, typed);
      const value = withSource(typed.prefix + typed.name, () =>
        combined(option, parsed.options[name], readValue(option, valueText(typed, option))),
      );
      parsed.options[name] = value;
      if (name === 'help') return parsed;
    } else if (word === '--' && !optionsEnded) optionsEnded = true;
    else if (parsed.operands.length < maxOperands) parsed.operands.push(word);
    else if (command.takesCommand) parsed.words = argv.slice(place - 1);
    else
      throw usageError(
        command.extraOperand ??
          `"${word}" is one word too many. Write options as /name:value, and quote values with spaces.`,
      );
  }
  const missing = required[parsed.operands.length];
  const isReplaced = command.inPlaceOfOperands?.some((name) => name in parsed.options);
  if (missing && !isReplaced)
    throw usageError(`${missing.replace('...', '')} is missing. For example: ${command.examples[0]}`);
  return parsed;
}
