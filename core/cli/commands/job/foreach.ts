import {
  fillCommandLine,
  fillPath,
  fillPlain,
  hasPlaceholder,
  namePartsOf,
  redirectsOntoInput,
  secondShellFault,
  variablesUsedBy,
  type FileNameParts,
} from '../../../formats/placeholders.ts';
import { joinWords } from '../../../formats/shell-words.ts';
import { limits } from '../../../model/limits.ts';
import { sweepOverLines } from '../../../model/sweep.ts';
import type { TaskSettings } from '../../../model/task-properties.ts';
import { fileVariables } from '../../../model/variables/paths.ts';
import { counted } from '../../../model/wording.ts';
import type { Context } from '../../context.ts';
import { usageError } from '../../parsing/errors.ts';
import { checkInputsAreKept, checkOutputsDiffer } from './foreach-outputs.ts';

type Task = Partial<TaskSettings>;

const pathFields = ['workDirectory', 'stdin', 'stdout', 'stderr'] as const;

function taskFor(file: FileNameParts, template: Task, words: string[], { platform }: Context): Task {
  const task = { ...template };
  task.commandLine =
    words.length > 1 && platform === 'linux'
      ? joinWords(
          words.map((word) => fillPlain(word, file)),
          platform,
        )
      : fillCommandLine(template.commandLine ?? '', file, platform);
  if (task.name) task.name = fillPlain(task.name, file);
  for (const field of pathFields) if (task[field]) task[field] = fillPath(task[field], file);
  if (task.environment) {
    task.environment = Object.fromEntries(
      Object.entries(task.environment).map(([name, value]) => [name, fillPlain(value, file)]),
    );
  }
  const variables = variablesUsedBy([task.commandLine, ...pathFields.map((field) => task[field])], file);
  // The node checks each output against the file's path, since only the node knows every variable and the home.
  if (task.stdout || task.stderr) variables[fileVariables.path] = file.path;
  if (Object.keys(variables).length > 0) task.environment = { ...task.environment, ...variables };
  return task;
}

function checkTemplate(pattern: string, template: Task, words: string[]): void {
  const [program = ''] = words;
  const texts = [
    template.commandLine,
    template.name,
    ...pathFields.map((field) => template[field]),
    ...Object.values(template.environment ?? {}),
  ];
  if (!texts.some((text) => hasPlaceholder(text ?? '')))
    throw usageError('/foreach: Put {} in the command where the file goes.');
  if (words.length <= 1 && redirectsOntoInput(template.commandLine ?? ''))
    throw usageError('/foreach: "> {}" would empty each file before the command reads it. Write to another name.');
  const shapeOf = (path: string): string => path.replace(/[^/]*?(\.[^./]*)?$/, '*$1');
  if (!/[*?[{]/.test(pattern) && /[./]/.test(pattern) && shapeOf(pattern) === shapeOf(program)) {
    throw usageError(
      `/foreach: The shell seems to have expanded the pattern into ${pattern} ${program}. Put it in quotes.`,
    );
  }
}

/** A worker reads the paths, so the files are the steps of one sweep. */
function workerFor(paths: string[], template: Task): Task {
  const broken = paths.find((path) => /[\r\n]/.test(path));
  if (broken) throw usageError(`/foreach: A worker cannot read ${JSON.stringify(broken)} as one line. Rename it.`);
  return { ...template, sweep: sweepOverLines(paths) };
}

export async function tasksForEach(
  pattern: string,
  template: Task,
  words: string[],
  context: Context,
): Promise<Task[]> {
  if (template.sweep) throw usageError('/foreach and /parametric both repeat the task. Keep one.');
  if (!template.worker) checkTemplate(pattern, template, words);
  const files = await context.files();
  const paths = (await files.glob(pattern)).toSorted();
  if (paths.length === 0)
    throw usageError(`/foreach: No file matches ${files.resolve(pattern)}. Check the folder and the pattern.`);
  if (template.worker) return [workerFor(paths, template)];
  if (paths.length > limits.tasksPerJob) {
    throw usageError(
      `/foreach: ${counted(paths.length, 'file')} match, and a job holds ${counted(limits.tasksPerJob, 'task')}. Split them.`,
    );
  }
  const fault = secondShellFault(template.commandLine ?? '', paths);
  if (fault) throw usageError(`/foreach: ${fault}`);
  const tasks = paths.map((path) => taskFor(namePartsOf(path, context.platform), template, words, context));
  checkOutputsDiffer(template, tasks);
  checkInputsAreKept(paths, tasks, files);
  return tasks;
}
