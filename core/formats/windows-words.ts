/** Command lines as Windows programs read them, by the rules of Microsoft's C runtime. */
import { limits } from '../model/limits.ts';

export interface TypedWord {
  word: string;
  /** Where it starts in the line. */
  start: number;
}

export function splitWindowsLine(line: string): TypedWord[] {
  const words: TypedWord[] = [];
  let current: TypedWord | null = null;
  let quoted = false;
  let justClosed = false;
  for (const { 0: piece, 1: slashes, index } of line.matchAll(/(\\*)"|\\+|[ \t]|[^\\" \t]+/g)) {
    if (!quoted && (piece === ' ' || piece === '\t')) {
      current = null;
      justClosed = false;
      continue;
    }
    if (!current) words.push((current = { word: '', start: index }));
    const isDelimiter = slashes !== undefined && slashes.length % 2 === 0;
    current.word += slashes === undefined ? piece : slashes.slice(0, slashes.length >> 1) + (isDelimiter ? '' : '"');
    // Between quotes, two quotes stand for one.
    if (justClosed && piece === '"') current.word += '"';
    justClosed = isDelimiter && quoted;
    if (isDelimiter) quoted = !quoted;
  }
  return words;
}

/** A program's path and nothing else, such as `C:\Program Files\Solver\solve.exe`. */
export function isProgramPath(word: string): boolean {
  if (word.length > limits.pathLength) return false;
  const program = /\.(exe|com|bat|cmd)(?=$|\s)/i.exec(word);
  return /^\S*\\[^"<>|&/]*$/.test(word) && program !== null && program.index + program[0].length === word.length;
}
