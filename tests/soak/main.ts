/** npm run soak -- [--seed N] [--faults N] [--minutes N] */
import { randomInt } from 'node:crypto';
import { cpSync, mkdtempSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { wholeNumberOption } from '../support/whole-number-option.ts';
import type { Fault } from './faults/kind.ts';
import type { Site } from './site.ts';
import { soak } from './soak.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(1, 1_000_000)) },
    faults: { type: 'string', default: '200' },
    minutes: { type: 'string', default: '30' },
  },
});

const numberOf = (name: keyof typeof values): number => wholeNumberOption(values, name);
const [seed, faults, minutes] = [numberOf('seed'), numberOf('faults'), numberOf('minutes')];
const seconds = (): string => `${Math.round(performance.now() / 1000)} s`;
let count = 0;

function onFault({ kind, machine, stepSeconds }: Fault): void {
  const by = kind === 'clock stepped' ? ` by ${stepSeconds} s` : '';
  console.log(`${String(++count).padStart(4)} ${seconds().padStart(7)}  ${machine.name}: ${kind}${by}`);
}

function printCounts(title: string, counts: Record<string, number>): void {
  console.log(`\n${title}`);
  for (const name of Object.keys(counts).sort()) console.log(`${String(counts[name]).padStart(7)}  ${name}`);
}

function keepEvidence({ machines, share }: Site): void {
  const kept = mkdtempSync(path.join(os.tmpdir(), 'drover-soak-'));
  const filter = (file: string): boolean => !/\.sock$|filler$|locks$|packages$|downloads$/.test(file);
  cpSync(share, path.join(kept, 'share'), { recursive: true, filter });
  for (const { name, services } of machines)
    cpSync(services.folder.path, path.join(kept, name), { recursive: true, filter });
  console.log(`The data folders and the tasks' ledger are kept in ${kept}.`);
}

// Ctrl+C ends the faults and not the process, which has services to stop and disks to unmount.
const interrupted = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupted.abort());
const timeUp = AbortSignal.any([interrupted.signal, AbortSignal.timeout(Math.min(minutes * 60_000, 2 ** 31 - 1))]);

console.log(`Seed ${seed}: up to ${faults} faults in ${minutes} minutes.`);
const { broken, leftOut, inflicted, events } = await soak({ seed, faults, timeUp, onFault, onBroken: keepEvidence });
printCounts('Faults', inflicted);
printCounts('Events', events);
for (const kind of leftOut)
  console.log(`Left out: ${kind}. It needs ${kind === 'disk filled' ? 'the right to mount a tmpfs' : 'faketime'}.`);
for (const promise of broken) console.log(`BROKEN: ${promise}`);
console.log(`${count} faults in ${seconds()} with seed ${seed}, and ${broken.length || 'no'} broken promises.`);
process.exitCode = broken.length > 0 ? 1 : 0;
