import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { Input } from '../context.ts';
import { mistake } from '../mistakes.ts';

export const localInput: Input = {
  isTerminal: process.stdin.isTTY && process.stderr.isTTY,
  all: () => text(process.stdin),

  async ask(question, hidden = false) {
    const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
    const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
    if (hidden) process.stderr.write(question);
    try {
      return await lines.question(question);
    } catch {
      throw mistake('No answer was given.');
    } finally {
      lines.close();
      if (hidden) process.stderr.write('\n');
    }
  },
};
