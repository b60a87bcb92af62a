/** This folder runs the steps of worker tasks: it starts a task's program once for each slot, and feeds it lines. */
import { isDeepStrictEqual } from 'node:util';
import type { Slot } from '../../../contract/node-protocol.ts';
import type { Dismissal } from '../../../contract/node-questions.ts';
import type { Assignment } from '../attempt.ts';
import type { Platform, TaskProcesses } from '../platform.ts';
import { TaskSetupError } from '../start-errors.ts';
import { Step, type StepObserver } from './step.ts';
import { Worker, type WorkerHost } from './worker.ts';

const checkEveryMs = 250;
const maxFaultsKept = 100;

function usesAnyOf({ slot }: Worker, cores: readonly number[]): boolean {
  return slot[0]!.cores.some((core) => cores.includes(core));
}

function jobOf({ launch }: Worker): number {
  return Number(launch.environment['CCP_JOBID']);
}

/** A runner's workers. Between two steps a worker stays in its slot, until it is dismissed or its cores are needed. */
export class Workers implements WorkerHost {
  readonly startWorker: Platform['startWorker'];
  readonly #all = new Set<Worker>();
  /** Attempts that were sent ahead hand on one slot object, which saves them a search. */
  readonly #bySlot = new WeakMap<Slot, Worker>();
  /** How workers failed to leave, until the head asks about their job. */
  #faults: { jobId: number; fault: string }[] = [];
  #checks: NodeJS.Timeout | undefined;

  constructor(startWorker: Platform['startWorker']) {
    this.startWorker = startWorker;
  }

  get isEmpty(): boolean {
    return this.#all.size === 0;
  }

  /** Gives the step to the slot's worker, which is started if there is none. */
  run(assignment: Assignment, slot: Slot, observer: StepObserver): TaskProcesses {
    const { launch } = assignment;
    const step = new Step(assignment, observer);
    if (/[\r\n]/.test(step.line)) throw new TaskSetupError('A worker cannot be given a step that holds a line break.');
    let worker = this.#bySlot.get(slot);
    if (!worker?.isReady) worker = [...this.#all].find((other) => other.isReady && isDeepStrictEqual(other.slot, slot));
    if (worker?.isReady && (worker.launch === launch || isDeepStrictEqual(worker.launch, launch))) {
      worker.launch = launch;
      worker.feed(step);
    } else worker = this.#start(step, slot);
    this.#bySlot.set(slot, worker);
    return step;
  }

  /** Dismisses the idle workers on these cores. Resolves when they are gone, and is null if there are none. */
  vacate(cores: readonly number[]): Promise<unknown> | null {
    if (this.#all.size === 0) return null;
    return this.#dismiss((worker) => !worker.hasStep && usesAnyOf(worker, cores));
  }

  /** Resolves when the workers are gone, to how any of the job's workers failed to leave. Null dismisses all. */
  async dismiss(dismissal: Dismissal | null): Promise<string[]> {
    if (!dismissal) return this.stopAll().then(() => []);
    const { jobId, cores } = dismissal;
    await this.#dismiss((worker) => jobOf(worker) === jobId && usesAnyOf(worker, cores));
    const own = this.#faults.filter((each) => each.jobId === jobId);
    this.#faults = this.#faults.filter((each) => each.jobId !== jobId);
    return own.map(({ fault }) => fault);
  }

  /** With a grace period the workers are interrupted, and without one they get the end of their input. */
  async stopAll(graceMs?: number): Promise<void> {
    if (graceMs !== undefined) for (const worker of this.#all) worker.stop(graceMs);
    await this.#dismiss(() => true);
  }

  workerGone(worker: Worker, unread: Step | null, fault: string | null): void {
    this.#all.delete(worker);
    if (fault) this.#faults = [...this.#faults, { jobId: jobOf(worker), fault }].slice(-maxFaultsKept);
    if (unread) this.#start(unread, worker.slot);
    if (this.#all.size > 0) return;
    clearInterval(this.#checks);
    this.#checks = undefined;
  }

  #start(step: Step, slot: Slot): Worker {
    const { launch, prepared } = step.assignment;
    const predecessors = this.vacate(slot[0]!.cores);
    const worker = new Worker(launch, slot, this);
    this.#all.add(worker);
    this.#bySlot.set(slot, worker);
    this.#checks ??= setInterval(() => this.#all.forEach((each) => each.check()), checkEveryMs);
    void worker.start(step, prepared, predecessors);
    return worker;
  }

  #dismiss(matches: (worker: Worker) => boolean): Promise<unknown> | null {
    const leaving = [...this.#all].filter(matches);
    for (const worker of leaving) worker.dismiss();
    return leaving.length === 0 ? null : Promise.all(leaving.map(({ gone }) => gone));
  }
}
