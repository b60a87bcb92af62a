import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { messageOf } from '../../../core/model/refusal.ts';
import { lapseMs, type Site } from '../site.ts';
import { breakdowns } from './breakdowns.ts';
import { clone } from './clone.ts';
import { freezes } from './freezes.ts';
import type { Fault, FaultKind } from './kind.ts';
import { restores } from './restores.ts';
import { upgrade } from './upgrade.ts';

export const faultKinds: Record<string, FaultKind> = {
  ...breakdowns,
  ...freezes,
  ...restores,
  'node cloned': clone,
  'nodes upgraded': upgrade,
};

export function possibleKinds({ machines }: Site): string[] {
  return Object.keys(faultKinds).filter((kind) => machines.some((machine) => faultKinds[kind]!.suits(machine)));
}

/** Faults come in rounds, each with every kind that is due. The head takes half of those that suit it. */
export async function planFaults(site: Site, seed: number, count: number): Promise<Fault[]> {
  const kinds = possibleKinds(site);
  const faultOf = (kind: string): fc.Arbitrary<Fault> =>
    fc.record({
      kind: fc.constant(kind),
      machine: fc.constantFrom(
        ...[site.head, site.head, ...site.machines].filter((machine) => faultKinds[kind]!.suits(machine)),
      ),
      lastsMs: fc.constantFrom(0, 200, 1000, 2000, 3000, kind === 'head killed' ? lapseMs / 2 : lapseMs + 2000),
      gapMs: fc.integer({ min: 200, max: 2500 }),
      stepSeconds: fc.constantFrom(-3600, -5, 5, 3600, 7200),
      coin: fc.boolean(),
    });
  const round = fc
    .shuffledSubarray(kinds, { minLength: kinds.length })
    .chain((order) => fc.tuple(...order.map(faultOf)));
  const inEveryRound = kinds.filter((kind) => !faultKinds[kind]!.everyRounds).length;
  const rounds = await fc.sample(fc.noBias(round), { seed, numRuns: Math.ceil(count / inEveryRound) });
  return rounds
    .flatMap((faults, index) => faults.filter(({ kind }) => (index + 1) % (faultKinds[kind]!.everyRounds ?? 1) === 0))
    .slice(0, count);
}

/**
 * Inflicts the faults until the time is up, and resolves with those that it did when all are fixed. One that cannot be
 * fixed is the last, since what followed would only repeat it.
 */
export async function inflictFaults(
  site: Site,
  plan: Fault[],
  timeUp: AbortSignal,
  onFault: (fault: Fault) => void,
): Promise<Fault[]> {
  const busyParts = new Map<string, Promise<void>>();
  const inflicted: Fault[] = [];
  let isStuck = false;
  for (const fault of plan) {
    const kind = faultKinds[fault.kind]!;
    const parts = kind.holds(fault.machine, site);
    for (const part of parts) await busyParts.get(part);
    if (timeUp.aborted || isStuck) break;
    onFault(fault);
    inflicted.push(fault);
    const outages = Number(kind.isOutage ?? true);
    site.outages.begun += outages;
    const fixed = kind
      .inflict(site, fault.machine, () => sleep(fault.lastsMs), fault)
      .catch((error: unknown) => {
        site.broken.push(`${fault.machine.name}, ${fault.kind}: ${messageOf(error)}`);
        isStuck = true;
      })
      .finally(() => (site.outages.ended += outages));
    for (const part of parts) busyParts.set(part, fixed);
    await sleep(fault.gapMs);
  }
  await Promise.all(busyParts.values());
  return inflicted;
}
