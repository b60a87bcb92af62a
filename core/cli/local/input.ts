import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { limits } from '../../model/limits.ts';
import type { Input } from '../context.ts';
import { usageError } from '../parsing/errors.ts';
import { readLimited } from './limited-read.ts';

function bytes(maxBytes: number): Promise<Uint8Array> {
  return readLimited(process.stdin, maxBytes, 'Standard input');
}

export const localInput: Input = {
  isTerminal: process.stdin.isTTY && process.stderr.isTTY,

  bytes,
  all: async () => new TextDecoder().decode(await bytes(limits.stdinBytes)),

  async ask(question, hidden = false) {
    const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
    const lines = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
    if (hidden) process.stderr.write(question);
    try {
      return await lines.question(question);
    } catch {
      throw usageError('No answer was given.');
    } finally {
      lines.close();
      if (hidden) process.stderr.write('\n');
    }
  },
};
