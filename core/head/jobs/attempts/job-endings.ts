import { hasEnded, type EndState } from '../../../model/job-state.ts';
import { runTimeReason } from '../../../model/stop-reason.ts';
import type { TaskCounts } from '../../../model/task-state.ts';
import { listed } from '../../../model/wording.ts';
import type { BadNodes } from '../bad-nodes/index.ts';
import type { Attempt } from '../state/attempt.ts';
import { conclusionOf } from '../state/conclusion.ts';
import { demandOf } from '../state/demand.ts';
import type { Job } from '../state/job.ts';
import type { RunningParts } from './live-attempts.ts';

export interface JobStop {
  state: EndState;
  message: string;
  by?: string;
  /** Skips the grace period and the node release task. */
  force?: boolean;
  /** Lets running tasks complete. */
  graceful?: boolean;
}

interface JobEndingParts extends RunningParts {
  badNodes: BadNodes;
}

function unended(counts: TaskCounts | undefined): number {
  return counts ? counts.queued + counts.running : 0;
}

/** Ends a job when its tasks are done, a task fails it, its time is up, a parent fails, or a user says so. */
export class JobEndings {
  readonly #parts: JobEndingParts;
  /** `time` is on the steady clock. */
  readonly #deadlines = new Map<Job, { time: number; cancel: () => void }>();

  constructor(parts: JobEndingParts) {
    this.#parts = parts;
  }

  /** Begins the job's end, which comes when its last attempt is over. A job that is ending already can be hurried. */
  begin(job: Job, { state, message, by, force = false, graceful = false }: JobStop): void {
    job.beginEnding({ state, by: by ?? null, runsReleaseTask: !force }, message);
    // What was sent ahead may have started by now. A recall stops nothing, so that is what a graceful end uses.
    if (graceful) return job.allocation.reviewAllAhead();
    const stopped = [...job.allocation.attempts].filter(
      ({ subtask }) => force || subtask.task.settings.type !== 'NodeRelease',
    );
    const graceMs = force ? 0 : this.#parts.settings.graceMs;
    this.#parts.attempts.stop(stopped, { as: state === 'Finished' ? 'Finished' : 'Failed', message, graceMs });
  }

  /** Keeps a timer for as long as the job runs under a limit on its run time. */
  watchRunTime(job: Job): void {
    const [{ runTime }, since] = [job.settings, job.state === 'Running' ? job.runningSince : null];
    const time = since !== null && runTime !== null ? since + runTime * 1000 : undefined;
    const deadline = this.#deadlines.get(job);
    if (deadline?.time === time) return;
    deadline?.cancel();
    if (time === undefined) return void this.#deadlines.delete(job);
    const message = runTimeReason('job', runTime!);
    const cancel = this.#parts.journal.timers.after(time - this.#parts.clock.steady, () => {
      // The job may have been stopped or given more time earlier in this transaction.
      if (job.state === 'Running' && job.settings.runTime === runTime) this.begin(job, { state: 'Canceled', message });
    });
    this.#deadlines.set(job, { time, cancel });
  }

  /** Stops the job if the failure of this attempt is one more than the job or its task tolerates. */
  beginIfTooManyFailed({ subtask: { task, number } }: Attempt, cause: string): void {
    const { job, settings } = task;
    const limit = settings.failJobOnFailureCount ?? (job.settings.failOnTaskFailure && !task.isNodeTask ? 1 : Infinity);
    if (job.isActive && task.counts.failed >= limit)
      this.begin(job, {
        state: 'Failed',
        message: this.#withBadNodes(job, `Task ${task.idText(number)} failed. ${cause}`),
      });
  }

  /** Begins the end of a job that has nothing left to run, or nowhere left to run it. */
  beginIfDone(job: Job): void {
    if (!job.isActive) return;
    const { queue, scheduler } = this.#parts;
    const { prepFailedOn } = job.allocation;
    const request = prepFailedOn.size > 0 && queue.requestOf(job) && queue.makeRequest(job);
    if (request && scheduler.neverFits(request, demandOf(job, request).min)) {
      const message = `The node preparation task failed on ${listed([...prepFailedOn].sort())}, which leaves too few nodes.`;
      return this.begin(job, { state: 'Failed', message });
    }
    const { prep, release, next } = job.backlog;
    const hasWork = next || unended(job.counts) > unended(prep?.counts) + unended(release?.counts);
    if (hasWork || job.settings.runUntilCanceled) return;
    const { state, message } = conclusionOf(job);
    this.begin(job, {
      state,
      message: state === 'Failed' ? this.#withBadNodes(job, message) : message,
      graceful: true,
    });
  }

  #withBadNodes(job: Job, message: string): string {
    const finding = job.counts.finished > 0 && this.#parts.badNodes.steeringOf(job)?.failures.describe();
    return finding ? `${message} ${finding}` : message;
  }

  /** Ends a job that was stopped and now holds nothing. `Queue.update` then frees its children, unless they are canceled. */
  endIfOver(job: Job): void {
    const { ending, allocation } = job;
    if (!ending || hasEnded(job.state) || job.holds.taskPass || allocation.attempts.size + allocation.units > 0) return;
    job.end(ending.state);
    for (const child of this.#parts.queue.waitingChildrenOf(job)) {
      if (ending.state === 'Finished' || child.settings.runIfParentFails) child.markRequestStale();
      else child.cancelFor(job);
    }
  }
}
