/** The head has one thread, so work that grows with its input is done in steps, with other callers served in between. */
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A call needs several turns of the event loop, and may wait for one step in each. */
export const stepMs = 8;

/** Lists of up to this many items are handled in one go. */
export const shortListLength = 1000;

/** Times the steps of one piece of work. */
export class Steps {
  #stepEnd = performance.now() + stepMs;

  get isStepOver(): boolean {
    return performance.now() >= this.#stepEnd;
  }

  /** Yields to the event loop, and then begins another step. */
  async next(): Promise<void> {
    await nextTurn();
    this.#stepEnd = performance.now() + stepMs;
  }
}

/** Calls `visit` for each item, and yields to the event loop after every `stepMs`. The items must not change meanwhile. */
export async function forEachInSteps<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  const steps = new Steps();
  for (const item of items) {
    visit(item);
    if (steps.isStepOver) await steps.next();
  }
}

export async function mapInSteps<Item, Result>(
  items: Iterable<Item>,
  map: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  await forEachInSteps(items, (item) => results.push(map(item, results.length)));
  return results;
}

/** Joins texts that take time to make, such as the lines of a large job's XML, as UTF-8. */
export async function encodeInSteps(texts: Iterable<string>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const pending: string[] = [];
  const encode = (): unknown => chunks.push(Buffer.from(pending.splice(0).join('')));
  await forEachInSteps(texts, (text) => {
    if (pending.push(text) === shortListLength) encode();
  });
  encode();
  return Buffer.concat(chunks);
}

export function* slicesOf<Item>(items: readonly Item[], length: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += length) yield items.slice(at, at + length);
}

/** The fields of a call's input or result that hold long lists, such as a job's tasks or a page's rows. */
export function longListsIn(value: unknown): [field: string, list: unknown[]][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [];
  return Object.entries(value).filter(
    (entry): entry is [string, unknown[]] => Array.isArray(entry[1]) && entry[1].length > shortListLength,
  );
}
