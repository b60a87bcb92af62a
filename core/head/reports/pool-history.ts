import type { Services } from '../services.ts';
import { Periods } from './periods.ts';

export type Guarantee = { guaranteed_cores: number };
export type PoolGuarantees = () => { pool: string; guaranteedCores: number }[];

/** Records what each pool is guaranteed, whenever something changes that it follows from. */
export function keepPoolHistory(services: Services, guarantees: PoolGuarantees, now: () => number): Periods<Guarantee> {
  const { journal } = services;
  const periods = new Periods<Guarantee>(services, 'pool_periods', ['guaranteed_cores']);
  let stale = false;
  for (const event of ['nodeChanged', 'nodeRemoved', 'parametersChanged', 'poolChanged'] as const)
    journal.on(event, () => (stale = true));
  journal.onWrite(() => {
    if (!stale) return;
    stale = false;
    const coresOf = new Map(guarantees().map(({ pool, guaranteedCores }) => [pool, guaranteedCores]));
    for (const pool of new Set([...periods.present.keys(), ...coresOf.keys()])) {
      const cores = coresOf.get(pool);
      periods.set(pool, cores ? { guaranteed_cores: cores } : null, now());
    }
  });
  return periods;
}
