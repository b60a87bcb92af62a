import type { ParsedInputOf } from '../../../contract/api.ts';
import type { AttemptRow, OutputPart, OutputRange, TaskDetail, TaskRow } from '../../../contract/api/tasks.ts';
import type { ListQuery, Page } from '../../../contract/list-query.ts';
import { hasEnded } from '../../../model/job-state.ts';
import { startOf } from '../../../model/output-streams.ts';
import { Refusal } from '../../../model/refusal.ts';
import { indexOf, withIndex } from '../../../model/sweep.ts';
import { settingsFrom, type TaskSettings } from '../../../model/task-properties.ts';
import { taskIdText, totalOf, type TaskAddress } from '../../../model/task-state.ts';
import { readPage, selectList } from '../../kernel/store/list.ts';
import type { RunningParts } from '../attempts/live-attempts.ts';
import { noSuchJob, noSuchSubtask, noSuchTask } from '../storage/registry.ts';
import { readFileOutput, type ChosenAttempt } from './file-output.ts';
import { codePageOf, readOutputs } from './output-batch.ts';
import { taskReasonOf } from '../queue/pending-reason.ts';
import { readSubtasks } from './subtask-list.ts';
import { oneTask, pastCommand, taskSource } from './task-rows.ts';

type StoredAttempt = Omit<AttemptRow, 'task' | 'subtask' | 'outputBytes' | 'outputCut' | 'outputFiles'> & {
  outputCut: number;
};
type Located = { row: TaskRow; settings: TaskSettings };

/** Fills in the index, if the row is a sub-task. */
function commandOf({ row: { subtask }, settings }: Located, commandLine: string): string {
  return settings.worker ? commandLine : withIndex(commandLine, subtask && indexOf(settings, subtask));
}

function selectOne(expand: boolean, more: string): string {
  const { columns, from } = taskSource(expand);
  return `SELECT ${selectList(columns)} ${more} FROM ${from} WHERE ${oneTask(expand).join(' AND ')}`;
}
const selectTask = selectOne(false, ', t.given');
const selectSubtask = selectOne(true, '');

const attemptsIn = (table: string): string =>
  `SELECT attempt_id AS id, state, nodes, exit_code AS exitCode, message AS errorMessage,
  start_time AS startTime, end_time AS endTime, user_ms AS userMs, kernel_ms AS kernelMs, peak_memory_kb AS peakMemoryKb,
  output_cut AS outputCut, (SELECT coalesce(${pastCommand('a.attempt_id')}, t.given ->> 'commandLine') FROM tasks t WHERE t.id = @taskId) AS commandLine
  FROM ${table} a WHERE task_id = @taskId AND number = @number AND attempt_id IS NOT NULL AND state != 'Ahead'`;
const selectAttempts = `${attemptsIn('past_attempts')} UNION ALL ${attemptsIn('subtasks')} ORDER BY id`;

export class TaskQueries {
  readonly #parts: RunningParts;

  constructor(parts: RunningParts) {
    const { cluster } = parts.store;
    this.#parts = parts;
    cluster.function('with_index', { deterministic: true }, (text: string, index: number) => withIndex(text, index));
  }

  list<Field extends keyof TaskRow>(
    jobId: number,
    expand: boolean,
    query: ListQuery,
    fields?: readonly Field[],
  ): Promise<Page<Pick<TaskRow, Field>>> {
    const [{ reader }, parameters] = [this.#parts.store, this.#parameters(jobId)];
    return expand
      ? readSubtasks(reader, parameters, query, fields)
      : readPage<TaskRow>(reader, { ...taskSource(false), parameters, fields }, query);
  }

  detail(address: TaskAddress): TaskDetail {
    const located = this.#locate(address);
    const { row, settings } = located;
    const task = this.#parts.registry.live.get(address.jobId)?.tasks[address.task - 1];
    const pendingReason = task && row.state === 'Queued' ? taskReasonOf(task, this.#parts, Date.now()) : '';
    const attempts = this.#attemptsOf(row).map((attempt) => ({
      ...attempt,
      commandLine: commandOf(located, attempt.commandLine),
    }));
    const next = commandOf(located, settings.commandLine);
    return { ...row, settings, attempts, pendingReason, nextCommandLine: next === row.commandLine ? '' : next };
  }

  async output(input: ParsedInputOf<'tasks.output'>, signal: AbortSignal): Promise<OutputRange> {
    const { file } = input;
    if (file) return readFileOutput(this.#parts, { ...input, file }, () => this.#choose(input), signal);
    const look = (): Omit<OutputRange, 'base64' | 'offset'> => {
      const { attempt, complete } = this.#choose(input);
      if (!attempt) return { attemptId: null, codePage: null, size: 0, complete, cut: false };
      return {
        attemptId: attempt.id,
        codePage: codePageOf(this.#parts.nodes, attempt.nodes),
        size: this.#parts.outputs.sizeOf(input.jobId, attempt.id),
        complete,
        cut: attempt.outputCut || this.#parts.outputs.wasDeleted(input.jobId, attempt.id),
      };
    };
    let facts = look();
    const hasNews = (): boolean => facts.complete || facts.size > Math.max(input.offset, 0);
    // An ended job has no news, and may be deleted while this waits.
    await this.#parts.changes.until(
      () => hasNews() || ((facts = look()), hasNews()) || !this.#parts.registry.live.has(input.jobId),
      input.waitMs,
      signal,
    );
    const offset = startOf(input.offset, facts.size);
    const bytes =
      facts.attemptId === null
        ? Buffer.alloc(0)
        : this.#parts.outputs.read(input.jobId, facts.attemptId, offset, input.length);
    return { ...facts, offset, base64: bytes.toString('base64') };
  }

  outputs(input: ParsedInputOf<'tasks.outputs'>): (OutputPart | null)[] {
    return readOutputs(this.#parts, input);
  }

  #choose(input: ParsedInputOf<'tasks.output'>): ChosenAttempt {
    const { row, settings } = this.#locate(input);
    if (row.type !== 'Basic' && row.subtask === null) {
      const message = `Task ${taskIdText(input)} has sub-tasks, each with its own output. Name one, such as ${taskIdText({ ...input, subtask: 1 })}.`;
      throw new Refusal('invalid', message);
    }
    const attempts = this.#attemptsOf(row);
    // While a sub-task waits for another attempt, that is the one to follow.
    const latest = row.state === 'Queued' && input.waitMs > 0 ? undefined : attempts.at(-1);
    const attempt = input.attemptId === undefined ? latest : attempts.find(({ id }) => id === input.attemptId);
    if (!attempt && input.attemptId !== undefined && attempts.length > 0) {
      throw new Refusal('not-found', `Task ${taskIdText(input)} has no attempt ${input.attemptId}.`);
    }
    const later = attempts.filter(({ id }) => id > (attempt?.id ?? Infinity));
    return { attempt, later, complete: attempt ? attempt.endTime !== null : hasEnded(row.state), named: settings };
  }

  #parameters(jobId: number): { jobId: number; configuring: number } {
    const job = this.#parts.registry.peek(jobId);
    if (!job) throw noSuchJob(jobId);
    return { jobId, configuring: Number(job.state === 'Configuring') };
  }

  #locate({ jobId, task, subtask }: TaskAddress): Located {
    const parameters = { ...this.#parameters(jobId), task, subtask };
    const { cluster } = this.#parts.store;
    const found = cluster.statement<TaskRow & { given: string }>(selectTask).get(parameters);
    if (!found) throw noSuchTask(jobId, task);
    const { given, ...whole } = found;
    const settings = settingsFrom(JSON.parse(given) as Partial<TaskSettings>);
    if (subtask === undefined) return { row: whole, settings };
    const count = whole.type === 'Basic' ? 0 : totalOf(whole);
    const row = subtask <= count ? cluster.statement<TaskRow>(selectSubtask).get(parameters) : undefined;
    if (!row) throw noSuchSubtask(taskIdText({ jobId, task }), subtask, count);
    return { row, settings };
  }

  #attemptsOf({ jobId, task, subtask, systemId, type }: TaskRow): AttemptRow[] {
    if (type !== 'Basic' && subtask === null) return [];
    const attempts = this.#parts.store.cluster.statement<StoredAttempt>(selectAttempts);
    return attempts.all({ taskId: systemId, number: subtask ?? 1 }).map((attempt) => ({
      ...attempt,
      task,
      subtask,
      outputCut: attempt.outputCut === 1,
      outputBytes: this.#parts.outputs.readableSizeOf(jobId, attempt.id),
      outputFiles: this.#parts.outputFiles
        .of(jobId, attempt.id)
        .flatMap(({ kind, stream, bytes }) => (kind === 'captured' ? [] : { stream, bytes })),
    }));
  }
}
