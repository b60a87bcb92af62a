import { randomBytes } from 'node:crypto';

/** What one read of a worker's output holds. */
export interface Scanned {
  /** The output without the lines that end steps. It is valid only until the next read. */
  output: Buffer;
  /** The exit code on each of those lines. */
  exitCodes: number[];
}

/** The blanks around an exit code are bounded, so that only a short text can still become a line that ends a step. */
const maxBlanks = 64;
const maxLineLength = 2 * maxBlanks + 50;
/** How much of the text before a marker is looked at, to tell whether it is a shell's trace. */
const contextLength = 200;
/** The start of a line on which a shell shows a command before it runs it, as with `set -x` or `echo on`. */
const trace = /(?:\+ |\b(?:echo|printf)\b).*(?<=[ \t])$/i;

/**
 * Finds the lines with which a worker ends its steps. The marker is random, so no data holds it by chance. It may follow
 * output that lacks its last newline, unless that is a shell's trace of the command that prints the marker.
 */
export class StepEnds {
  readonly marker: string = `@drover-done-${randomBytes(8).toString('hex')}`;
  readonly #line = new RegExp(
    String.raw`${this.marker}[ \t]{1,${maxBlanks}}(-?\d{1,10})[ \t]{0,${maxBlanks}}\r?\n`,
    'g',
  );
  /** The end of the unfinished line that was passed on. */
  #before = '';
  /** The end of the last read, if it may be the start of such a line. */
  #held: Buffer | null = null;

  scan(read: Buffer): Scanned {
    const bytes = this.#held ? Buffer.concat([this.#held, read]) : read;
    const text = bytes.toString('latin1');
    const parts: Buffer[] = [];
    const exitCodes: number[] = [];
    let done = 0;
    for (let match; (match = this.#line.exec(text));) {
      const before = this.#lineBefore(text, match.index);
      if (before !== '' && trace.test(before)) continue;
      parts.push(bytes.subarray(done, match.index));
      exitCodes.push(Number(match[1]) | 0);
      done = this.#line.lastIndex;
    }
    const heldFrom = done === text.length ? done : this.#unfinishedLineIn(text, done);
    if (heldFrom > done) parts.push(bytes.subarray(done, heldFrom));
    this.#held = heldFrom < text.length ? Buffer.from(bytes.subarray(heldFrom)) : null;
    this.#before = this.#lineBefore(text, heldFrom);
    return { output: parts.length === 1 ? parts[0]! : Buffer.concat(parts), exitCodes };
  }

  /** Gives up what was held back, once no more can follow it. */
  flush(): Buffer | null {
    const held = this.#held;
    this.#held = null;
    return held;
  }

  #lineBefore(text: string, end: number): string {
    if (text[end - 1] === '\n') return '';
    const context = (this.#before + text.slice(Math.max(0, end - contextLength), end)).slice(-contextLength);
    return context.slice(context.lastIndexOf('\n') + 1);
  }

  /** Returns the length of the text if it ends in no such line. */
  #unfinishedLineIn(text: string, from: number): number {
    const start = text.lastIndexOf(this.marker[0]!);
    if (start < from || text.length - start > maxLineLength) return text.length;
    const tail = text.slice(start);
    return this.marker.startsWith(tail.slice(0, this.marker.length)) && !tail.includes('\n') ? start : text.length;
  }
}
