import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/model/refusal.ts';
import { checkCluster } from './check-cluster.ts';
import { checkTasks, type TaskFigures } from './check-tasks.ts';
import { faultKinds, inflictFaults, planFaults, type Fault } from './faults.ts';
import { Site } from './site.ts';
import { Workload } from './workload.ts';

export interface SoakOptions {
  seed: number;
  faults: number;
  /** No fault begins after this. */
  timeUp: AbortSignal;
  onFault?: (fault: Fault) => void;
  /** Called while the cluster is still there to be looked at. */
  onBroken?: (site: Site) => void;
}

export interface SoakResult extends TaskFigures {
  /** How many there were of each kind. */
  faults: Record<string, number>;
  /** The kinds that this machine cannot inflict. */
  leftOut: string[];
  jobs: number;
  reasonsRead: number;
  broken: string[];
}

/** A cluster that has not ended its jobs by then is taken to be stuck. */
const drainWithinMs = 120_000;

async function drain(site: Site, workload: Workload): Promise<void> {
  writeFileSync(path.join(site.share, 'calm'), '');
  const deadline = performance.now() + drainWithinMs;
  while ((await workload.tend()).length > 0 && performance.now() < deadline) await sleep(200);
}

async function soakOn(site: Site, { seed, faults, timeUp, onFault = () => {} }: SoakOptions): Promise<SoakResult> {
  const began = performance.now();
  await site.open();
  const workload = new Workload(site, seed);
  const calm = new AbortController();
  const submitting = workload.submitUntil(calm.signal).catch((error: unknown) => site.broken.push(messageOf(error)));
  const inflicted = await inflictFaults(site, await planFaults(site, seed, faults), timeUp, onFault);
  calm.abort();
  await submitting;
  await drain(site, workload);

  const { acknowledged, reasonsRead } = workload;
  const realMs = performance.now() - began;
  const figures = await checkTasks(site, acknowledged, realMs);
  await checkCluster(site, acknowledged.size, realMs);
  const counts = Object.keys(faultKinds).map((kind) => [kind, inflicted.filter((fault) => fault.kind === kind).length]);
  return {
    ...figures,
    faults: Object.fromEntries(counts) as SoakResult['faults'],
    leftOut: Object.keys(faultKinds).filter((kind) => !site.machines.some((each) => faultKinds[kind]!.suits(each))),
    jobs: acknowledged.size,
    reasonsRead,
    broken: site.broken,
  };
}

/** Runs jobs through faults on a cluster of its own, and says which promises were broken. */
export async function soak(options: SoakOptions): Promise<SoakResult> {
  const site = new Site();
  try {
    return await soakOn(site, options);
  } catch (error) {
    site.broken.push(messageOf(error));
    throw new Error(site.broken.join('\n'), { cause: error });
  } finally {
    if (site.broken.length > 0) options.onBroken?.(site);
    await site.remove();
  }
}
