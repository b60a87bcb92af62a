import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../core/model/refusal.ts';
import { checkCluster } from './checks/cluster.ts';
import { checkTasks } from './checks/tasks.ts';
import type { Fault } from './faults/kind.ts';
import { faultKinds, inflictFaults, planFaults, possibleKinds } from './faults/plan.ts';
import { until } from './patience.ts';
import { Site } from './site.ts';
import { Workload } from './workload/workload.ts';

export interface SoakOptions {
  seed: number;
  faults: number;
  /** No fault begins after this. */
  timeUp: AbortSignal;
  onFault?: (fault: Fault) => void;
  /** Called while the cluster is still there to be looked at. */
  onBroken?: (site: Site) => void;
}

export interface SoakResult {
  /** How many faults there were of each kind. */
  inflicted: Record<string, number>;
  /** The kinds that this machine cannot inflict. */
  leftOut: string[];
  events: Record<string, number>;
  broken: string[];
}

async function drain(site: Site, workload: Workload): Promise<void> {
  writeFileSync(path.join(site.share, 'calm'), '');
  await until('all jobs had ended', async () => (await workload.tend()) === 0);
  for (const machine of site.machines) await site.untilConnected(machine);
}

async function soakOn(site: Site, { seed, faults, timeUp, onFault = () => {} }: SoakOptions): Promise<SoakResult> {
  const began = performance.now();
  const report = (error: unknown): unknown => site.broken.push(messageOf(error));
  await site.open();
  const workload = new Workload(site, seed);
  const calm = new AbortController();
  const submitting = workload.submitUntil(calm.signal).catch(report);
  const inflicted = await inflictFaults(site, await planFaults(site, seed, faults), timeUp, onFault);
  calm.abort();
  await submitting;
  await drain(site, workload).catch(report);

  const realMs = performance.now() - began;
  await checkTasks(site, realMs);
  await checkCluster(site, realMs);
  const possible = possibleKinds(site);
  return {
    inflicted: Object.fromEntries(
      possible.map((kind) => [kind, inflicted.filter((each) => each.kind === kind).length]),
    ),
    leftOut: Object.keys(faultKinds).filter((kind) => !possible.includes(kind)),
    events: site.events,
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
