/** npm run fuzz -- [--seed N] [--minutes N] [--only PART] */
import { randomInt } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { globSync } from 'tinyglobby';
import { startVitest } from 'vitest/node';
import { wholeNumberOption } from '../support/whole-number-option.ts';
import { parsers } from './parsers/index.ts';
import { fuzz, type Fault } from './watchdog.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(1, 1_000_000)) },
    minutes: { type: 'string', default: '5' },
    only: { type: 'string', multiple: true },
  },
});
const [seed, minutes] = [wholeNumberOption(values, 'seed'), wholeNumberOption(values, 'minutes')];
const parts = [...Object.keys(parsers), 'properties'];
const chosen = values.only ?? parts;
if (chosen.some((part) => !parts.includes(part))) {
  console.error(`--only takes one of ${parts.join(', ')}.`);
  process.exit(2);
}

let faultFolder: string | undefined;

function report(parser: string, { number, cause, input }: Fault): void {
  faultFolder ??= mkdtempSync(path.join(os.tmpdir(), 'drover-fuzz-'));
  const file = path.join(faultFolder, `${parser}-${number}.json`);
  writeFileSync(file, JSON.stringify(input));
  console.log(`FAULT in ${file}: ${cause}`);
  process.exitCode = 1;
}

console.log(`Seed ${seed}.`);
const names = chosen.filter((part) => part in parsers);
for (const parser of names) {
  const figures = await fuzz(parser, seed, (minutes * 60_000) / names.length, (fault) => report(parser, fault));
  console.log(parser, JSON.stringify(figures));
}

if (chosen.includes('properties')) {
  process.env.SEED = String(seed);
  process.env.RUNS ||= '5x';
  const testFiles = globSync('{core,renderer,electron,tests}/**/*.test.ts');
  const propertyTests = testFiles.filter((file) => readFileSync(file, 'utf8').includes('propertyRuns('));
  await startVitest(propertyTests, { watch: false });
}
