/** A launch's working folder and stream files, with the sweep's index and the variables put in. */
import os from 'node:os';
import path from 'node:path';
import type { Launch } from '../../contract/node-protocol.ts';
import { withIndex } from '../../model/sweep.ts';
import type { Environment } from './environment.ts';
import type { StreamPaths } from './task-files.ts';

export interface TaskPaths {
  folder: string;
  /** Null if no stream has a file. */
  streams: StreamPaths | null;
}

const onWindows = process.platform === 'win32';
const variableReference = onWindows ? /%([^%/\\]+)%/y : /%([^%/\\]+)%|\$\{(\w+)\}|\$(\w+)/y;

function resolve(from: string, file: string): string {
  return onWindows && /^nul:?$/i.test(file) ? os.devNull : path.resolve(from, file);
}

/** What names no defined variable stays as it is, since % and $ are also found in file names. */
function expand(text: string, environment: Environment, home: string): string {
  const fromHome = /^~($|[/\\])/.test(text);
  let expanded = fromHome ? home : '';
  for (let at = fromHome ? 1 : 0; at < text.length;) {
    variableReference.lastIndex = at;
    const match = text[at] === '%' || text[at] === '$' ? variableReference.exec(text) : null;
    const value = match ? environment.get(match[1] ?? match[2] ?? match[3] ?? '') : undefined;
    expanded += value ?? text[at];
    at = value === undefined ? at + 1 : variableReference.lastIndex;
  }
  return expanded;
}

export function pathsMayVary({ workDirectory, stdin, stdout, stderr }: Launch): boolean {
  return /[*%$]/.test(workDirectory + stdin + stdout + stderr);
}

/** Also tells the task of each path, in its variable. */
export function locatePaths(launch: Launch, index: number | null, environment: Environment, home: string): TaskPaths {
  const locate = (from: string, text: string, variable: string): string => {
    const located = resolve(from, expand(withIndex(text, index), environment, home));
    environment.set(variable, located);
    return located;
  };
  const folder = locate(home, launch.workDirectory, 'CCP_WORKDIR');
  const stdin = launch.stdin && locate(folder, launch.stdin, 'CCP_STDIN');
  const stdout = launch.stdout && locate(folder, launch.stdout, 'CCP_STDOUT');
  const stderr = launch.stderr && locate(folder, launch.stderr, 'CCP_STDERR');
  return { folder, streams: stdin || stdout || stderr ? { stdin, stdout, stderr } : null };
}
