import type { AttemptOrder, Launch, MemoryReservation, Slot } from '../../contract/node-protocol.ts';
import type { Leftovers, MemoryExcess, Outcome, OutputFile } from '../../contract/node-reports.ts';
import { steadyTime } from '../../host/clock.ts';
import { socketVariable } from '../mpi/launcher-protocol.ts';
import { LauncherSocket, type RanksReport } from '../mpi/launcher-socket.ts';
import { finishTrace, type Trace } from '../mpi/tracing.ts';
import type { MemoryUse } from '../runner-protocol.ts';
import { TaskFiles, type FileServices } from './files/task-files.ts';
import { removeHostFile } from './launch/host-file.ts';
import type { Invocation, PreparedLaunch } from './launch/prepared-launch.ts';
import { neverRan, type Exit, type Spawner, type Streams, type TaskProcesses } from './platform.ts';
import type { EndReport } from './reports/outbox.ts';
import { unstartable } from './start-errors.ts';
import type { StepObserver } from './workers/step.ts';
import type { Workers } from './workers/workers.ts';

type StopCause = Extract<Outcome, { type: 'stopped' }>['cause'];

/** An attempt that has no slot yet. */
export interface Assignment {
  order: AttemptOrder;
  launch: Launch;
  /** Throws if the runner cannot switch to the launch's account. */
  prepared: () => PreparedLaunch;
  /** Set if the head ordered `appendOutput` while the attempt was waiting. */
  appends?: boolean;
  /** Its process starts only once this has resolved. */
  startMark?: Promise<void>;
}

export interface AttemptObserver {
  output(attempt: Attempt, bytes: Buffer): void;
  filesOpened(attempt: Attempt): void;
  memorySampled(): void;
  requestRanks(report: RanksReport): void;
  /** Called once, and never from within `start` or `stop`. */
  ended(attempt: Attempt, end: EndReport): void;
}

const noFiles: Streams = { stdin: null, stdout: null, stderr: null };
/** The minimum time that a stopped attempt waits for its files to be saved, even with no grace period. */
const minSaveMs = 5000;
/**
 * How long an attempt that the system ended keeps its slot. A node that is shutting down would otherwise be sent the task
 * again at once, and use up its retries and those of all that wait.
 */
const interruptedPauseMs = 5000;

function summaryOf(names: string[]): Leftovers | undefined {
  return names.length === 0 ? undefined : { count: names.length, programs: [...new Set(names)].sort().slice(0, 100) };
}

/** Returns undefined for a system command, which belongs to no job. */
function taskOf({ environment: { CCP_JOBID, CCP_TASKID }, commandLine }: Launch): EndReport['stoppedTask'] {
  if (CCP_JOBID === undefined) return undefined;
  return { id: `${CCP_JOBID}.${CCP_TASKID}`.slice(0, 50), commandLine: commandLine.slice(0, 200) };
}

/** One attempt, from getting its slot until its last process has exited and its output files are on disk. */
export class Attempt implements StepObserver {
  readonly id: number;
  readonly launch: Launch;
  readonly slot: Slot;
  readonly startTime: number = steadyTime();
  /** Only for a task on several nodes. */
  launchers: LauncherSocket | null = null;
  readonly #startedAt = performance.now();
  readonly #observer: AttemptObserver;
  readonly #memory: MemoryReservation | undefined;
  readonly #cores: number;
  #sampledKb = 0;
  #memoryExcess: MemoryExcess | null = null;
  #files: TaskFiles | null = null;
  #hostFiles: string[] = [];
  #trace: Trace | null = null;
  #tree: TaskProcesses | null = null;
  #stopCause: StopCause | null = null;
  #abandoned = false;
  #hasExited = false;
  /** Set while its files are being saved. */
  #interruptSave: ((cause: StopCause, graceMs: number) => void) | null = null;

  constructor({ order, launch }: Assignment, slot: Slot, observer: AttemptObserver) {
    this.id = order.id;
    this.launch = launch;
    this.slot = slot;
    this.#observer = observer;
    this.#memory = order.memory;
    this.#cores = slot[order.place ?? 0]?.cores.length ?? 0;
  }

  get ageMs(): number {
    return performance.now() - this.#startedAt;
  }

  get isStopping(): boolean {
    return this.#stopCause !== null;
  }

  get hasFilesToSave(): boolean {
    return this.#tree !== null && this.#files?.hasOutputs === true;
  }

  get outputFiles(): OutputFile[] | undefined {
    return this.#files?.describeOutputs(this.launch.account);
  }

  start({ order, prepared, appends, startMark }: Assignment, fileServices: FileServices, workers: Workers): void {
    try {
      const { spawner, impersonate } = prepared();
      const invocation = prepared().invocation(order, this.slot);
      if (this.#memory?.isLimit) invocation.memoryLimitMb = this.#memory.mb;
      this.#hostFiles = invocation.hostFiles;
      this.#trace = invocation.trace;
      if (this.slot.length > 1 && order.place === undefined) {
        this.launchers = impersonate(
          () => new LauncherSocket(this.id, (report) => this.#observer.requestRanks(report)),
        );
        invocation.environment.set(socketVariable, this.launchers.file);
      }
      if (invocation.streams) this.#files = new TaskFiles(fileServices, order, invocation.streams);
      if (appends) this.appendOutput();
      const workersGone = workers.vacate(this.slot[order.place ?? 0]?.cores ?? []);
      const ready = workersGone ? Promise.all([workersGone, startMark]) : startMark;
      if (!ready && !invocation.streams && spawner.isPrepared(invocation))
        this.#tree = spawner.start(invocation, noFiles, this);
      else void this.#prepareAndStart(spawner, invocation, ready);
    } catch (error) {
      this.#abandon(unstartable(error));
    }
  }

  /** Has the slot's worker run the attempt, which then has no process of its own. */
  startAsStep(assignment: Assignment, workers: Workers): void {
    const feed = (): void => {
      try {
        if (!this.#abandoned) this.#tree = workers.run(assignment, this.slot, this);
      } catch (error) {
        this.failedToStart(error);
      }
    };
    if (assignment.startMark) assignment.startMark.then(feed, (error: unknown) => this.failedToStart(error));
    else feed();
  }

  failedToStart(error: unknown): void {
    this.#abandon(unstartable(error));
  }

  stop(cause: StopCause, graceMs: number): void {
    if (this.#hasExited) this.#interruptSave?.(cause, graceMs);
    else if (!this.#tree) this.#abandon({ type: 'stopped', cause, exitCode: neverRan.exitCode });
    else if (this.#tree.stop(graceMs)) this.#stopCause ??= cause;
  }

  /** Null for a system command, which is never ended for memory, and while the attempt has no process. */
  memoryUse(isExact: boolean): MemoryUse | null {
    if (!this.#tree || this.#hasExited || this.id < 0) return null;
    return {
      id: this.id,
      usedMb: Math.ceil((isExact ? this.#tree.measureMemoryKb() : this.#sampledKb) / 1024),
      reservedMb: this.#memory?.mb ?? null,
      cores: this.#cores,
      isBeingKilled: this.#memoryExcess !== null,
    };
  }

  /** There is no grace period, in which the task could take yet more. */
  killForMemory(excess: MemoryExcess): void {
    if (!this.#hasExited && this.#tree?.stop(0)) this.#memoryExcess ??= excess;
  }

  memorySampled(atMostKb: number): void {
    this.#sampledKb = atMostKb;
    const allowedMb = this.#memory?.isLimit ? this.#memory.mb : Infinity;
    if (atMostKb > allowedMb * 1024 && !this.#memoryExcess) {
      const usedMb = Math.ceil((this.#tree?.measureMemoryKb() ?? 0) / 1024);
      if (usedMb > allowedMb) this.killForMemory({ cause: 'limit', usedMb, allowedMb });
    }
    this.#observer.memorySampled();
  }

  appendOutput(): void {
    this.#files?.append();
  }

  /** Saves the output files and resolves to the final outcome. A stop limits the wait, in case the disk hangs. */
  async saveFiles(outcome: Outcome, isUrgent: boolean): Promise<Outcome> {
    if (!this.#files || !this.hasFilesToSave || outcome.type === 'unstartable') return outcome;
    const { exitCode } = outcome;
    const { promise, resolve } = Promise.withResolvers<Outcome>();
    this.#interruptSave = (cause, graceMs) => {
      this.#stopCause ??= cause;
      setTimeout(resolve, Math.max(graceMs, minSaveMs), { type: 'stopped', cause: this.#stopCause, exitCode });
    };
    if (this.#stopCause) this.#interruptSave(this.#stopCause, 0);
    void this.#files.save({ isUrgent, keepsTails: exitCode !== 0 }).then((message) => {
      resolve(message === null || outcome.type === 'stopped' ? outcome : { type: 'outputLost', message, exitCode });
    });
    return promise;
  }

  output(bytes: Buffer): void {
    this.#observer.output(this, bytes);
  }

  exited(exit: Exit): void {
    const { exitCode, signal, fault, interruption } = exit;
    const leftovers = summaryOf(exit.leftovers);
    this.#hasExited = true;
    // The manager keeps the latest samples, and would go on counting this memory as about to be freed.
    if (this.#sampledKb > 0) this.#observer.memorySampled();
    if (exit.reachedMemoryLimit && this.#memory) {
      const usedMb = Math.round((exit.peakMemoryKb ?? 0) / 1024);
      this.#memoryExcess ??= { cause: 'limit', usedMb, allowedMb: this.#memory.mb };
    }
    if (this.#stopCause) this.#end({ type: 'stopped', cause: this.#stopCause, exitCode, advice: fault }, exit);
    else if (this.#memoryExcess)
      this.#end({ type: 'stopped', cause: 'ordered', exitCode, memory: this.#memoryExcess }, exit);
    else if (interruption)
      setTimeout(
        () => this.#end({ type: 'stopped', cause: 'ordered', exitCode, interruption }, exit),
        interruptedPauseMs,
      );
    else if (fault) this.#end({ type: 'workerFailed', message: fault, exitCode }, exit);
    else
      this.#end(
        signal ? { type: 'signaled', signal, exitCode, leftovers } : { type: 'exited', exitCode, leftovers },
        exit,
      );
  }

  async #prepareAndStart(spawner: Spawner, invocation: Invocation, ready?: Promise<unknown>): Promise<void> {
    const files = this.#files;
    try {
      if (ready) await ready;
      if (!spawner.isPrepared(invocation)) await spawner.prepare(invocation);
      const streams = files ? await files.open() : noFiles;
      if (this.#abandoned) return;
      this.#tree = spawner.start(invocation, streams, this);
      if (files) this.#observer.filesOpened(this);
    } catch (error) {
      this.#abandon(unstartable(error));
    } finally {
      files?.closeParentCopy();
      if (!this.#tree) void files?.save({ isUrgent: false, keepsTails: false });
    }
  }

  #abandon(outcome: Outcome): void {
    if (this.#abandoned) return;
    this.#abandoned = true;
    this.#files?.abandon();
    setImmediate(() => this.#end(outcome, neverRan));
  }

  #end(outcome: Outcome, { userMs, kernelMs, peakMemoryKb }: Exit): void {
    for (const file of this.#hostFiles) removeHostFile(file);
    this.launchers?.close();
    const end: EndReport = {
      type: 'ended',
      id: this.id,
      startTime: this.startTime,
      endTime: Math.max(this.startTime, steadyTime()),
      outcome,
      userMs,
      kernelMs,
      peakMemoryKb,
      outputCut: false,
      next: null,
    };
    if (outcome.type === 'stopped') end.stoppedTask = taskOf(this.launch);
    if (this.#trace) void finishTrace(this.#trace).then((traces) => this.#observer.ended(this, { ...end, traces }));
    else this.#observer.ended(this, end);
  }
}
