import path from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import type { AllocationRow } from '../../core/contract/api/slurm.ts';
import type { PartitionSettings } from '../../core/model/slurm.ts';
import type { TestCluster } from './cluster.ts';
import { aCluster } from './fixtures.ts';
import { skipFor } from './programs.ts';
import { TestSlurm, whyNoSlurm } from './slurm.ts';

export interface SlurmCluster {
  slurm: TestSlurm;
  cluster: TestCluster;
  /** Adds the partition `main`. */
  add(this: void, settings?: Partial<PartitionSettings>): Promise<unknown>;
  /** Oldest first. */
  allocations(this: void): Promise<AllocationRow[]>;
}

/** A Slurm of three nodes with two cores each, and a head whose own node is Offline. Both go when the test ends. */
export async function aSlurmCluster(context: TestContext): Promise<SlurmCluster> {
  const obstacle = await whyNoSlurm();
  if (obstacle !== null) skipFor(context, obstacle);
  const slurm = await new TestSlurm().start({ nodes: 3 });
  onTestFinished(() => slurm.remove());
  const cluster = await aCluster({ cores: 1 });
  // While the head is there, since the nodes would wait for it.
  onTestFinished(() => slurm.cancelAll());
  Object.assign(cluster.environment, slurm.environment);
  await cluster.api('network.listen', { address: '127.0.0.1:0' });
  await cluster.shell('drover node offline HEAD');
  const places = { slurmConf: slurm.environment.SLURM_CONF, logFolder: path.join(cluster.scratch, 'slurm logs') };
  return {
    slurm,
    cluster,
    add: (settings) => cluster.api('slurm.add', { partition: 'main', maxAllocations: 3, ...places, ...settings }),
    allocations: async () => (await cluster.api('slurm.allocations', {})).rows.reverse(),
  };
}
