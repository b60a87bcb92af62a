import { jobMethods, type JobDefinition } from '../../../contract/api/jobs.ts';
import { readFilterFile, writeFilterFile, type FilteredJob } from './filter-file.ts';
import { defaultName } from '../../../model/job-template.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import { validateInSteps } from '../../kernel/parsing/validate-in-steps.ts';
import type { FilterRunner } from './filter-runner.ts';

type Tasks = JobDefinition['tasks'];

/** A task that loses one of these still runs and may well succeed, but does other work. The keys are their names in XML. */
const essentials: Record<string, (task: Tasks[number]) => unknown> = {
  InputsId: ({ sweep }) => sweep?.inputs,
  Script: ({ script }) => script,
  Worker: ({ worker }) => worker,
};

/** A filter may add, remove and reorder tasks, so a loss shows as fewer tasks with the setting and more without it. */
function checkNothingDropped(before: Tasks, after: Tasks): void {
  for (const [name, isSetOn] of Object.entries(essentials)) {
    const [had, have] = [before.filter(isSetOn).length, after.filter(isSetOn).length];
    if (have < had && after.length - have > before.length - had)
      throw new Refusal('invalid', `It dropped a task's ${name}.`);
  }
}

/** A stored script is run in place of the first word, so a wrapper before its name would only shift its arguments. */
function checkScriptsComeFirst(before: Tasks, after: Tasks): void {
  const wordsOfScripts = (tasks: Tasks): string[][] =>
    tasks.filter(({ script }) => script).map(({ commandLine = '' }) => commandLine.trim().split(/\s+/));
  const names = new Set(wordsOfScripts(before).map(([name]) => name));
  if (wordsOfScripts(after).some(([first, ...rest]) => !names.has(first) && rest.some((word) => names.has(word))))
    throw new Refusal('invalid', 'It put a command before the name of a stored script, which must come first.');
}

/** A rewritten file is input like any other, so it passes the API's own schema. */
async function rewriteFrom(
  file: Uint8Array,
  program: string,
  before: JobDefinition,
  shown: Buffer,
): Promise<JobDefinition> {
  try {
    const read = await readFilterFile(file, before, shown);
    const { settings, tasks } = await validateInSteps(jobMethods['jobs.create'].input, read);
    checkNothingDropped(before.tasks, tasks);
    checkScriptsComeFirst(before.tasks, tasks);
    return { settings, tasks };
  } catch (error) {
    const message = `The submission filter ${program} left a job that is not valid. ${messageOf(error)} Tell an administrator.`;
    throw new Refusal('invalid', message);
  }
}

export interface Acceptance {
  /** Null if the filters took the job as it is. */
  rewrite: JobDefinition | null;
  /** A sentence for each filter that printed something. */
  remarks: { text: string; mayHaveCrashed: boolean }[];
}

/**
 * Puts a job before the submission filters, and throws if one rejects it.
 * A job that one of them moves to another template meets that one's filters too.
 */
export async function runSubmissionFilters(
  filters: FilterRunner,
  { id, owner, createTime, requeueCount }: Pick<FilteredJob, 'id' | 'owner' | 'createTime' | 'requeueCount'>,
  proposed: JobDefinition,
  tasks: FilteredJob['tasks'] = [],
): Promise<Acceptance> {
  const asked = new Set<string>();
  const remarks: Acceptance['remarks'] = [];
  let definition = proposed;
  for (;;) {
    const programs = filters.programs('Submission', definition.settings.template ?? defaultName);
    const program = programs.find((each) => !asked.has(each));
    if (program === undefined) return { rewrite: definition === proposed ? null : definition, remarks };
    asked.add(program);
    const xml = await writeFilterFile(definition, {
      id,
      owner,
      state: 'Validating',
      createTime,
      submitTime: Date.now(),
      requeueCount,
      tasks,
    });
    const { exitCode, failure, remark, file } = await filters.run('Submission', program, xml);
    if (file) definition = await rewriteFrom(file, program, definition, xml);
    else if (exitCode !== 0) {
      const what = exitCode === null ? 'gave no answer, so the job is refused' : 'rejected the job';
      throw new Refusal('invalid', `The submission filter ${program} ${what}. ${failure}${remark}`);
    }
    if (!remark) continue;
    // Many programs exit with 1 when they crash. But so do filters that found nothing to rewrite, so the job is accepted.
    const mayHaveCrashed = file !== null && xml.equals(file);
    const what = mayHaveCrashed ? 'exited with 1 and changed nothing, so the job was accepted' : 'accepted the job';
    remarks.push({ text: `The submission filter ${program} ${what}.${remark}`, mayHaveCrashed });
  }
}
