import type { Context } from './context.ts';
import type { Given, Options } from './parsing/options.ts';

export interface Call<Declared extends Options = Options> {
  /** Only the options that the user gave. */
  options: Given<Declared>;
  operands: string[];
  /** The words of the command to run on the cluster. */
  words: string[];
  json: boolean;
  /** Prints the data as JSON if that was asked for, and otherwise these lines. */
  show: (data: unknown, lines: () => string[]) => Promise<void>;
}

export interface Command<Declared extends Options = Options> {
  summary: string;
  /** Extra paragraphs for the help text. */
  notes?: string[];
  /** `NAME` is required and `[NAME]` is not; the last may end in `...` to take any number. */
  operands?: string[];
  /** The refusal of a word too many, where the usual one would mislead or repeat a secret. */
  extraOperand?: string;
  /** With any of these options, the operands may be left out. */
  inPlaceOfOperands?: string[];
  /** The first word after the operands starts a command to run on the cluster, and ends the options. */
  takesCommand?: boolean;
  options?: Declared;
  /** HPC Pack's options that Drover does not honour, each with what to do instead. */
  refuses?: Record<string, string>;
  /**
   * Set if the command never waits, and uses only the API after its first change. The head may then run it on behalf of
   * a shell launcher.
   */
  brief?: true;
  examples: string[];
  /** Resolves to the exit code, if it is not 0. */
  run(call: Call<Declared>, context: Context): Promise<number | void>;
}

/** A function loads its command on first use, which keeps start-up fast. */
export type Member = Command | CommandGroup | (() => Promise<Command | CommandGroup>);

export interface CommandGroup {
  summary: string;
  commands: Record<string, Member>;
  /** Maps each older name to the current one. */
  aliases?: Record<string, string>;
  /** HPC Pack's commands that Drover does not have, each with what to do instead. */
  refuses?: Record<string, string>;
}

export function command<Declared extends Options>(declaration: Command<Declared>): Command {
  return declaration as Command;
}

export async function loaded(member: Member): Promise<Command | CommandGroup> {
  return typeof member === 'function' ? member() : member;
}
