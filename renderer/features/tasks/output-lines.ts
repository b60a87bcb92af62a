/** Collects text as lines, wherever the pieces are cut. */
export class OutputLines {
  /** The last one is still open, and is empty after a line break. */
  readonly #lines: string[] = [''];

  append(text: string): void {
    const [rest = '', ...more] = text.split('\n');
    this.#lines[this.#lines.length - 1] += rest;
    for (const line of more) this.#lines.push(line);
  }

  get count(): number {
    return this.#lines.length - (this.#lines.at(-1) === '' ? 1 : 0);
  }

  at(index: number): string {
    return this.#lines[index] ?? '';
  }

  /** The indexes of the lines that hold the text, in any case. */
  matching(text: string): number[] {
    const sought = text.toLowerCase();
    const found: number[] = [];
    for (const [index, line] of this.#lines.entries()) if (line.toLowerCase().includes(sought)) found.push(index);
    return found;
  }
}
