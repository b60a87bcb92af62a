import { useState } from 'react';
import type { JobDefinition, JobDetail } from '../../../../core/contract/api/jobs.ts';
import { withStoredLines } from '../../../../core/contract/input-transfer.ts';
import type { Revised } from '../../../../core/contract/revision.ts';
import { jobProperties, type JobSettings } from '../../../../core/model/job-properties.ts';
import { Refusal } from '../../../../core/model/refusal.ts';
import type { TaskSettings } from '../../../../core/model/task-properties.ts';
import { api } from '../../../api/call.ts';
import { useCallOnce } from '../../../api/use-call-once.ts';
import { useUnsaved } from '../../../app/unsaved.ts';
import { isEdited, isSame, settingsOf, useForm, valueIn, type Form } from '../../../ui/form/form.ts';
import { withRemovals } from '../../../ui/form/variables-control.tsx';
import { announceJob } from '../open.ts';
import { createJob } from './create-job.ts';
import { changesOf, formOf, givenOf, TaskRefusal, type TaskEntry } from './task-entry.ts';
import { useUnderTemplate } from './under-template.ts';

/** The job to change, with the revision of the definition that the form starts from. */
export type EditedJob = JobDetail & Revised;

export interface JobDraft {
  form: Form<typeof jobProperties>;
  /** The job has started, so the tasks that the head already has cannot be changed or removed. */
  isUnderWay: boolean;
  tasks: TaskEntry[];
  setTasks: (tasks: TaskEntry[]) => void;
  save: (submit: boolean) => Promise<void>;
}

/** A task that is new or changed, with its index in the list. */
interface SentTask extends TaskEntry {
  index: number;
  changes: Partial<TaskSettings>;
}

type Merged = Partial<Pick<JobSettings, 'environment' | 'customProperties'>>;

function asModification<Settings extends Merged>(changes: Settings, before: Merged = {}): Settings {
  const settings: Merged = {};
  for (const name of ['environment', 'customProperties'] as const) {
    if (changes[name]) settings[name] = withRemovals(before[name] ?? {}, changes[name]);
  }
  return { ...changes, ...settings };
}

/** The head names a task by its id, by its place in the job, or by its place among those sent unless it is the first. */
function taskAtFault({ message, field = '' }: Refusal, jobChanges: object, sent: SentTask[]): number | undefined {
  const [, number] = /^Task \d+\.(\d+) /.exec(message) ?? [];
  if (number) return sent.find(({ stored }) => stored?.number === Number(number))?.index;
  const [, inJob] = /^Task (\d+) /.exec(message) ?? [];
  if (inJob) return Number(inJob) - 1;
  const [, amongSent] = /task (\d+) of those given\.$/.exec(message) ?? [];
  if (amongSent) return sent[Number(amongSent) - 1]?.index;
  const [first] = sent;
  return first && field in first.changes && !(field in jobChanges) ? first.index : undefined;
}

function differ(tasks: TaskEntry[], atFirst: TaskEntry[]): boolean {
  if (tasks.length !== atFirst.length) return true;
  return atFirst.some((first, index) => {
    const entry = tasks[index]!;
    return entry !== first && (entry.stored !== first.stored || isEdited(formOf(entry), first.draft));
  });
}

/** A new job that starts from a definition or, with `job`, changes to that job. A save is one call. */
export function useJobDraft(definition: JobDefinition, job: EditedJob | undefined): JobDraft {
  const form = useUnderTemplate(
    useForm(jobProperties, job ? { base: job.settings } : { initial: definition.settings }),
    job && definition,
  );
  const [atFirst] = useState(() =>
    definition.tasks.map((given, index): TaskEntry =>
      job ? { stored: { number: index + 1, given }, draft: {} } : { draft: given },
    ),
  );
  const [tasks, setTasks] = useState(atFirst);
  const callOnce = useCallOnce();
  useUnsaved(differ(tasks, atFirst));

  const isWaiting = job?.state === 'Queued' && job.startTime === null;
  const isUnderWay = !isWaiting && (job?.state === 'Queued' || job?.state === 'Running');

  /** A job's only task that has the job's size keeps it, since one field of New Single-Task Job gave both. */
  function setDraft(draft: JobDraft['form']['draft']): void {
    form.setDraft(draft);
    const [only, size] = [tasks.length === 1 && tasks[0], valueIn(form, 'size')];
    if (only && !isUnderWay && draft.size && draft.size !== size && isSame(givenOf(only).size, size))
      setTasks([{ ...only, draft: { ...only.draft, size: draft.size } }]);
  }

  async function edit(
    { id: jobId, revision }: EditedJob,
    settings: Partial<JobSettings>,
    sent: SentTask[],
    submit: boolean,
  ): Promise<void> {
    const kept = new Set(tasks.map(({ stored }) => stored));
    const removeTasks = atFirst.flatMap(({ stored }) => (kept.has(stored) ? [] : stored!.number));
    const touchesTasks = removeTasks.length > 0 || sent.some(({ stored }) => stored);
    await callOnce('jobs.edit', {
      jobId,
      ifRevision: revision,
      settings: asModification(settings, definition.settings),
      tasks: sent.map(({ stored, changes }) => ({
        task: stored?.number,
        settings: asModification(changes, stored?.given),
      })),
      removeTasks,
      submit: submit || (isWaiting && touchesTasks),
    });
    announceJob(jobId, `Job ${jobId} was ${submit ? 'submitted' : 'saved'}.`);
  }

  async function save(submit: boolean): Promise<void> {
    const settings = settingsOf(form);
    const sent = tasks
      .map((entry, index): SentTask => ({ ...entry, index, changes: changesOf(entry, index) }))
      .filter(({ changes }) => Object.keys(changes).length > 0);
    for (const task of sent.filter(({ changes }) => changes.sweep?.lines)) {
      task.changes = await withStoredLines(api, task.changes, task.stored?.given).catch((error: unknown) => {
        throw error instanceof Refusal ? new TaskRefusal(task.index, error) : error;
      });
    }
    try {
      if (job) await edit(job, settings, sent, submit);
      else await createJob(callOnce, { settings, tasks: sent.map(({ changes }) => changes), submit });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const index = taskAtFault(error, settings, sent);
      throw index === undefined ? error : new TaskRefusal(index, error);
    }
  }

  return { form: { ...form, setDraft }, isUnderWay, tasks, setTasks, save };
}
