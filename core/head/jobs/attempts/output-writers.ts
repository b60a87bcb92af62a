/** Which of a job's tasks write one output file. It goes by the names, with the variables that the head knows put in. */
import path from 'node:path';
import { fillPlain } from '../../../formats/placeholders.ts';
import { nameKey } from '../../../model/node.ts';
import { outputStreams, type OutputStream } from '../../../model/output-streams.ts';
import { expandPath } from '../../../model/variables/paths.ts';
import { isAbsolutePath } from '../../../model/property.ts';
import { indexOf, isOverLines, subtaskWithIndex, withIndex } from '../../../model/sweep.ts';
import { mergeVariables } from '../../../model/variables/merge.ts';
import { appended } from '../state/appended.ts';
import type { Job } from '../state/job.ts';
import type { Task } from '../state/task.ts';

export interface Writer {
  task: Task;
  /** Null if all of the task's sub-tasks write the file. */
  subtask: number | null;
}

/** A stream whose file differs between sub-tasks. */
interface Series {
  task: Task;
  stream: OutputStream;
}

/** Tasks that are further apart in a chain of dependencies count as able to run together, which loses nothing. */
const maxVisits = 1000;

function variableOf(task: Task, subtask: number, name: string): string | undefined {
  const { job, settings } = task;
  if (name === 'CCP_TASKINSTANCEID') return String(settings.type === 'Basic' ? 0 : subtask);
  if (name === 'CCP_TASKID') return String(task.number);
  if (name === 'CCP_TASKSYSTEMID') return String(task.id);
  if (name === 'CCP_TASKCONTEXT') return `${job.id}.${task.id}`;
  if (name === 'CCP_JOBID') return String(job.id);
  const variables = mergeVariables({ HOME: '~' }, job.settings.environment, settings.environment);
  return Object.hasOwn(variables, name) ? variables[name] : undefined;
}

/** `~` stands for the account's home. */
export function outputName(task: Task, stream: OutputStream, subtask: number): string {
  const { sweep, workDirectory, [stream]: file } = task.settings;
  const index = indexOf(task.settings, subtask);
  // The lines are not read for this. Each counts as different from the others, which is checked when they are given.
  const line = `{${subtask}}`;
  const fill = (text: string): string =>
    isOverLines(sweep) ? fillPlain(text, { path: line, name: line, stem: line }) : withIndex(text, index);
  const locate = (from: string, text: string): string => {
    const valueOf = (name: string): string | undefined =>
      name === 'CCP_WORKDIR' ? from : variableOf(task, subtask, name);
    const expanded = expandPath(fill(text), '~', valueOf);
    // A variable that only the node knows may hold a whole path.
    return isAbsolutePath(expanded) || /^[~$%]/.test(expanded) ? expanded : `${from}/${expanded}`;
  };
  const name = locate(locate('~', workDirectory), file);
  return /\\|^[a-z]:/i.test(name) ? path.win32.normalize(name).toLowerCase() : path.posix.normalize(name);
}

/** The sub-task of the series that has the name, whose number or index begins at `start`. */
function subtaskNamed({ task, stream }: Series, name: string, start: number): number | undefined {
  const { sweep } = task.settings;
  const digits = /^-?\d{1,16}/.exec(name.slice(start))?.[0] ?? '';
  return Array.from(digits, (_, last) => Number(digits.slice(0, last + 1)))
    .flatMap((number) => (sweep ? [subtaskWithIndex(sweep, number) ?? 0, number] : number))
    .find(
      (each) => Number.isInteger(each) && each >= 1 && each <= task.length && outputName(task, stream, each) === name,
    );
}

/** The names must differ. */
function startOfDifference(first: string, second: string): number {
  let at = 0;
  while (first[at] === second[at]) at++;
  return at;
}

export class OutputWriters {
  readonly #job: Job;
  readonly #fixed = new Map<string, Writer[]>();
  /** By the part of their names before the first digit that may vary, with the places where such a number may begin. */
  readonly #series = new Map<string, (Series & { starts: number[] })[]>();
  readonly #prefixLengths = new Set<number>();
  readonly #byTaskName = new Map<string, Task[]>();
  readonly #isChain = new Map<string, boolean>();
  #tasksSeen = 0;
  #writingTasks = 0;

  constructor(job: Job) {
    this.#job = job;
  }

  /** Whether the job's only writer is a sweep with a file for each sub-task, whose names need not be worked out. */
  get isPlainSweep(): boolean {
    this.#addNewTasks();
    return this.#writingTasks === 1 && this.#fixed.size === 0;
  }

  /** The file's writers if they must append to it, and otherwise null. */
  sharing(name: string): Writer[] | null {
    const writers = this.of(name);
    if (writers.length === 1) return writers[0]?.subtask === null ? writers : null;
    // Tasks that run strictly one after the other replace the file, as the steps of a script do.
    if (!this.#isChain.has(name)) this.#isChain.set(name, this.#followEachOther(writers));
    return this.#isChain.get(name) ? null : writers;
  }

  of(name: string): Writer[] {
    this.#addNewTasks();
    const fixed = this.#fixed.get(name) ?? [];
    const varying = new Map<Task, Writer>();
    for (const length of this.#prefixLengths) {
      for (const series of this.#series.get(name.slice(0, length)) ?? []) {
        for (const start of series.starts) {
          const subtask = subtaskNamed(series, name, start);
          if (subtask !== undefined) varying.set(series.task, { task: series.task, subtask });
        }
      }
    }
    return varying.size === 0 ? fixed : [...fixed, ...varying.values()];
  }

  #addNewTasks(): void {
    while (this.#tasksSeen < this.#job.tasks.length) this.#add(this.#job.tasks[this.#tasksSeen++]!);
  }

  #add(task: Task): void {
    if (task.settings.stdout || task.settings.stderr) this.#writingTasks++;
    this.#isChain.clear();
    addTo(this.#byTaskName, nameKey(task.settings.name), task);
    for (const stream of outputStreams) {
      if (task.settings[stream] === '') continue;
      const name = outputName(task, stream, 1);
      const second = task.length > 1 ? outputName(task, stream, 2) : name;
      if (name !== second) this.#addSeries({ task, stream }, name, startOfDifference(name, second));
      else if (this.#fixed.get(name)?.at(-1)?.task !== task)
        addTo(this.#fixed, name, { task, subtask: task.length > 1 ? null : 1 });
    }
  }

  #addSeries(series: Series, name: string, difference: number): void {
    // The digits before the difference may belong to the number, or to the text before it.
    const prefix = name.slice(0, difference).replace(/-?\d*$/, '');
    const starts = Array.from({ length: difference - prefix.length + 1 }, (_, offset) => prefix.length + offset);
    addTo(this.#series, prefix, { ...series, starts });
    this.#prefixLengths.add(prefix.length);
  }

  #followEachOther(writers: Writer[]): boolean {
    if (writers.some(({ subtask }) => subtask === null)) return false;
    const tasks = writers.map(({ task }) => task).sort((a, b) => a.number - b.number);
    const isChain = (order: Task[]): boolean => order.slice(1).every((task, at) => this.#follows(task, order[at]!));
    return isChain(tasks) || isChain(tasks.toReversed());
  }

  #follows(later: Task, earlier: Task): boolean {
    const goal = nameKey(earlier.settings.name);
    const awaited = new Set(later.settings.dependsOn.map(nameKey));
    let visits = 0;
    for (const name of awaited) {
      if (awaited.has(goal)) return true;
      for (const task of this.#byTaskName.get(name) ?? []) {
        if (++visits > maxVisits) return false;
        for (const next of task.settings.dependsOn) awaited.add(nameKey(next));
      }
    }
    return false;
  }
}

function addTo<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  lists.set(key, appended(lists.get(key) ?? [], item));
}
