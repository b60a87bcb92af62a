import { setTimeout as sleep } from 'node:timers/promises';
import { TestSlurm, whyNoSlurm } from '../support/slurm.ts';
import { interleaved, rate, timeMs, timesAsFast, withCluster, type Finding } from './measure.ts';
import { sweepMs } from './sweeps.ts';

const count = 5000;
/** An array has the same rate on a tenth, and would otherwise take minutes. */
const fewer = count / 10;

async function untilEmpty(slurm: TestSlurm): Promise<void> {
  while ((await slurm.jobs()).length > 0) await sleep(250);
}

function arrayMs(slurm: TestSlurm, size: number): Promise<number> {
  return timeMs(async () => {
    await slurm.run('sbatch', `--array=1-${size}`, '--output=/dev/null', '--wrap=/bin/true');
    await untilEmpty(slurm);
  });
}

/** Every round starts with no allocation, so each pays for sbatch, Slurm's queue and the node's joining. */
function droverMs(slurm: TestSlurm): Promise<number> {
  return withCluster(1, async (cluster) => {
    await cluster.api('network.listen', { address: '127.0.0.1:0' });
    await cluster.shell('drover node offline HEAD');
    const places = { slurmConf: slurm.environment.SLURM_CONF, logFolder: cluster.scratch };
    await cluster.api('slurm.add', { partition: 'main', maxAllocations: 1, ...places });
    const ms = await sweepMs(cluster, '/bin/true', count);
    await cluster.api('slurm.remove', { name: 'main', force: true });
    await untilEmpty(slurm);
    return ms;
  });
}

export async function sweepOnSlurm(): Promise<Finding[]> {
  const what = 'Drover on Slurm, 5,000 of /bin/true on 2 cores, allocation included';
  const obstacle = await whyNoSlurm();
  if (obstacle !== null) return [{ what, figure: `not run: ${obstacle}` }];
  const slurm = await new TestSlurm().start({ nodes: 1, cpus: 2 });
  try {
    // A Slurm that has just started schedules nothing for some seconds, which neither side should pay for.
    await arrayMs(slurm, 2);
    const ms = await interleaved({
      drover: () => droverMs(slurm),
      array: async () => (count / fewer) * (await arrayMs(slurm, fewer)),
    });
    return [
      { what, figure: rate(count, ms.drover) },
      timesAsFast(`against a job array of ${fewer}, by rate (${rate(count, ms.array)})`, ms.array / ms.drover, 20),
    ];
  } finally {
    await slurm.remove();
  }
}
