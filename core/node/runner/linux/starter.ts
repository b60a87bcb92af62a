import { accessSync, constants, existsSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import path from 'node:path';
import { trustMs, type Command, type Starter, type Streams, type Tree, type TreeObserver } from '../platform.ts';
import { cannot, PlaceFault } from '../unstartable.ts';
import { environmentTable } from './environment-table.ts';
import { OutputPipe } from './output-pipe.ts';
import { plainWords, steersBash } from './plain-command.ts';
import { fileActions, setTag, spawn } from './spawn.ts';
import type { Trees } from './trees.ts';

const bash = ['/bin/bash', '/usr/bin/bash', '/run/current-system/sw/bin/bash'].find((file) => existsSync(file));

interface LookUp {
  folder: string;
  searchPath: string | undefined;
  program: string | undefined;
  /** Null leaves the command to bash. */
  file: string | null;
  time: number;
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

async function findProgram(program: string, { folder, environment }: Command): Promise<string | null> {
  if (Object.keys(environment.all()).some(steersBash)) return null;
  // Not normalized: ".." after a symbolic link is for the system to resolve.
  const from = (file: string): string => (path.isAbsolute(file) ? file : `${folder}/${file}`);
  if (program.includes('/')) return (await isProgram(from(program))) ? program : null;
  for (const entry of environment.get('PATH')?.split(':') ?? []) {
    if (entry.startsWith('~')) return null;
    const file = `${entry || '.'}/${program}`;
    if (await isProgram(from(file))) return file;
  }
  return null;
}

/** One number tells of a failure to enter the folder and of one to start bash. */
function whyNotStarted(folder: string, errno: number): Error {
  try {
    accessSync(`${folder}/.`, constants.X_OK);
  } catch (error) {
    return unusable(folder, error);
  }
  return bash ? cannot('start the command', { errno }) : new Error('The node has no bash to run the command.');
}

function unusable(folder: string, error: unknown): Error {
  return cannot(`use the working folder ${folder}`, error, PlaceFault);
}

/** Starts a plain command directly, and any other, or one that cannot be started so, through bash. */
export class LinuxStarter implements Starter {
  readonly #trees: Trees;
  #lookUp: LookUp | undefined;
  #line = '';
  #words: ReturnType<typeof plainWords> = null;

  constructor(trees: Trees) {
    this.#trees = trees;
  }

  isPrepared(command: Command): boolean {
    const lookUp = this.#lookUpFor(command);
    return lookUp !== undefined && performance.now() - lookUp.time < trustMs;
  }

  async prepare(command: Command): Promise<void> {
    const { folder, environment } = command;
    await access(`${folder}/.`, constants.X_OK).catch((error: unknown) => {
      throw unusable(folder, error);
    });
    const program = this.#wordsOf(command)?.[0];
    const file = program === undefined ? null : await findProgram(program, command);
    this.#lookUp = { folder, searchPath: environment.get('PATH'), program, file, time: performance.now() };
  }

  start(command: Command, streams: Streams, observer: TreeObserver): Tree {
    const tag = this.#trees.freeTag();
    setTag(tag);
    const pipe = streams.stdout === null || streams.stderr === null ? new OutputPipe(observer) : null;
    let pid: number | undefined;
    try {
      pid = this.#spawn(command, streams, pipe?.writeEnd ?? -1);
      return this.#trees.add(pid, tag, pipe, observer);
    } finally {
      pipe?.handOver();
      if (pid === undefined) pipe?.close();
    }
  }

  #spawn(command: Command, streams: Streams, pipe: number): number {
    const { line, folder, environment } = command;
    environment.set('PWD', folder);
    const variables = environmentTable(environment);
    const actions = fileActions(folder, streams, pipe);
    const words = this.#wordsOf(command);
    const file = this.#lookUpFor(command)?.file;
    let pid = words && file ? spawn(file, words, variables, actions) : -1;
    if (pid < 0 && bash) pid = spawn(bash, ['bash', '-c', '--', line], variables, actions);
    if (pid < 0) throw whyNotStarted(folder, pid);
    return pid;
  }

  #wordsOf({ line }: Command): ReturnType<typeof plainWords> {
    if (line !== this.#line) this.#words = plainWords((this.#line = line));
    return this.#words;
  }

  #lookUpFor(command: Command): LookUp | undefined {
    const lookUp = this.#lookUp;
    const fits =
      lookUp?.folder === command.folder &&
      lookUp.searchPath === command.environment.get('PATH') &&
      lookUp.program === this.#wordsOf(command)?.[0];
    return fits ? lookUp : undefined;
  }
}
