import { counted, listed } from '../../../model/wording.ts';
import type { JobRequest } from '../../../scheduler/types.ts';
import type { QueueParts } from '../queue/queue.ts';
import { proposalOf, requestFor } from '../queue/requests.ts';
import { demandOf } from '../state/demand.ts';
import type { Job } from '../state/job.ts';
import { blameText, FailuresByNode } from './node-failures.ts';
import type { Upcoming } from '../state/task.ts';

/** How many tasks, or sub-tasks of one, may be passed over for one that can use the free units. */
export const maxPassedOver = 100;
/** How long a retry waits for another node, unless its own still fails tasks and the job has others to wait for. */
const retryPatienceMs = 10_000;
/** A job that has no other node may fail everywhere, so it waits out only this many pauses for one. */
const maxPausesAlone = 3;

/** Decides which nodes one job keeps off, and which its retries do, by how its tasks have failed. */
export class Steering {
  readonly failures: FailuresByNode = new FailuresByNode();
  readonly #parts: QueueParts;
  readonly #job: Job;
  /** The answers of `#fitsWithout`, which looks at every node. They hold for this request. */
  readonly #fits = new Map<string, boolean>();
  #request: JobRequest | undefined;
  /** Since when the job has had only retries for some node, on the steady clock. */
  #retriesWaitSince: number | null = null;
  #timer: { time: number; cancel: () => void } | null = null;

  constructor(parts: QueueParts, job: Job) {
    this.#parts = parts;
    this.#job = job;
  }

  /** Call when a node, or its standing with the job, has changed. */
  reconsider(): void {
    this.#fits.clear();
  }

  /** Call when an attempt ends on a node that is new to its sub-task, which shows that retries can get elsewhere. */
  renewPatience(): void {
    this.#retriesWaitSince = null;
  }

  /** Whether the job has a node to go to that is under no suspicion. Otherwise it may simply fail everywhere. */
  hasClearNode(): boolean {
    return this.#remember('clear', () => this.#fitsWithout([...this.failures.suspects, ...this.#outOfService()]));
  }

  runsElsewhere(node: string): boolean {
    for (const other of this.#job.allocation.nodes.keys())
      if (other !== node && !this.failures.suspects.has(other)) return true;
    return false;
  }

  /** Whether the job's tasks are protected from the node: it gets few or none, and its failures cost them nothing. */
  distrusts(node: string): boolean {
    const { standing = 'clear', pauses = 0, evidence = 0 } = this.failures.nodes.get(node) ?? {};
    if (standing === 'clear') return false;
    // Waiting for a good node that is out of service is better than losing the rest of the job to a bad one.
    if (standing === 'blamed') return this.#remember('blamed', () => this.#fitsWithout(this.failures.blamed()));
    return this.hasClearNode() && (pauses <= maxPausesAlone || evidence > 0 || this.runsElsewhere(node));
  }

  /** Whether the job starts nothing at all on the node now. */
  keepsOff(node: string): boolean {
    const record = this.failures.nodes.get(node);
    if (!record || !this.distrusts(node)) return false;
    return record.standing === 'blamed' || record.pausedUntil > this.#parts.clock.steady;
  }

  /** Whether the node's latest task failed and the job has another node. Its tasks then say nothing of how long they take. */
  doubts(node: string): boolean {
    return this.failures.streakOn(node) > 0 && this.hasClearNode() && this.#hasOtherNode(node);
  }

  /** Whether the sub-task has failed before, and must not run on this node now. */
  refuses(next: Upcoming, node: string): boolean {
    const failedOn = next === 'rest' ? undefined : next.history?.failedOn;
    if (!failedOn) return false;
    if (this.distrusts(node)) return true;
    if (!failedOn.includes(node)) return false;
    const hasWaited = this.#parts.clock.steady >= (this.#retriesWaitSince ?? Infinity) + retryPatienceMs;
    if (hasWaited && (this.failures.streakOn(node) === 0 || !this.runsElsewhere(node))) return false;
    return this.#remember(`retry ${failedOn.join()}`, () => {
      const suspects = this.hasClearNode() ? this.failures.suspects : this.failures.blamed();
      return this.#fitsWithout([...failedOn, ...suspects, ...this.#outOfService()]);
    });
  }

  /** Has the scheduler keep the job off the nodes where it would start nothing. Call it once its tasks have started. */
  updateHold(): void {
    const { steady } = this.#parts.clock;
    const { nodes, suspects } = this.failures;
    const distrusted = [...suspects].filter((node) => this.distrusts(node)).sort();
    const blamed = distrusted.filter((node) => nodes.get(node)!.standing === 'blamed');
    const paused = distrusted.filter((node) => !blamed.includes(node) && this.keepsOff(node));
    const refused = this.#refusedByRetries(distrusted).filter((node) => ![...blamed, ...paused].includes(node));
    if (refused.length > 0) this.#retriesWaitSince ??= steady;

    const streaks = paused.map((node) => `${counted(nodes.get(node)!.streak, 'task')} in a row on ${node}`);
    const reasons = [
      blamed.length > 0 && blameText(blamed),
      paused.length > 0 &&
        `It has failed ${listed(streaks)}, and starts none there for now, to see whether they fail elsewhere too.`,
      refused.length > 0 && `Its tasks that failed wait to run again on another node than ${listed(refused)}.`,
    ];
    const avoidedNodes = [...blamed, ...paused, ...refused].sort();
    const reason = reasons.filter(Boolean).join(' ');
    this.#job.setHold('badNodes', avoidedNodes.length > 0 ? { reason, avoidedNodes } : null);

    const patienceEnds = refused.length > 0 ? this.#retriesWaitSince! + retryPatienceMs : Infinity;
    const times = [patienceEnds, ...paused.map((node) => nodes.get(node)!.pausedUntil)];
    this.#wakeAt(Math.min(...times.filter((time) => time > steady)));
  }

  /** For a job that has ended. */
  close(): void {
    this.#wakeAt(Infinity);
    this.#job.setHold('badNodes', null);
  }

  /** The nodes on which nothing that waits may run. */
  #refusedByRetries(distrusted: string[]): string[] {
    const { backlog, allocation } = this.#job;
    const [first] = backlog.next?.upcoming(1) ?? [];
    if (!first || first === 'rest' || !first.history?.failedOn) return [];
    // Wide retries that each refuse another node could otherwise wait for ever, on units that suit none of them.
    const isStuck = first.task.minUnits > 1 && allocation.attempts.size === 0;
    const refusedByAll = (node: string): boolean =>
      [...backlog.upcoming(maxPassedOver)].every((task) =>
        task.upcoming(maxPassedOver).every((next) => this.refuses(next, node)),
      );
    return [...new Set([...first.history.failedOn, ...distrusted])]
      .filter((node) => this.refuses(first, node) && (isStuck || refusedByAll(node)))
      .sort();
  }

  #wakeAt(time: number): void {
    if (time === (this.#timer?.time ?? Infinity)) return;
    this.#timer?.cancel();
    this.#timer = null;
    if (time === Infinity) return;
    const cancel = this.#parts.journal.timers.after(time - this.#parts.clock.steady, () => {
      this.#timer = null;
      this.#job.markDirty();
    });
    this.#timer = { time, cancel };
  }

  #hasOtherNode(node: string): boolean {
    return this.#remember(`other ${node}`, () => this.#fitsWithout([node, ...this.#outOfService()]));
  }

  #outOfService(): string[] {
    return this.#parts.nodes.all().flatMap(({ name, isInService }) => (isInService ? [] : name));
  }

  #remember(question: string, answer: () => boolean): boolean {
    const request = this.#parts.queue.requestOf(this.#job);
    if (request !== this.#request) this.#fits.clear();
    this.#request = request;
    if (!this.#fits.has(question)) this.#fits.set(question, answer());
    return this.#fits.get(question)!;
  }

  /** The request is not made afresh, which would cost a look at each of the job's tasks. */
  #fitsWithout(avoided: string[]): boolean {
    const [job, request] = [this.#job, this.#request];
    if (!request) return false;
    const { prepFailedOn, unusableNodes } = job.allocation;
    const { excludedNodes } = requestFor(this.#parts, proposalOf(job, []), [
      ...prepFailedOn,
      ...unusableNodes,
      ...avoided,
    ]);
    return !this.#parts.scheduler.neverFits({ ...request, excludedNodes }, Math.max(demandOf(job, request).min, 1));
  }
}
