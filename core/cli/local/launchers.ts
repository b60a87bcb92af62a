import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { quoteWord } from '../../formats/shell-words.ts';
import type { DataFolder } from '../../host/data-folder.ts';
import { installed, pinnedNode } from '../../host/installation.ts';
import { programs } from '../registry.ts';
import { everyday, launcherMarker as marker, onRequest, writeLaunchers } from './windows/launchers.ts';

function entryWords(): string {
  return [pinnedNode(), installed('dist', 'cli', 'drover.cjs')].map(quoteWord).join(' ');
}

/** With -p, bash reads neither BASH_ENV nor the caller's functions, which module systems make slow. */
function programScript(name: string, folder: DataFolder): string {
  const family = name === 'drover' ? '' : name;
  return `#!/bin/bash -p\nentry=(${entryWords()}) family=(${family}) folder=${quoteWord(folder.path)}\n. ${quoteWord(installed('resources', 'launcher.bash'))}\n`;
}

function inAnyCase(word: string): string {
  return word.replaceAll(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

function nodeScript(commands: string[], folder: DataFolder): string {
  const ours = [...commands, String.raw`/\?`, '/help', '/scheduler:*'].map(inAnyCase).join(' | ');
  return `#!/bin/sh
case $1 in ${ours})
  exec ${quoteWord(folder.file('bin', 'drover'))} node "$@"
esac
set -f
IFS=:
for folder in $PATH; do
  [ -f "$folder/node" ] && [ -x "$folder/node" ] && [ ! -e "$folder/${marker}" ] && exec "$folder/node" "$@"
done
exec ${quoteWord(pinnedNode())} "$@"
`;
}

/** Writes a script for each command, also as `JOB` and `Job`, since HPC Pack's users type them in any case. */
export function installLaunchers(folder: DataFolder, nodeCommands: string[]): string {
  const bin = folder.file('bin');
  folder.create();
  if (process.platform === 'win32') {
    writeLaunchers(bin, { ...everyday, ...onRequest }, pinnedNode(), installed('dist', 'cli'));
    return bin;
  }
  mkdirSync(bin, { recursive: true });
  writeFileSync(path.join(bin, marker), '');
  for (const name of ['drover', ...programs, 'node']) {
    const script = name === 'node' ? nodeScript(nodeCommands, folder) : programScript(name, folder);
    for (const spelling of [name.toUpperCase(), name.charAt(0).toUpperCase() + name.slice(1), name]) {
      // Another shell may be running the script at this moment.
      const draft = path.join(bin, `.${process.pid}.tmp`);
      writeFileSync(draft, script, { mode: 0o700 });
      renameSync(draft, path.join(bin, spelling));
    }
  }
  return bin;
}
