/** The process that makes one parser's inputs and tries them. It announces each, in case it does not survive it. */
import * as fc from 'fast-check';
import { mutated } from './mutations.ts';
import type { Input } from './parser.ts';
import { parsers } from './parsers/index.ts';

export type Message = { is: 'next'; input: Input } | { is: 'accepted' | 'refused' } | { is: 'fault'; cause: string };

const [name = '', ...numbers] = process.argv.slice(2);
const [seed = 0, first = 0, endsAt = 0] = numbers.map(Number);
const parser = await parsers[name]!();
const inputs = mutated(parser);

/** Processor time is measured, so that a busy machine finds no false fault. What is quadratic soon passes this line. */
const allowedMs = ({ text }: Input): number => 1000 + text.length / 200;

function outcomeOf(input: Input): Message {
  try {
    parser.check(input);
    return { is: 'accepted' };
  } catch (error) {
    if (parser.isRefusal(error)) return { is: 'refused' };
    return { is: 'fault', cause: String(error).replaceAll(/\s+/g, ' ').slice(0, 200) };
  }
}

function timed(input: Input): Message {
  const before = process.threadCpuUsage();
  const outcome = outcomeOf(input);
  const ms = Math.round(process.threadCpuUsage(before).user / 1000);
  return ms > allowedMs(input) ? { is: 'fault', cause: `${ms} ms for ${input.text.length} characters` } : outcome;
}

const send = (message: Message): Promise<unknown> => new Promise((resolve) => process.send!(message, resolve));

for (let number = first; Date.now() < endsAt && process.connected; number++) {
  // Each input has a seed of its own, so that a new process can go on from any.
  const [input] = await fc.sample(inputs, { seed: Math.imul(seed, 1_000_003) + number, numRuns: 1 });
  await send({ is: 'next', input: input! });
  await send(timed(input!));
}
