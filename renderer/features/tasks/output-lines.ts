/* oxlint-disable no-control-regex -- Control characters are this file's subject. */
import { plainStyle, restyled, type TextStyle } from './text-style.ts';

/** A part of a line that is not plain. */
export interface StyledRange {
  start: number;
  end: number;
  style: TextStyle;
}

/** A control sequence, a title or link, another escape, or a control character other than a tab or a line feed. */
const control =
  /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[\0-\x08\x0b-\x1f\x7f]/g;
const unfinishedEscape = /\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*)$/;
const longestEscape = 4096;
/** Moving the cursor past a line's end adds spaces, so a few bytes could otherwise fill the memory. */
const widestScreen = 500;

/**
 * Collects text as the lines that a terminal would show, wherever the pieces are cut. It obeys colours, and the moves
 * and erasures that progress bars use. Other control codes are dropped, so nothing clears the log or makes a link.
 */
export class OutputLines {
  /** The last one is still open, and is empty after a line break. */
  readonly #lines: string[] = [''];
  /** By line, for those that have any. Each list is in order. */
  readonly #ranges: (StyledRange[] | undefined)[] = [];
  /** The cursor cannot move above this line. */
  #topRow = 0;
  #row = 0;
  #column = 0;
  #style = plainStyle;
  #unfinished = '';

  append(piece: string): void {
    const whole = this.#unfinished + piece;
    this.#unfinished = unfinishedEscape.exec(whole.slice(-longestEscape))?.[0] ?? '';
    const text = whole.slice(0, whole.length - this.#unfinished.length);
    let done = 0;
    for (const { 0: code, 1: parameters = '', 2: command, index } of text.matchAll(control)) {
      this.#print(text.slice(done, index));
      done = index + code.length;
      // Parameters that begin with one of <=>? are a terminal's private ones.
      if (!/[<-?]/.test(parameters)) this.#obey(command ?? code, parameters);
    }
    this.#print(text.slice(done));
  }

  /** What follows is another program's: it starts on a new line, in no colour, and cannot overwrite what is there. */
  endSection(): void {
    if (this.#lines.at(-1) !== '') this.#lines.push('');
    this.#row = this.#topRow = this.#lines.length - 1;
    this.#column = 0;
    this.#style = plainStyle;
    this.#unfinished = '';
  }

  get count(): number {
    return this.#lines.length - (this.#lines.at(-1) === '' ? 1 : 0);
  }

  at(index: number): string {
    return this.#lines[index] ?? '';
  }

  rangesAt(index: number): readonly StyledRange[] {
    return this.#ranges[index] ?? [];
  }

  /** The indexes of the lines that hold the text, in any case. */
  matching(text: string): number[] {
    const sought = text.toLowerCase();
    const found: number[] = [];
    for (const [index, line] of this.#lines.entries()) if (line.toLowerCase().includes(sought)) found.push(index);
    return found;
  }

  #obey(command: string, parameters: string): void {
    const count = parseInt(parameters, 10) || 1;
    const rightmost = Math.max(this.#column, widestScreen);
    if (command === 'm') this.#style = restyled(this.#style, parameters);
    else if (command === '\r') this.#column = 0;
    else if (command === '\b' || command === 'D') this.#column = Math.max(0, this.#column - count);
    else if (command === 'C') this.#column = Math.min(this.#column + count, rightmost);
    else if (command === 'G') this.#column = Math.min(count - 1, rightmost);
    else if (command === 'A') this.#row = Math.max(this.#topRow, this.#row - count);
    else if (command === 'B') this.#row = Math.min(this.#row + count, this.#lines.length - 1);
    else if (command === 'K') this.#erase(Number(parameters));
  }

  /** 0 erases from the cursor to the line's end, 1 from its start to the cursor, and 2 all of it. */
  #erase(part: number): void {
    if (part === 1) this.#replace(0, this.#column + 1, ' '.repeat(this.#column + 1), plainStyle);
    else this.#replace(part === 2 ? 0 : this.#column, Infinity, '', plainStyle);
  }

  #print(text: string): void {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) {
        this.#column = 0;
        this.#lines[++this.#row] ??= '';
      }
      if (part !== '') this.#replace(this.#column, (this.#column += part.length), part, this.#style);
    }
  }

  #replace(start: number, end: number, text: string, style: TextStyle): void {
    const line = this.at(this.#row);
    const ranges = this.#ranges[this.#row];
    const added = style === plainStyle ? [] : [{ start, end, style }];
    if (start >= line.length) {
      this.#lines[this.#row] = line.padEnd(start) + text;
      if (added.length > 0) (this.#ranges[this.#row] ??= []).push(...added);
      return;
    }
    this.#lines[this.#row] = line.slice(0, start) + text + line.slice(end);
    if (!ranges && added.length === 0) return;
    this.#ranges[this.#row] = [
      ...(ranges ?? []).map((range) => ({ ...range, end: Math.min(range.end, start) })),
      ...added,
      ...(ranges ?? []).map((range) => ({ ...range, start: Math.max(range.start, end) })),
    ].filter((range) => range.start < range.end);
  }
}
