import {
  protocolVersion,
  startMarkCount,
  type AttemptOrder,
  type Launch,
  type Order,
  type Slot,
} from '../../core/contract/node-protocol.ts';
import type { Outcome, Report, ReportOf } from '../../core/contract/node-reports.ts';
import { version } from '../../core/host/installation.ts';

export interface SimulatedAttempt {
  order: AttemptOrder;
  launch: Launch;
}

export interface RunningAttempt extends SimulatedAttempt {
  seat: Slot;
  startTime: number;
  stopping: boolean;
}

/** A node's side of the protocol with no processes behind it: whoever drives it says when tasks end, and carries its messages. */
export class SimulatedNode {
  readonly name: string;
  readonly cores: number;
  readonly running = new Map<number, RunningAttempt>();
  /** Reports that wait to be carried to the head. */
  outbox: Report[] = [];
  onStart: (attempt: RunningAttempt) => void = () => {};
  onReturn: (ids: number[]) => void = () => {};
  /** Makes it a Windows node that runs as a service. Set it before `hello`. */
  isWindows = false;
  /** Makes it a Linux node that was started by root. */
  switchesAccounts = false;
  /** Another number makes it incompatible. Set it before `hello`. */
  protocol = protocolVersion;
  /** Kept across reboots, as on a disk. */
  startMarks: number[] | undefined = undefined;
  /** The attempts that a waiting follower needs to succeed. */
  readonly #awaited = new Set<number | undefined>();
  #waiting: SimulatedAttempt[] = [];
  readonly #unstored = new Map<number, ReportOf<'ended'>>();
  #boots = 0;
  /** Set by a clean reboot. Otherwise the machine has been up for longer than any head. */
  #bootTime = 0;

  constructor(name: string, cores: number) {
    this.name = name;
    this.cores = cores;
  }

  /** Begins a new connection. Whatever was on its way over the last one is lost. */
  hello(): void {
    const hardware = {
      platform: this.isWindows ? ('windows' as const) : ('linux' as const),
      system: 'Simulated',
      processor: 'Simulated',
      cpuSpeedMhz: 0,
      sockets: 1,
      cores: this.cores,
      memoryMb: 4096 * this.cores,
      memoryControl: 'cgroup' as const,
      gpus: [],
    };
    const holding = [...this.running.keys(), ...this.#unstored.keys(), ...this.#waiting.map(({ order }) => order.id)];
    const starts = [...this.running].map(([id, { startTime }]): Report => ({ type: 'started', id, time: startTime }));
    this.outbox = [
      {
        type: 'hello',
        protocol: this.protocol,
        version,
        startTime: this.#boots,
        clock: Date.now(),
        uptimeMs: Date.now() - this.#bootTime,
        hardware,
        switchesAccounts: this.isWindows || this.switchesAccounts,
        epoch: String(this.#boots),
        holding,
        startMarks: this.startMarks?.slice(),
      },
      ...this.#unstored.values(),
      ...starts,
    ];
  }

  reboot(): void {
    this.#boots++;
    this.running.clear();
    this.#unstored.clear();
    this.#waiting = [];
    this.outbox = [];
  }

  /** For a node that runs nothing. It forgets nothing, so its epoch stays. */
  rebootCleanly(): void {
    this.#bootTime = Date.now();
  }

  obey(order: Order): void {
    if (order.type === 'run') {
      const { launch } = order;
      if (launch.neverRerun) this.startMarks ??= Array<number>(startMarkCount).fill(0);
      for (const each of order.attempts) {
        if (each.seat) this.#start({ order: each, launch }, each.seat);
        else this.#enqueue({ order: each, launch });
      }
      this.#returnStranded(launch.lane);
    } else if (order.type === 'recall')
      this.#return(this.#waiting.filter(({ launch }) => launch.lane === order.lane).slice(-order.count));
    else if (order.type === 'stored') for (const id of order.ids) this.#unstored.delete(id);
    else if (order.type === 'stop') {
      const attempt = this.running.get(order.id);
      if (attempt) attempt.stopping = true;
      else this.#return(this.#waiting.filter((waiting) => waiting.order.id === order.id));
    }
  }

  end(id: number, exitCode: number, instead?: Outcome): void {
    const attempt = this.running.get(id);
    if (!attempt) return;
    const { launch, seat, startTime, stopping } = attempt;
    const isValid = (launch.validExitCodes ?? [[0, 0]]).some(([from, to]) => exitCode >= from && exitCode <= to);
    const hasSucceeded = isValid && !stopping && !instead;
    if (hasSucceeded) this.#awaited.delete(id);
    const mayStart = (waiting: SimulatedAttempt): boolean =>
      waiting.launch.lane === launch.lane && !this.#awaited.has(waiting.order.after);
    const isBarred = (waiting: SimulatedAttempt): boolean =>
      waiting.order.after === id ||
      (waiting.launch.lane === launch.lane && !!launch.neverRerun && !!waiting.launch.neverRerun);
    const index =
      stopping || instead ? -1 : this.#waiting.findIndex((each) => mayStart(each) && (hasSucceeded || !isBarred(each)));
    const [heir] = index < 0 ? [] : this.#waiting.splice(index, 1);
    if (heir?.launch.neverRerun) {
      const at = launch.lane! % startMarkCount;
      this.startMarks![at] = Math.max(this.startMarks![at]!, heir.order.id);
    }
    const outcome: Outcome = stopping ? { type: 'stopped', cause: 'ordered', exitCode } : { type: 'exited', exitCode };
    const report = {
      type: 'ended',
      id,
      startTime,
      endTime: Date.now(),
      outcome: instead ?? outcome,
      userMs: 0,
      kernelMs: 0,
      peakMemoryKb: null,
      outputCut: false,
      next: heir?.order.id ?? null,
    } as const;
    this.running.delete(id);
    this.#unstored.set(id, report);
    this.outbox.push(report);
    if (!hasSucceeded) this.#return(this.#waiting.filter(isBarred));
    if (heir) this.#start(heir, seat);
    else this.#returnStranded(launch.lane);
  }

  #enqueue(attempt: SimulatedAttempt): void {
    const { after } = attempt.order;
    this.#waiting.push(attempt);
    if (after === undefined) return;
    this.#awaited.add(after);
    if (!this.running.has(after) && !this.#waiting.some(({ order }) => order.id === after)) this.#return([attempt]);
  }

  #start({ order, launch }: SimulatedAttempt, seat: Slot): void {
    const attempt = { order, launch, seat, startTime: Date.now(), stopping: false };
    this.running.set(order.id, attempt);
    this.outbox.push({ type: 'started', id: order.id, time: attempt.startTime });
    this.onStart(attempt);
  }

  #returnStranded(lane: number | null): void {
    for (const { launch } of this.running.values()) if (launch.lane === lane) return;
    this.#return(this.#waiting.filter(({ launch }) => launch.lane === lane));
  }

  #return(attempts: SimulatedAttempt[]): void {
    if (attempts.length === 0) return;
    const ids = new Set<number | undefined>(attempts.map(({ order }) => order.id));
    for (const { order } of this.#waiting) if (ids.has(order.after)) ids.add(order.id);
    this.#waiting = this.#waiting.filter(({ order }) => !ids.has(order.id));
    const returned = [...ids] as number[];
    this.outbox.push({ type: 'returned', ids: returned });
    this.onReturn(returned);
  }
}
