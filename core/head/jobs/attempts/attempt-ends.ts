import type { ReportOf } from '../../../contract/node-reports.ts';
import type { BadNodes } from '../bad-nodes/index.ts';
import { markNodeChanged } from '../state/allocation-changes.ts';
import type { Attempt, AttemptResult } from '../state/attempt.ts';
import type { JobEndings } from './job-endings.ts';
import { runTimeOf } from './launch.ts';
import type { RunningParts } from './live-attempts.ts';
import { nodeTaskEnded } from './node-tasks.ts';
import { stopIfPremature } from './premature.ts';
import type { StartFaults } from './start-faults.ts';
import { tryElsewhere } from './unusable-nodes.ts';
import { judge, type AttemptEnd, type AttemptVerdict, type RetryRules } from './verdict.ts';
import type { JobWarnings } from './warnings.ts';

export interface EndingParts extends RunningParts {
  badNodes: BadNodes;
  endings: JobEndings;
  startFaults: StartFaults;
  warnings: JobWarnings;
}

type Measures = Omit<AttemptResult, 'state' | 'exitCode' | 'message'> & { startTime: number | null };

/**
 * Records how an attempt ended, and what follows for its sub-task, its job and its node. The job is left dirty, so the
 * dispatcher then starts its next task on the freed units, or ends it.
 */
export class AttemptEnds {
  readonly #parts: EndingParts;

  constructor(parts: EndingParts) {
    this.#parts = parts;
  }

  /** The attempt's node has reported its end. */
  ended(attempt: Attempt, report: ReportOf<'ended'>): void {
    const { startTime, endTime, outcome, outputCut } = report;
    const { job } = attempt.subtask.task;
    const [userMs, kernelMs] = [Math.round(report.userMs), Math.round(report.kernelMs)];
    const peakMemoryKb = report.peakMemoryKb && Math.round(report.peakMemoryKb);
    if (attempt.subtask.state === 'Ahead') stopIfPremature(this.#parts.attempts, attempt);
    this.#record(attempt, outcome, { startTime, endTime, userMs, kernelMs, peakMemoryKb, outputCut });
    if (attempt.handsOverSlot && !this.#parts.badNodes.steeringOf(job)?.doubts(attempt.node))
      job.allocation.noteTaskTime(endTime - startTime);

    // The node has already started an attempt that was sent ahead in the slot that came free.
    const next = report.next === null ? undefined : this.#parts.attempts.on(attempt.node).get(report.next);
    if (next?.subtask.state !== 'Ahead' || next.subtask.task.job !== job) return;
    next.subtask.dispatch(next, attempt.units, endTime);
    stopIfPremature(this.#parts.attempts, next);
    // A preemption only recalls what is not rerunnable, and this one took the preempted slot before the recall came.
    const { stop } = attempt;
    if (stop?.as === 'Requeued' && !next.stop && job.allocation.nodes.get(next.node)?.reclaimed.has(next.units[0]!))
      this.#parts.attempts.stop([next], stop);
  }

  /** The attempt is over, and nobody can say how it went. */
  lost(attempt: Attempt, message: string): void {
    const { state, task } = attempt.subtask;
    if (state !== 'Ahead') this.#recordUnreported(attempt, { type: 'lost', message });
    else if (task.settings.rerunnable) this.returned(attempt);
    else this.#recordUnreported(attempt, { type: 'lost', message: `${message} The task may have started there.` });
  }

  /** The head has found that the attempt must not be started. */
  failUnsent(attempt: Attempt, message: string): void {
    const isLive = this.#parts.attempts.on(attempt.node).has(attempt.id);
    if (isLive) this.#recordUnreported(attempt, { type: 'unstartable', fault: 'task', message });
  }

  /** The attempt never started, so it costs no retry and leaves no record. */
  returned(attempt: Attempt): void {
    const { subtask, stop } = attempt;
    const { task } = subtask;
    this.#parts.attempts.remove(attempt);
    // In an active job, a user may have requeued this sub-task alone, with the rest of its task left closed.
    if (task.rest !== 'Queued' && (task.isOpenEnded || !task.job.isActive))
      subtask.close(task.rest, stop?.message ?? task.summary.message);
    else if (stop && stop.as !== 'Requeued')
      subtask.close(stop.as === 'Failed' ? 'Canceled' : 'Finished', stop.message);
    else if (task.settings.type === 'Service') subtask.close('Skipped', 'It never reached its node.');
    else subtask.requeue();
    task.job.tracker.events.emit('attemptEnded', { attempt, time: this.#parts.journal.now, result: null });
    if (task.isNodeTask) nodeTaskEnded(attempt, null);
    task.job.reviewTask(task);
  }

  #recordUnreported(attempt: Attempt, end: AttemptEnd): void {
    const { startTime } = attempt;
    const endTime = Math.max(this.#parts.journal.now, startTime ?? 0);
    this.#record(attempt, end, {
      startTime,
      endTime,
      userMs: null,
      kernelMs: null,
      peakMemoryKb: null,
      outputCut: false,
    });
  }

  #record(attempt: Attempt, end: AttemptEnd, measures: Measures): void {
    const { attempts, startFaults, endings, warnings } = this.#parts;
    const { subtask } = attempt;
    const { task } = subtask;
    const { state, exitCode, message, costs } = this.#judge(attempt, end);
    const { startTime, endTime, userMs, kernelMs, peakMemoryKb, outputCut } = measures;
    const result: AttemptResult = { state, exitCode, message, endTime, userMs, kernelMs, peakMemoryKb, outputCut };
    attempts.remove(attempt);
    subtask.end(attempt, startTime, result, costs);
    task.job.tracker.events.emit('attemptEnded', { attempt, time: result.endTime, result });

    // An Admin job is granted no units, which is where other jobs record the nodes that they have used.
    if (task.job.type === 'Admin') markNodeChanged(task.job, attempt.node);
    if (end.type === 'exited') startFaults.ranToItsEnd(attempt);
    if (end.type === 'unstartable' && end.fault === 'node') startFaults.failedToStart(attempt, end);
    if (task.isNodeTask) nodeTaskEnded(attempt, result);
    if (result.state === 'Failed') endings.beginIfTooManyFailed(attempt, result.message);
    if ('leftovers' in end && end.leftovers) warnings.processesLeft(attempt, end.leftovers);
    task.job.reviewTask(task);
  }

  /** A failure on a node that keeps failing the job's tasks is not held against the sub-task. */
  #judge(attempt: Attempt, end: AttemptEnd): AttemptVerdict {
    const { badNodes } = this.#parts;
    const verdict = judge(end, attempt.stop, attempt.subtask.history, this.#retryRules(attempt, end));
    // A task that took more than its part of the memory says nothing about its node.
    if (attempt.stop || (end.type === 'stopped' && end.memory)) return verdict;
    if (verdict.state === 'Finished') badNodes.finished(attempt);
    const hasFailed = verdict.costs === 'failures' || (end.type === 'unstartable' && end.fault === 'task');
    if (!hasFailed || !badNodes.failed(attempt)) return verdict;
    const message = `${verdict.message} Tasks keep failing on ${attempt.node}, so it runs again at no cost of a retry.`;
    return { ...verdict, state: 'Requeued', message, costs: null };
  }

  #retryRules(attempt: Attempt, end: AttemptEnd): RetryRules {
    const { task } = attempt.subtask;
    const { job, settings, isNodeTask } = task;
    return {
      validExitCodes: settings.validExitCodes ?? job.settings.validExitCodes,
      rerunnable: settings.rerunnable && (isNodeTask || (!task.isOpenEnded && job.isActive)) && job.type !== 'Admin',
      triesElsewhere: end.type === 'unstartable' && this.#triesElsewhere(attempt, end),
      predatesRestore: end.type === 'stopped' && this.#predatesRestore(attempt),
      failureRetries: isNodeTask ? 0 : job.settings.taskRetryLimit,
      faultRetries: this.#parts.settings.parameters.TaskRetryCount,
      runTimeSeconds: runTimeOf(task, this.#parts.settings),
    };
  }

  /** Each restore skips a range of ids. */
  #predatesRestore({ id }: Attempt): boolean {
    const skippedLater = 'SELECT count(*) FROM skipped_attempt_ids WHERE first > ?';
    return this.#parts.store.cluster.column<number>(skippedLater).get(id)! > 0;
  }

  /** For want of a password, or at a limit of its account, a hold keeps the job off the node meanwhile. */
  #triesElsewhere(
    attempt: Attempt,
    { fault, message, atLimit }: Extract<AttemptEnd, { type: 'unstartable' }>,
  ): boolean {
    const { job, isNodeTask } = attempt.subtask.task;
    if (fault === 'password' || atLimit) return job.isActive && job.type !== 'Admin' && !isNodeTask;
    return fault === 'place' && tryElsewhere(this.#parts, attempt, message);
  }
}
