/** Runs every suite, or those named. BENCH_ROUNDS sets how many rounds each median is taken over. */
import os from 'node:os';
import { besideSlurm } from './calls.ts';
import { largeConsole } from './console.ts';
import { costs } from './costs.ts';
import { backupCost, takeoverLoss } from './failover.ts';
import { rounds, type Finding, type Suite } from './measure.ts';
import { manyNodes } from './nodes.ts';
import { replayedWaits } from './replay/index.ts';
import { restSubmits } from './rest.ts';
import { yearOfReports } from './reports.ts';
import { footprint, tenTimesTheLoad } from './scale.ts';
import { schedulingCost } from './scheduling.ts';
import { everyScreen } from './screens.ts';
import { sweepOnSlurm } from './slurm.ts';
import { longestWaits } from './stalls.ts';
import { busySlots, hugeSubmit, otherShapes, plainSweep, shellSweep } from './sweeps.ts';
import { everyCall } from './wide/index.ts';
import { workerSteps } from './workers/index.ts';

const suites: Record<string, Suite> = {
  sweep: plainSweep,
  workers: workerSteps,
  shell: shellSweep,
  shapes: otherShapes,
  slots: busySlots,
  submit: hugeSubmit,
  calls: besideSlurm,
  rest: restSubmits,
  slurm: sweepOnSlurm,
  scheduler: schedulingCost,
  replay: replayedWaits,
  nodes: manyNodes,
  memory: footprint,
  reports: yearOfReports,
  console: largeConsole,
  screens: everyScreen,
  growth: tenTimesTheLoad,
  costs,
  backup: backupCost,
  takeover: takeoverLoss,
  stalls: longestWaits,
  wide: everyCall,
};

/** A suite that fails does not cost the figures of those after it. */
async function findingsOf(suite: Suite): Promise<Finding[]> {
  try {
    return await suite();
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
    return [{ what: 'The suite failed', figure: '', target: { text: 'it runs', met: false } }];
  }
}

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !(name in suites));
if (unknown !== undefined) {
  console.error(`There is no suite named ${unknown}. The suites are ${Object.keys(suites).join(', ')}.`);
  process.exit(1);
}

console.log(
  `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${os.type()}, Node ${process.versions.node}. Medians of ${rounds}.`,
);
for (const [name, suite] of Object.entries(suites)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  console.log(`\n${name}`);
  for (const { what, figure, target } of await findingsOf(suite)) {
    const verdict = target ? `${target.met ? 'met' : 'MISSED'} (${target.text})` : '';
    console.log(`  ${what.padEnd(72)} ${figure.padEnd(18)} ${verdict}`.trimEnd());
  }
}
