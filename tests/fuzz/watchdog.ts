/** Runs a parser in a process of its own, since a thread cannot be stopped while it is in SQLite. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Input } from './parser.ts';
import type { Message } from './trials.ts';

const heapMegabytes = 1024;
const hangMs = 30_000;

export interface Fault {
  /** The input's place among those of its seed. */
  number: number;
  input: Input;
  cause: string;
}

export interface Figures {
  inputs: number;
  accepted: number;
  longest: number;
  faults: number;
}

/** A process that hangs or dies is replaced by one that goes on with the next input. */
export async function fuzz(
  parser: string,
  seed: number,
  ms: number,
  onFault: (fault: Fault) => void,
): Promise<Figures> {
  const figures: Figures = { inputs: 0, accepted: 0, longest: 0, faults: 0 };
  const endsAt = Date.now() + ms;
  let input: Input | undefined;

  function blame(cause: string): void {
    if (!input) throw new Error(`The fuzzer of ${parser} failed between two inputs: ${cause}`);
    figures.faults++;
    onFault({ number: figures.inputs, input, cause });
    input = undefined;
  }

  while (Date.now() < endsAt) {
    const child = fork(new URL('trials.ts', import.meta.url), [parser, seed, figures.inputs + 1, endsAt].map(String), {
      execArgv: [`--max-old-space-size=${heapMegabytes}`],
      serialization: 'advanced',
    });
    const watchdog = setTimeout(() => input && child.kill('SIGKILL'), hangMs);
    child.on('message', (message: Message) => {
      watchdog.refresh();
      if (message.is === 'fault') return blame(message.cause);
      input = message.is === 'next' ? message.input : undefined;
      if (message.is === 'next') figures.inputs++;
      if (message.is === 'accepted') figures.accepted++;
      figures.longest = Math.max(figures.longest, input?.text.length ?? 0);
    });
    const [code, signal] = await once(child, 'close');
    clearTimeout(watchdog);
    if (code !== 0) blame(child.killed ? `no answer in ${hangMs} ms` : `the process died (${signal ?? code})`);
  }
  return figures;
}
