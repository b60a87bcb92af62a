/** Runs the scenarios that are named, or all, each in new guests. docs/reliability.md has the options. */
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { installFolder } from '../../core/host/installation.ts';
import { findProgram } from '../support/programs.ts';
import { wholeNumberOption } from '../support/whole-number-option.ts';
import { cgroups } from './cgroups.ts';
import { cluster } from './cluster.ts';
import type { Guest } from './guest.ts';
import { guestImage } from './image.ts';
import { install } from './install.ts';
import { startHub } from './network.ts';
import { Debs } from './packages.ts';
import { powerCut } from './power-cut.ts';
import { runScenario } from './scenario.ts';

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** npm runs scripts in the package's folder, but the user's paths start from where they stood. */
const userPath = (name: string): string => path.resolve(process.env['INIT_CWD'] ?? '.', name);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    checkout: { type: 'string', default: installFolder },
    cuts: { type: 'string', default: '1' },
    keep: { type: 'string' },
    from: { type: 'string', default: '1' },
  },
});
const scenarios = new Map([
  ['install', install],
  ['cluster', cluster],
  ['power-cut', powerCut(wholeNumberOption(values, 'cuts'))],
  ['cgroups', cgroups],
]);
const names = positionals.length > 0 ? positionals : [...scenarios.keys()];
const from = wholeNumberOption(values, 'from');
const keep = values.keep !== undefined;
const programs = ['qemu-system-x86_64', 'qemu-img', 'mmdebstrap', 'mke2fs', 'ssh', 'dpkg-deb'];

if (names.some((name) => !scenarios.has(name))) refuse(`The scenarios are ${[...scenarios.keys()].join(', ')}.`);
if (from > 1 && (!keep || names.length > 1)) refuse('--from needs one scenario, and the --keep of an earlier run.');
if (process.getuid?.() !== 0 || programs.some((name) => !findProgram(name)))
  refuse("The guests need root, and Debian's qemu-system-x86, qemu-utils, mmdebstrap, e2fsprogs and openssh-client.");

async function onFailure(guests: Guest[], step: number): Promise<void> {
  if (!keep) return;
  for (const guest of guests) console.log(`${guest.name} is still on: ${guest.sshCommand}`);
  console.log(`Ctrl+C ends this run. Then "--from ${step}" tries the step again.`);
  if (guests.length > 0) await once(process, 'SIGINT');
}

const root = values.keep === undefined ? mkdtempSync(path.join(os.tmpdir(), 'drover-guest-')) : userPath(values.keep);
if (!keep) process.on('exit', () => rmSync(root, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const debs = new Debs(userPath(values.checkout), root);
const shared = { image: guestImage(), hubPort: await startHub(), debs, keep, from, onFailure };
for (const name of names) {
  const passed = await runScenario(scenarios.get(name)!, { ...shared, folder: path.join(root, `${name}-guests`) });
  console.log(`${name}: ${passed ? 'passed' : 'FAILED'}`);
  if (!passed) process.exitCode = 1;
}
