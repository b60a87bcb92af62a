import type { AttemptOrder, Launch, Slot } from '../../../contract/node-protocol.ts';
import { doneVariable } from '../../../model/variables/built-in.ts';
import { removeHostFile } from '../launch/host-file.ts';
import type { PreparedLaunch } from '../launch/prepared-launch.ts';
import { neverRan, type Exit, type Platform, type ProcessObserver, type WorkerProcesses } from '../platform.ts';
import * as faults from './faults.ts';
import { StepEnds } from './step-ends.ts';
import type { Step } from './step.ts';

/** Reading a worker's processor time costs more than a short step does, so such steps share one reading. */
const measureEveryMs = 10;
/** The longest wait for a worker to come to rest after a step whose end is in doubt. */
const maxSettleMs = 1000;
/** A worker is failed once it has been found waiting in this many checks in a row. */
const maxWaitingChecks = 3;
/** The head sends a step or a dismissal well within this time, unless it cannot be reached. */
const maxIdleMs = 30_000;
/** The least time that a worker has to exit at the end of its input. */
const minExitMs = 5000;
const noUsage = { userMs: 0, kernelMs: 0 };

const stepVariables = ['CCP_TASKINSTANCEID', 'CCP_RETRY_COUNT', 'CCP_TASK_PREV_EXITCODE'];

/** A worker runs many steps, so it starts with nothing that describes only its first. */
function withoutStep(order: AttemptOrder): AttemptOrder {
  const variables = Object.entries(order.environment).filter(([name]) => !stepVariables.includes(name));
  return { ...order, index: null, input: undefined, environment: Object.fromEntries(variables) };
}

export interface WorkerHost {
  startWorker: Platform['startWorker'];
  /** `unread` is a step that the worker left without reading, and `fault` completes "A worker ...". */
  workerGone(worker: Worker, unread: Step | null, fault: string | null): void;
}

/**
 * A program that runs steps in one slot. It is given a step only when it has ended the last, so it never holds two, and
 * all that it prints belongs to the one that it holds.
 */
export class Worker implements ProcessObserver {
  /** The latest of the equal launches whose steps it runs. */
  launch: Launch;
  readonly slot: Slot;
  readonly gone: Promise<void>;
  readonly #host: WorkerHost;
  readonly #gone = Promise.withResolvers<void>();
  readonly #ends = new StepEnds();
  #processes: WorkerProcesses | null = null;
  #hostFiles: string[] = [];
  #step: Step | null = null;
  /** The exit code that the worker gave for its step, while that end is in doubt. */
  #pendingExitCode: number | null = null;
  #stepsEnded = 0;
  /** What it did wrong while it held no step. */
  #fault: string | null = null;
  #isLeaving = false;
  #wasKilled = false;
  #exitTimer: NodeJS.Timeout | undefined;
  #waitingChecks = 0;
  #lastEndAt = performance.now();
  #measuredAt = -Infinity;
  /** The processor time that steps have been charged with. */
  #charged = noUsage;

  constructor(launch: Launch, slot: Slot, host: WorkerHost) {
    this.launch = launch;
    this.slot = slot;
    this.gone = this.#gone.promise;
    this.#host = host;
  }

  get hasStep(): boolean {
    return this.#step !== null;
  }

  get isReady(): boolean {
    return this.#step === null && !this.#isLeaving;
  }

  /** Starts the program for its first step, once the workers that had its cores are gone. */
  async start(step: Step, prepared: () => PreparedLaunch, predecessors: Promise<unknown> | null): Promise<void> {
    this.#step = step;
    step.worker = this;
    try {
      await predecessors;
      const invocation = prepared().invocation(withoutStep(step.order), this.slot);
      if (step.order.memory?.isLimit) invocation.memoryLimitMb = step.order.memory.mb;
      this.#hostFiles = invocation.hostFiles;
      invocation.environment.set(doneVariable, this.#ends.marker);
      const { spawner } = prepared();
      if (!spawner.isPrepared(invocation)) await spawner.prepare(invocation);
      if (step.isStopped) return this.#cleanUp(null, null);
      this.#processes = this.#host.startWorker(invocation, this);
      this.feed(step);
    } catch (error) {
      this.#step = null;
      this.#cleanUp(null, null);
      if (!step.isStopped) step.observer.failedToStart(error);
    }
  }

  feed(step: Step): void {
    this.#step = step;
    step.worker = this;
    this.#waitingChecks = 0;
    if (!this.#processes!.write(`${step.line}\n`)) this.#fail(faults.doesNotRead);
  }

  /** A step can be stopped only with its worker. Returns false if the step is already over. */
  stopStep(step: Step, graceMs: number): boolean {
    if (this.#pendingExitCode !== null || (this.#step !== step && !step.isStopped)) return false;
    if (!this.#processes && !step.isStopped) {
      this.#step = null;
      setImmediate(() => step.observer.exited(neverRan));
    }
    step.isStopped = true;
    this.stop(graceMs);
    return true;
  }

  stop(graceMs: number): void {
    this.#isLeaving = true;
    this.#processes?.stop(graceMs);
  }

  /** Gives the worker the end of its input, after the step that it holds. It is stopped if it does not exit. */
  dismiss(): void {
    this.#isLeaving = true;
    if (this.#step || this.#exitTimer || !this.#processes) return;
    this.#processes.closeInput();
    const stop = (): void => void (this.#wasKilled = this.#processes?.stop(1000) ?? false);
    this.#exitTimer = setTimeout(stop, Math.max(this.launch.graceMs, minExitMs));
  }

  measureMemoryKb(): number {
    return this.#processes?.measureMemoryKb() ?? 0;
  }

  /** Called a few times a second. */
  check(): void {
    if (this.#step) this.#checkForWait(this.#step);
    else if (performance.now() - this.#lastEndAt > Math.min(maxIdleMs, this.launch.lease?.ms ?? Infinity))
      this.dismiss();
  }

  output(bytes: Buffer): void {
    const { output, exitCodes } = this.#ends.scan(bytes);
    const step = this.#step;
    this.#waitingChecks = 0;
    if (output.length > 0) step?.observer.output(output);
    if (exitCodes.length === 0 || step?.fault) return;
    if (!step) this.#endedWithoutStep();
    else if (step.isStopped) this.#processes?.closeInput();
    else if (exitCodes.length > 1 || this.#pendingExitCode !== null) this.#fail(faults.endedTwice);
    // A worker cannot have done a step that it has not read.
    else if (this.#processes!.hasUnreadInput()) this.#endedWithoutStep();
    else if (exitCodes[0] === 0 && this.#stepsEnded > 0) this.#endStep(step, 0);
    else this.#settle(step, exitCodes[0]!);
  }

  memorySampled(atMostKb: number): void {
    if (!this.#step) return;
    this.#step.peakMemoryKb = Math.max(this.#step.peakMemoryKb ?? 0, atMostKb) || null;
    this.#step.observer.memorySampled(atMostKb);
  }

  exited(exit: Exit): void {
    const step = this.#step;
    const rest = this.#ends.flush();
    const wasRead = !this.#processes!.hasUnreadInput();
    const wasDismissed = this.#exitTimer !== undefined;
    this.#processes!.close();
    this.#processes = this.#step = null;
    if (!step)
      return this.#cleanUp(null, this.#fault ?? (wasDismissed ? faults.leftBadly(exit, this.#wasKilled) : null));
    // A worker may exit between two steps, as one does that starts afresh now and then.
    if (!wasRead && this.#stepsEnded > 0 && !step.isStopped && step.fault === null) return this.#cleanUp(step, null);
    this.#cleanUp(null, null);
    if (rest) step.observer.output(rest);
    const end = { ...exit, ...this.#charge(exit) };
    if (this.#pendingExitCode !== null) step.observer.exited({ ...end, exitCode: this.#pendingExitCode, signal: null });
    else if (!step.isStopped) step.observer.exited({ ...end, fault: step.fault ?? faults.exitedInStep(exit, wasRead) });
    else step.observer.exited(this.#stepsEnded > 0 ? end : { ...end, fault: faults.endedNoStep });
  }

  /**
   * The worker has ended more steps than it has read. If an earlier surplus end was taken for that of the next step, it
   * has been a step behind since, and this is where that shows. Before its first step there is no answer to shift.
   */
  #endedWithoutStep(): void {
    if (this.#stepsEnded === 0) return;
    if (this.#step) return this.#fail(`The worker ${faults.endedTooMany}.`);
    this.#fault = faults.endedTooMany;
    this.dismiss();
  }

  #checkForWait(step: Step): void {
    const processes = this.#processes;
    // A worker that has been heard from since the last check is not looked at, so short steps cost no look.
    if (this.#waitingChecks++ === 0 || this.#pendingExitCode !== null || !processes) return;
    // One that was suspended in its read seems to wait, though its step is there.
    if (processes.hasUnreadInput() || !processes.waitsForInput()) this.#waitingChecks = 1;
    if (this.#waitingChecks <= maxWaitingChecks) return;
    // One that has handled an interrupt and gone back to reading need not sit out its grace period.
    if (step.isStopped) processes.closeInput();
    else this.#fail(faults.waitsForInput);
  }

  /**
   * A second end would be taken for that of the next step. A faulty worker gives one after every step, or after it has
   * handled an error, so the first step and those that fail end only once the worker has come to rest.
   */
  #settle(step: Step, exitCode: number): void {
    this.#pendingExitCode = exitCode;
    const deadline = performance.now() + maxSettleMs;
    const isPending = (): boolean => this.#step === step && this.#pendingExitCode !== null;
    const look = (): void => {
      if (!isPending()) return;
      if (this.#processes!.isComputing() && performance.now() < deadline) setTimeout(look, 1);
      // What it has printed meanwhile is read before this runs.
      else setImmediate(() => isPending() && this.#endStep(step, exitCode));
    };
    setTimeout(look, 1);
  }

  #endStep(step: Step, exitCode: number): void {
    this.#step = this.#pendingExitCode = null;
    this.#stepsEnded++;
    this.#lastEndAt = performance.now();
    const isDue = this.#lastEndAt - this.#measuredAt >= measureEveryMs;
    const { userMs, kernelMs } = isDue ? this.#charge(this.#processes!.usage()) : noUsage;
    if (isDue) this.#measuredAt = this.#lastEndAt;
    if (this.#isLeaving) this.dismiss();
    step.observer.exited({ exitCode, signal: null, userMs, kernelMs, peakMemoryKb: step.peakMemoryKb, leftovers: [] });
  }

  /** Returns the part of the worker's processor time that no step has been charged with. */
  #charge(total: typeof noUsage): typeof noUsage {
    const userMs = Math.max(0, total.userMs - this.#charged.userMs);
    const kernelMs = Math.max(0, total.kernelMs - this.#charged.kernelMs);
    this.#charged = { userMs: this.#charged.userMs + userMs, kernelMs: this.#charged.kernelMs + kernelMs };
    return { userMs, kernelMs };
  }

  /** The step fails once the worker is gone. The end of its input lets it flush the output that it has kept back. */
  #fail(fault: string): void {
    this.#step!.fault ??= fault;
    this.#pendingExitCode = null;
    this.#isLeaving = true;
    this.#processes!.closeInput();
    this.#exitTimer ??= setTimeout(() => this.#processes?.stop(0), 1000);
  }

  #cleanUp(unread: Step | null, fault: string | null): void {
    this.#isLeaving = true;
    clearTimeout(this.#exitTimer);
    for (const file of this.#hostFiles) removeHostFile(file);
    this.#host.workerGone(this, unread, fault);
    this.#gone.resolve();
  }
}
