import {
  DiskFull,
  releaseHalfOfReserve,
  isDiskFull,
  isNearlyFull,
  refillReserve,
} from '../../host/folder/full-disk.ts';
import type { ServiceContext } from '../../host/services/run-service.ts';
import { messageOf, Refusal } from '../../model/refusal.ts';
import { callContext } from './call-context.ts';
import { FaultBoundary } from './fault-boundary.ts';
import { backgroundSource, scheduling, storing, suspensionText, type Faults } from './faults.ts';
import type { Store } from './store/index.ts';
import { Timers } from './timers.ts';

interface Change {
  source: string;
  decide: () => unknown;
  resolve: (result: never) => void;
  reject: (error: unknown) => void;
}

const unchanged = 'it takes no new work and nothing was changed';
/** The longest that new connections can put a commit off. */
const maxDeferralMs = 1000;

/** The cluster is being read from the store again. A change that gets this was not at fault, and can be made again. */
export class Reloading extends Refusal {
  constructor() {
    super('unavailable', 'The head node is recovering from a fault. Try again.');
  }
}

/**
 * The one path for change. Changes that arrive together are decided, one after another, in one
 * transaction; replies, orders and pushes go out only when it is durable. The whole group runs
 * without yielding, so anything that reads memory outside a change sees committed state.
 *
 * If a change throws, its group is rolled back and this journal closes, since memory no longer matches the store.
 */
export class Journal {
  /** The time of the present transaction. */
  now: number = Date.now();
  /** Counts transactions. */
  sequence: number = 0;
  /** While the disk is full the cluster is read-only: changes are refused unless urgent, and posted ones are dropped. */
  readonly isDiskFull: boolean;
  readonly faults: Faults;
  readonly boundary: FaultBoundary;
  readonly timers: Timers;

  readonly #store: Store;
  readonly #host: ServiceContext;
  readonly #closed = new AbortController();
  readonly #beginHooks: (() => void)[] = [];
  readonly #settleHooks: (() => void)[] = [];
  readonly #writers: (() => void)[] = [];
  readonly #committedHooks: (() => void)[] = [];
  #queue: Change[] = [];
  #changeCount = 0;
  /** For how long the next commit may be put off. It holds for one turn of the event loop. */
  #deferralMs = 0;
  #isUrgent = false;

  constructor(store: Store, host: ServiceContext, isDiskFull: boolean) {
    this.isDiskFull = isDiskFull;
    this.#store = store;
    this.faults = store.faults;
    this.#host = host;
    this.boundary = new FaultBoundary(store, () => this.writeGathered());
    this.timers = new Timers(this.boundary, (decide, source) => this.post(decide, source));
    this.timers.every(1000, () => this.boundary.needsReload && this.close(new Reloading()));
  }

  /** Aborted when a commit fails, since memory then no longer matches the store, or on closing. */
  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  get inTransaction(): boolean {
    return this.#store.transaction.isOpen;
  }

  /** Resolves once the change is durable. `decide` must throw its Refusal before it changes anything. */
  change<Result>(decide: () => Result): Promise<Result> {
    if (this.isDiskFull && !this.signal.aborted) return Promise.reject(new DiskFull(unchanged));
    const fault = this.faults.suspension(callContext.getStore()?.source ?? backgroundSource(decide));
    if (fault) return Promise.reject(new Refusal('unavailable', `${suspensionText(fault)}, so nothing was changed.`));
    return this.#enqueueForCall(decide);
  }

  /** For a change that stops work, and so may free a full disk. It can use the disk reserve, and ignores suspensions. */
  changeUrgently<Result>(decide: () => Result): Promise<Result> {
    this.#isUrgent = true;
    return this.#enqueueForCall(decide);
  }

  /**
   * Puts the next commit off for a turn of the event loop, unless it has waited `maxMs` already. A server accepts one
   * connection a turn. With a commit in each, callers that connect at once would never share a transaction, and
   * thousands of nodes would wait for tens of seconds.
   */
  deferCommit(maxMs: number = maxDeferralMs): void {
    this.#deferralMs = Math.max(this.#deferralMs, maxMs);
  }

  /** A change that nobody waits for. */
  post(decide: () => void, source: string = backgroundSource(decide)): void {
    if (this.isDiskFull || this.boundary.skips(source)) return;
    this.#enqueue(decide, source).catch((error: unknown) => {
      if (!this.signal.aborted) this.#host.log.error('A background change failed', error);
    });
  }

  /** Call when memory has been changed. A Refusal that is thrown after that costs a rollback. */
  noteChange(): void {
    this.#changeCount++;
  }

  /** Runs first in each transaction. */
  onBegin(open: () => void): void {
    this.#beginHooks.push(open);
  }

  /** Runs once per group, after its changes, and may emit more events. */
  onSettle(settle: () => void): void {
    this.#settleHooks.push(settle);
  }

  /** Runs last in the transaction, to write what was gathered from its events. It may also run earlier. */
  onWrite(write: () => void): void {
    this.#writers.push(this.boundary.guard(write));
  }

  /** Call within a change, before it deletes by what the tables say. Earlier changes of its group may not show there yet. */
  writeGathered(): void {
    for (const write of this.#writers) write();
  }

  onCommitted(tell: () => void): void {
    this.#committedHooks.push(tell);
  }

  close(reason: Refusal): void {
    this.timers.stopAll();
    for (const change of this.#queue.splice(0)) change.reject(reason);
    this.#closed.abort(reason);
  }

  async #enqueueForCall<Result>(decide: () => Result): Promise<Result> {
    const call = callContext.getStore();
    const result = await this.#enqueue(decide, call?.source ?? backgroundSource(decide));
    if (call) call.hasChanged = true;
    return result;
  }

  #enqueue<Result>(decide: () => Result, source: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) reject(this.signal.reason);
      else if (this.#queue.push({ source, decide, resolve, reject }) === 1)
        callContext.exit(() => this.#commitSoon(performance.now()));
    });
  }

  #commitSoon(askedAt: number): void {
    setImmediate(() => {
      const waits = performance.now() - askedAt < this.#deferralMs;
      this.#deferralMs = 0;
      if (waits) this.#commitSoon(askedAt);
      else this.#commitGroup();
    });
  }

  #commitGroup(): void {
    if (this.signal.aborted) return;
    const group = this.#queue;
    this.#queue = [];
    this.now = Date.now();
    this.sequence++;
    const { folder } = this.#host;
    const needsReserve = this.#isUrgent && (this.isDiskFull || isNearlyFull(folder));
    this.#isUrgent = false;
    let replies: (() => void)[];
    try {
      this.boundary.source = storing;
      this.#store.transaction.begin();
      for (const open of this.#beginHooks) open();
      replies = group.map((change) => this.boundary.runAs(change.source, () => this.#decide(change)));
      for (const settle of this.#settleHooks) this.boundary.contain(scheduling, settle);
      if (!this.faults.areRecent) this.boundary.source = null;
      this.writeGathered();
      this.boundary.source = storing;
      // The reserve is freed as late as possible, since a task that is waiting to write could take the room.
      if (needsReserve) releaseHalfOfReserve(folder, 'head');
      this.#store.transaction.commit();
    } catch (error) {
      this.#store.transaction.rollBack();
      return this.#fail(group, this.#store.explainDamage(error));
    } finally {
      if (needsReserve) refillReserve(folder, 'head');
    }
    for (const tell of this.#committedHooks) this.boundary.tolerate('Sending orders', tell);
    for (const reply of replies) reply();
  }

  #decide({ decide, resolve, reject }: Change): () => void {
    const countBefore = this.#changeCount;
    try {
      const result = decide();
      return () => resolve(result as never);
    } catch (error) {
      if (error instanceof Refusal && this.#changeCount === countBefore) return () => reject(error);
      throw error;
    }
  }

  #fail(group: Change[], error: unknown): void {
    const culprit = this.boundary.source;
    if (isDiskFull(error)) this.#host.log.error('A commit failed', error);
    else this.faults.blame(culprit, error);
    const reason = isDiskFull(error) ? new DiskFull(unchanged) : new Reloading();
    this.close(reason);
    const message = `The head node could not store the change, so nothing was changed (${messageOf(error)}).`;
    for (const { source, reject } of group) {
      const isAtFault = reason instanceof Reloading && (culprit === source || culprit === storing);
      reject(isAtFault ? new Refusal('unavailable', message) : reason);
    }
  }
}
