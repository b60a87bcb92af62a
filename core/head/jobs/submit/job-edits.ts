import type { JobDefinition, JobEdit } from '../../../contract/api/jobs.ts';
import { hasEnded } from '../../../model/job-state.ts';
import { Refusal } from '../../../model/refusal.ts';
import { settingsFrom } from '../../../model/task-properties.ts';
import { withChanges } from '../../../model/variables/merge.ts';
import type { BaseParts } from '../queue/parts.ts';
import type { Job } from '../state/job.ts';
import { checkInputs } from '../storage/inputs.ts';
import type { Admission } from './admission.ts';
import { checkImposedLimits } from './imposed-limits.ts';
import type { JobCommands } from './job-commands.ts';
import { findTask } from './task-lookup.ts';
import { checkHold, checkNotAdmin, checkRewrite, checkTaskChange, checkTasks } from './validation.ts';

type Tasks = JobDefinition['tasks'];

interface EditParts extends BaseParts {
  admission: Admission;
  commands: JobCommands;
}

export function addedBy({ tasks }: JobEdit): Tasks {
  return tasks.flatMap(({ task, settings }) => (task === undefined ? settings : []));
}

/** The numbers of the tasks that the edit changes or removes. */
export function touchedBy({ tasks, removeTasks }: JobEdit): number[] {
  return [...tasks.flatMap(({ task }) => task ?? []), ...removeTasks];
}

/** The job's tasks as the edit would leave them. */
export function tasksAfter(edit: JobEdit, own: Tasks): Tasks {
  const changes = new Map(edit.tasks.map(({ task, settings }) => [task, settings]));
  const removed = new Set(edit.removeTasks);
  const kept = own.flatMap((given, index) =>
    removed.has(index + 1) ? [] : withChanges(given, changes.get(index + 1) ?? {}),
  );
  return [...kept, ...addedBy(edit)];
}

/** A job that waits for its first start can have its tasks changed by being submitted again. */
export function isResubmission({ state, startTime }: Job, edit: JobEdit): boolean {
  return state === 'Queued' && startTime === null && edit.submit && touchedBy(edit).length > 0;
}

/** Edits a job that is Configuring, Failed or Canceled, or is submitted again, whole or not at all. */
export class JobEdits {
  readonly #parts: EditParts;

  constructor(parts: EditParts) {
    this.#parts = parts;
  }

  /** `rewrite` is what a submission filter made of the edited job. */
  apply(job: Job, edit: JobEdit, by: string, rewrite: JobDefinition | null): void {
    this.#check(job, edit, by, rewrite);
    const { commands } = this.#parts;
    const changed = edit.tasks.flatMap(({ task, settings }) =>
      task === undefined ? [] : { task: findTask(job, { task }), settings },
    );
    const [added, removed] = [addedBy(edit), edit.removeTasks.map((task) => findTask(job, { task }))];

    if (isResubmission(job, edit)) commands.reconfigure(job, by);
    // The tasks change before the job is reopened, since their new settings decide which of them run again.
    if (removed.length > 0) job.removeTasks(new Set(removed), by);
    for (const { task, settings } of changed) task.modify(withChanges(task.given, settings), by);
    if (hasEnded(job.state) && (edit.submit || added.length + removed.length > 0)) commands.reconfigure(job, by);
    if (added.length > 0) commands.addTasks(job, added);
    if (edit.submit) commands.submit(job, edit.settings, by, rewrite);
    else commands.modify(job, edit.settings, by);
  }

  /** Checks the job as the edit would leave it, so that no step of `apply` is refused after another has been taken. */
  #check(job: Job, edit: JobEdit, by: string, rewrite: JobDefinition | null): void {
    const { admission, journal, users } = this.#parts;
    checkNotAdmin(job);
    const touched = touchedBy(edit).map((task) => findTask(job, { task }));
    if (new Set(touched).size < touched.length)
      throw new Refusal('invalid', 'The edit names a task twice. Change or remove each task once.');
    for (const { task, settings } of edit.tasks) if (task) checkTaskChange(findTask(job, { task }), settings);
    checkHold(edit.settings.holdUntil, journal.now);

    const given = withChanges(job.given, edit.settings);
    const own = job.tasks.map((task) => task.given);
    const tasks = tasksAfter(edit, own).map(settingsFrom);
    checkTasks(tasks, 1);
    checkInputs(this.#parts.store, tasks);
    if (!rewrite)
      return checkImposedLimits(users, job, admission[edit.submit ? 'admit' : 'draft'](job, given, tasks), by);

    const removed = new Set(edit.removeTasks);
    const kept = job.tasks.filter(({ number }) => !removed.has(number));
    const edited = tasks.map((settings, index) => ({ settings, isRangeFixed: kept[index]?.isRangeFixed ?? false }));
    const rewritten = rewrite.tasks.map(settingsFrom);
    checkRewrite(job.id, edited, rewritten);
    checkImposedLimits(users, job, admission.admit(job, rewrite.settings, rewritten), by);
  }
}
