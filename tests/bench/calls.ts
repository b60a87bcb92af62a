import { readFileSync } from 'node:fs';
import path from 'node:path';
import { quoteWord } from '../../core/formats/shell-words.ts';
import { installed } from '../../core/host/installation.ts';
import { prepareLab } from '../../core/host/lab.ts';
import type { TestCluster } from '../support/cluster.ts';
import { TestSlurm, whyNoSlurm } from '../support/slurm.ts';
import { bash, interleaved, rate, timeMs, timesAsFast, withCluster, type Finding } from './measure.ts';
import { queueJobs } from './scale.ts';
import { sweepMs } from './sweeps.ts';

const countHits = quoteWord(installed('resources/lab/count-hits.sh'));
const untilSlurmIsDone = 'while [ -n "$(squeue -h -t PD,R,CG -o %i)" ]; do sleep 0.1; done';

/** Runs scripts in the scratch folder, with the shell launchers and Slurm's commands at hand. */
class Desk {
  readonly #cluster: TestCluster;
  readonly #environment: NodeJS.ProcessEnv;

  constructor(cluster: TestCluster, slurm: TestSlurm) {
    this.#cluster = cluster;
    this.#environment = {
      ...slurm.environment,
      DROVER_HOME: cluster.folder.path,
      PATH: `${cluster.folder.file('bin')}:/usr/bin:/bin`,
    };
  }

  ms(script: string): Promise<number> {
    return timeMs(() => bash(`cd ${quoteWord(this.#cluster.scratch)}\n${script}`, this.#environment));
  }

  /** From just before the command until the time that its task wrote down. */
  async startMs(submit: string, wait: string): Promise<number> {
    await this.ms(`echo $EPOCHREALTIME >asked; ${submit}; ${wait}`);
    const timeIn = (name: string): number => Number(readFileSync(path.join(this.#cluster.scratch, name), 'utf8'));
    return 1000 * (timeIn('started') - timeIn('asked'));
  }
}

function fractionOfSlurm(what: string, { drover, slurm }: Record<'drover' | 'slurm', number>, most: number): Finding {
  const shown = (ms: number): string => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`);
  const target = { text: `at most ${most}`, met: drover / slurm <= most };
  return {
    what: `${what} (${shown(drover)} against ${shown(slurm)})`,
    figure: `${(drover / slurm).toFixed(2)} of the time`,
    target,
  };
}

async function compare(cluster: TestCluster, slurm: TestSlurm): Promise<Finding[]> {
  const desk = new Desk(cluster, slurm);
  await cluster.shell('drover env');
  await prepareLab(cluster.scratch);
  await desk.ms('mkdir out');

  const [count, fewer] = [20_000, 500];
  const sweep = await interleaved({
    drover: () => sweepMs(cluster, '/bin/true', count),
    slurm: async () =>
      (count / fewer) *
      (await desk.ms(`sbatch -Q -o /dev/null --array=1-${fewer} --wrap /bin/true; ${untilSlurmIsDone}`)),
  });
  const lab = await interleaved({
    drover: () =>
      desk.ms(`id=$(job new /numprocessors:2-2); id=\${id##* }
      for file in "$PWD"/Resources/*.log; do job add $id "/stdOut:$PWD/out/\${file##*/}" "/stdErr:$PWD/out/\${file##*/}.err" ${countHits} "$file"; done
      job submit /id:$id; job wait $id`),
    slurm: () =>
      desk.ms(`for file in "$PWD"/Resources/*.log; do sbatch -Q -o "out/\${file##*/}" -e "out/\${file##*/}.err" ${countHits} "$file"; done
      ${untilSlurmIsDone}`),
  });
  const start = await interleaved(
    {
      drover: () => desk.startMs('job submit /workdir:. /stdout:started date +%s.%N', "job wait '!!'"),
      slurm: () => desk.startMs('srun -o started date +%s.%N', untilSlurmIsDone),
    },
    21,
  );

  await cluster.api('nodes.takeOffline', { names: ['HEAD'] });
  await queueJobs(cluster, 10_000);
  await slurm.run('scontrol', 'update', 'PartitionName=main', 'State=DOWN');
  await desk.ms('seq 10000 | xargs -P4 -I{} sbatch -Q -o /dev/null -J "case {}" --wrap true');
  const list = await interleaved({ drover: () => desk.ms('job list'), slurm: () => desk.ms('squeue') }, 11);
  return [
    timesAsFast(
      `Sweep of 20,000 against a job array of 500 (${rate(count, sweep.slurm)})`,
      sweep.slurm / sweep.drover,
      40,
    ),
    fractionOfSlurm('The lab as 502 calls, and sbatch', lab, 0.25),
    fractionOfSlurm('Submit to first instruction, and srun', start, 0.5),
    fractionOfSlurm('job list of 10,000 queued, and squeue', list, 0.5),
  ];
}

/** What a script sees, call by call, beside a tuned Slurm with the same two cores. */
export async function besideSlurm(): Promise<Finding[]> {
  const obstacle = await whyNoSlurm();
  if (obstacle !== null) return [{ what: 'Against Slurm', figure: `not run: ${obstacle}` }];
  const slurm = await new TestSlurm().start({ cpus: 2 });
  try {
    return await withCluster(2, (cluster) => compare(cluster, slurm));
  } finally {
    await slurm.remove();
  }
}
