/** The lines of `/inputs`, from a file or a form. */
import { limits } from '../model/limits.ts';
import { outputStreams } from '../model/output-streams.ts';
import { Refusal } from '../model/refusal.ts';
import type { TaskSettings } from '../model/task-properties.ts';
import { inputVariable } from '../model/variables/paths.ts';
import { counted } from '../model/wording.ts';
import { fillPlain, hasPlaceholder, namePartsOf, redirectsOntoInput, secondShellFault } from './placeholders.ts';

function refuse(message: string, field: keyof TaskSettings = 'sweep'): never {
  throw new Refusal('invalid', message, field);
}

/** Blank lines are left out, as xargs leaves them out: `rm -r out/{}` must not run with nothing in place of `{}`. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  let number = 0;
  // Files that were joined with cat have a byte order mark at the start of each part.
  for (const [, line = ''] of text.matchAll(/\uFEFF?([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    number++;
    if (line.trim() === '') continue;
    if (line.includes('\0'))
      refuse(`Line ${number} holds a NUL character. Give UTF-8 text with one input on each line.`);
    if (line.length > limits.inputLineLength)
      refuse(
        `Line ${number} has over ${counted(limits.inputLineLength, 'character')}. Put such data in files, and list their names.`,
      );
    if (lines.push(line) > limits.subtasksPerTask)
      refuse(`There are over ${counted(limits.subtasksPerTask, 'line')}. Split them among several tasks.`);
  }
  if (lines.length === 0) refuse('There are no lines of input, so there is nothing to run.');
  return lines;
}

/** A name without a placeholder is meant to be shared. A name with one must be different for each line. */
function checkOutputsDiffer(task: Partial<TaskSettings>, lines: string[]): void {
  for (const stream of outputStreams) {
    const { [stream]: file = '', workDirectory = '' } = task;
    const whole = `${workDirectory}/${file}`;
    if (!hasPlaceholder(file) || whole.includes('CCP_TASKINSTANCEID')) continue;
    const seen = new Set<string>();
    for (const line of lines) {
      const parts = namePartsOf(line, line.includes('/') ? 'linux' : 'windows');
      const name = fillPlain(whole, parts);
      if (seen.has(name))
        refuse(`Several steps would write ${fillPlain(file, parts)}. Put %CCP_TASKINSTANCEID% in its name.`, stream);
      seen.add(name);
    }
  }
}

/** Refuses a task that would ignore its lines, run one as code, or lose data. */
export function checkUseOfLines(task: Partial<TaskSettings>, lines: string[]): void {
  const { commandLine = '', workDirectory, stdin, stdout, stderr, environment = {} } = task;
  // A worker reads the lines, and nothing of its task is filled in.
  if (task.worker) return;
  checkOutputsDiffer(task, lines);
  const texts = [commandLine, workDirectory, stdin, stdout, stderr, ...Object.values(environment)].join('\n');
  if (!hasPlaceholder(texts) && !texts.includes(inputVariable) && !task.script?.includes(inputVariable))
    refuse('Put {} in the command where the line goes.', 'commandLine');
  if (redirectsOntoInput(commandLine))
    refuse('"> {}" would empty each file before the command reads it. Write to another name.', 'commandLine');
  const fault = secondShellFault(commandLine, lines);
  if (fault) refuse(fault, 'commandLine');
}
