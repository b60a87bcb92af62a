/**
 * This folder keeps a node that fails a job's tasks from taking them all, as it would since it is always free first.
 * node-failures.ts weighs the failures, steering.ts keeps a job off nodes, and blames.ts sets a node aside.
 */
import type { QueueParts } from '../queue/queue.ts';
import type { Attempt } from '../state/attempt.ts';
import type { Job } from '../state/job.ts';
import { blameText, decisiveRuns, type NodeFailures } from './node-failures.ts';
import { Blames } from './blames.ts';
import { Steering } from './steering.ts';

interface BadNodeParts extends QueueParts {
  warnings: { warn(job: Job, warning: string): void };
}

const firstPauseMs = 1000;
const maxPauseMs = 30_000;
/** Each try of a node loses tasks that cannot run again, so their pauses are this many times as long. */
const costlyPauseFactor = 60;
const maxWarnings = 5;

/** Whether the attempt's result says something about its node, and its sub-task could run on another. */
function isTelling({ node, units, subtask: { task } }: Attempt): boolean {
  if (!task.job.isActive || task.job.type === 'Admin' || task.isOpenEnded) return false;
  return task.settings.requiredNodes.length === 0 && units.every((unit) => unit.node === node);
}

/** Takes the results of attempts, and keeps a `Steering` for each active job that has had a failure. */
export class BadNodes {
  readonly #parts: BadNodeParts;
  readonly #blames: Blames;
  readonly #byJob = new Map<Job, Steering>();

  constructor(parts: BadNodeParts) {
    const { store, registry, nodes, tracker } = (this.#parts = parts);
    this.#blames = new Blames(parts);
    const rows = store.cluster.statement<{ jobId: number; node: string; record: string }>(
      'SELECT job_id AS jobId, node, record FROM node_failures',
    );
    for (const { jobId, node, record } of rows.all()) {
      const job = registry.live.get(jobId);
      if (job) this.#ensureSteering(job).failures.restore(node, JSON.parse(record) as NodeFailures);
    }
    nodes.events.on('nodeChanged', () => {
      for (const [job, steering] of this.#byJob) {
        steering.reconsider();
        if (job.holds.badNodes) job.markDirty();
      }
    });
    tracker.events.on('jobStateChanged', ({ job }) => job.isActive || this.#forget(job));
  }

  /** Undefined for a job that has had no failure. */
  steeringOf(job: Job): Steering | undefined {
    return this.#byJob.get(job);
  }

  /** Call before the attempt's end is recorded. */
  finished(attempt: Attempt): void {
    const { node, subtask } = attempt;
    const { job, isNodeTask } = subtask.task;
    if (job.type !== 'Admin' && !isNodeTask) this.#blames.forget(node);
    const steering = this.#byJob.get(job);
    if (!steering || !isTelling(attempt)) return;
    if (steering.failures.streakOn(node) > 0) this.#change(job, node, () => steering.failures.clear(node));
    this.#weighRun(attempt, steering, true);
  }

  /** Call before the attempt's end is recorded. Returns whether its sub-task runs again elsewhere, at no cost. */
  failed(attempt: Attempt): boolean {
    if (!isTelling(attempt)) return false;
    const { node, subtask } = attempt;
    const { job, settings } = subtask.task;
    const steering = this.#ensureSteering(job);
    this.#weighRun(attempt, steering, false);
    const isFirstHere = subtask.noteFailureOn(node);
    let isExcused = false;
    this.#change(job, node, () => {
      const suspectsBefore = steering.failures.suspects.size;
      const record = steering.failures.addFailure(node, job.counts.finished);
      if (steering.failures.suspects.size > suspectsBefore) steering.reconsider();
      if (!steering.distrusts(node)) return;
      isExcused = settings.rerunnable && isFirstHere;
      if (isExcused) record.excused++;
      // The node goes on until enough sub-tasks are on their way to other nodes to decide its case.
      if (!isExcused || record.excused >= decisiveRuns) this.#pause(attempt, steering, record);
      isExcused &&= steering.distrusts(node);
    });
    return isExcused;
  }

  #pause({ node, subtask: { task } }: Attempt, steering: Steering, record: NodeFailures): void {
    const { steady } = this.#parts.clock;
    if (record.standing === 'blamed' || record.pausedUntil > steady) return;
    const factor = !task.settings.rerunnable && steering.runsElsewhere(node) ? costlyPauseFactor : 1;
    record.pausedUntil = steady + factor * Math.min(firstPauseMs * 2 ** record.pauses, maxPauseMs);
    if (record.pauses++ === 0)
      task.job.note(`${record.streak} tasks in a row have failed on ${node}, so the job holds back from that node`);
  }

  /** How a sub-task does on this node is evidence about those on which it failed before. */
  #weighRun({ node, subtask }: Attempt, steering: Steering, hasFinished: boolean): void {
    const { job } = subtask.task;
    const { failures } = steering;
    const failedOn = subtask.history?.failedOn ?? [];
    if (!failedOn.includes(node)) steering.renewPatience();
    if (failures.suspects.has(node)) return;
    for (const other of failedOn) {
      if (other !== node && failures.streakOn(other) > 0)
        this.#change(job, other, () => failures.addEvidence(other, hasFinished, job.counts.finished));
    }
  }

  /** Makes a change to the job's record of the node, stores it, and acts on a new standing. */
  #change(job: Job, node: string, change: () => void): void {
    const steering = this.#byJob.get(job)!;
    const { failures } = steering;
    const { standing: before = 'clear', pauses = 0 } = failures.nodes.get(node) ?? {};
    change();
    const record = failures.nodes.get(node)!;
    this.#parts.store.cluster
      .statement('INSERT OR REPLACE INTO node_failures VALUES (?, ?, ?)')
      .run(job.id, node, JSON.stringify(record));
    if (record.standing === before) return;
    steering.reconsider();
    if (record.standing === 'clear' && pauses > 0)
      job.note(`The failures on ${node} were not that node's fault, so the job uses it again`);
    if (record.standing !== 'blamed') return;
    if (failures.blamed().length <= maxWarnings) this.#parts.warnings.warn(job, blameText([node]));
    this.#blames.add(node, job, failures.suspects.size);
  }

  #ensureSteering(job: Job): Steering {
    let steering = this.#byJob.get(job);
    if (!steering) this.#byJob.set(job, (steering = new Steering(this.#parts, job)));
    return steering;
  }

  /** A job that is requeued tries every node again. */
  #forget(job: Job): void {
    const steering = this.#byJob.get(job);
    if (!steering) return;
    steering.close();
    this.#byJob.delete(job);
    this.#parts.store.cluster.statement('DELETE FROM node_failures WHERE job_id = ?').run(job.id);
  }
}
