/**
 * An output file that several attempts append to must be truncated once, before the first of them writes. Nodes may
 * share the file or each have their own, so the head lets one attempt at a time check, and keeps a mark (inode and
 * change time) for each file that was truncated.
 */
import type { BigIntStats } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Order } from '../../../contract/node-protocol.ts';
import type { FileMark, ReportOf } from '../../../contract/node-reports.ts';

type Question = ReportOf<'outputTurn'>;
type Answer = Extract<Order, { type: 'outputTurn' }>;

/** A question or its answer is lost when the connection breaks. */
const askAgainMs = 1000;
const turnPollMs = 50;
const maxCachedOutputs = 1000;

export interface SharedFile {
  /** The head's id for the file. */
  output: number;
  stat(): Promise<BigIntStats>;
  empty(): Promise<void>;
}

function markOf({ ino, ctimeNs }: BigIntStats): FileMark {
  return { inode: String(ino), changedNs: String(ctimeNs) };
}

/**
 * Whether the file may already have been truncated. When in doubt the answer is yes, since a second truncation would
 * lose output: only a file that has another inode and is older than the mark is certainly a different one. Both times
 * come from the file server, so the nodes' clocks do not matter.
 */
function mayBeMarked({ ino, ctimeNs }: BigIntStats, marks: readonly FileMark[]): boolean {
  return marks.some(({ inode, changedNs }) => (ino !== 0n && String(ino) === inode) || ctimeNs >= BigInt(changedNs));
}

export class SharedOutputs {
  readonly #send: (question: Question) => void;
  readonly #marks = new Map<number, FileMark[]>();
  /** Keyed by attempt id, since an attempt asks one question at a time. */
  readonly #listeners = new Map<number, (answer: Answer) => void>();

  constructor(send: (question: Question) => void) {
    this.#send = send;
  }

  /** Resolves when the file holds nothing of an earlier run, and no other attempt will empty it. */
  async truncateOnce(id: number, file: SharedFile, isWanted: () => boolean): Promise<void> {
    const { output } = file;
    let marks = this.#marks.get(output) ?? [];
    // Set from when this attempt truncates the file until the head has stored the mark.
    let mark: FileMark | undefined;
    while (isWanted() && (mark || !mayBeMarked(await file.stat(), marks))) {
      const answer = await this.#ask({ type: 'outputTurn', id, output, marksSeen: marks.length, mark });
      if (!answer) continue;
      if (!answer.granted) {
        mark = undefined;
        if (answer.marks.length === marks.length) await sleep(turnPollMs);
      } else if (!mark && isWanted()) {
        await file.empty();
        mark = markOf(await file.stat());
      }
      marks = answer.marks;
    }
    if (this.#marks.size >= maxCachedOutputs) this.#marks.clear();
    this.#marks.set(output, marks);
  }

  answered(answer: Answer): void {
    this.#listeners.get(answer.id)?.(answer);
  }

  async #ask(question: Question): Promise<Answer | null> {
    const { promise, resolve } = Promise.withResolvers<Answer | null>();
    const timer = setTimeout(resolve, askAgainMs, null);
    this.#listeners.set(question.id, (answer) => answer.output === question.output && resolve(answer));
    this.#send(question);
    const answer = await promise;
    clearTimeout(timer);
    this.#listeners.delete(question.id);
    return answer;
  }
}
