import {
  fillCommandLine,
  fillPlain,
  hasPlaceholder,
  isReadTwice,
  type FileFacts,
} from '../../../formats/placeholders.ts';
import { joinWords, quoteWord } from '../../../formats/shell-words.ts';
import { limits } from '../../../model/limits.ts';
import type { TaskSettings } from '../../../model/task-properties.ts';
import { counted } from '../../../model/wording.ts';
import type { Context } from '../../context.ts';
import { mistake } from '../../mistakes.ts';

type Task = Partial<TaskSettings>;

const plainFields = ['name', 'workDirectory', 'stdin', 'stdout', 'stderr'] as const;

function factsOf(path: string, { platform }: Context): FileFacts {
  const name = path.slice(path.lastIndexOf(platform === 'windows' ? '\\' : '/') + 1);
  return { path, name, stem: name.replace(/(?<=.)\.[^.]*$/s, '') };
}

function taskFor(file: FileFacts, template: Task, words: string[], { platform }: Context): Task {
  const task = { ...template };
  task.commandLine =
    words.length > 1 && platform === 'linux'
      ? joinWords(
          words.map((word) => fillPlain(word, file)),
          platform,
        )
      : fillCommandLine(template.commandLine ?? '', file, platform);
  for (const field of plainFields) if (task[field]) task[field] = fillPlain(task[field], file);
  if (task.environment) {
    task.environment = Object.fromEntries(
      Object.entries(task.environment).map(([name, value]) => [name, fillPlain(value, file)]),
    );
  }
  return task;
}

/** Output files are overwritten, so tasks that share one would lose each other's results. */
function checkOutputsDiffer(tasks: Task[]): void {
  for (const field of ['stdout', 'stderr'] as const) {
    const seen = new Set<string>();
    for (const { [field]: file, workDirectory } of tasks) {
      if (!file || /CCP_TASK|^\/dev\/|^nul$/i.test(file)) continue;
      const place = /^([/\\]|\w:)/.test(file) ? file : `${workDirectory}/${file}`;
      if (seen.has(place))
        throw mistake(`/${field}: Several tasks would overwrite ${file}. Put {name} or %CCP_TASKID% in it.`);
      seen.add(place);
    }
  }
}

function checkTemplate(pattern: string, template: Task, [program = '']: string[]): void {
  const texts = [
    template.commandLine,
    ...plainFields.map((field) => template[field]),
    ...Object.values(template.environment ?? {}),
  ];
  if (!texts.some((text) => hasPlaceholder(text ?? '')))
    throw mistake('/foreach: Put {} in the command where the file goes.');
  if (template.sweep) throw mistake('/foreach and /parametric both repeat the task. Keep one.');
  const shapeOf = (path: string): string => path.replace(/[^/]*?(\.[^./]*)?$/, '*$1');
  if (!/[*?[{]/.test(pattern) && /[./]/.test(pattern) && shapeOf(pattern) === shapeOf(program)) {
    throw mistake(
      `/foreach: The shell seems to have expanded the pattern into ${pattern} ${program}. Put it in quotes.`,
    );
  }
}

export async function tasksForEach(
  pattern: string,
  template: Task,
  words: string[],
  context: Context,
): Promise<Task[]> {
  checkTemplate(pattern, template, words);
  const files = await context.files();
  const paths = (await files.glob(pattern)).toSorted();
  if (paths.length === 0)
    throw mistake(`/foreach: No file matches ${files.resolve(pattern)}. Check the folder and the pattern.`);
  if (paths.length > limits.tasksPerJob) {
    throw mistake(
      `/foreach: ${counted(paths.length, 'file')} match, and a job holds ${counted(limits.tasksPerJob, 'task')}. Split them.`,
    );
  }
  const risky = isReadTwice(template.commandLine ?? '') && paths.find((path) => quoteWord(path) !== path);
  if (risky) {
    throw mistake(
      `/foreach: A second shell would read ${risky} as code. Give the command line as one word, without sh -c, eval, backquotes or <<.`,
    );
  }
  const tasks = paths.map((path) => taskFor(factsOf(path, context), template, words, context));
  checkOutputsDiffer(tasks);
  return tasks;
}
