import type { slurmMethods } from '../../contract/api/slurm.ts';
import type { NodeTemplates } from '../provisioning/templates.ts';
import type { Handlers, Services } from '../services.ts';
import { AllocationBook } from './allocation-book.ts';
import { Allocations } from './allocations.ts';
import { slurmHandlers } from './handlers.ts';
import { Liaison } from './liaison.ts';
import type { Partition } from './partition.ts';
import { Partitions } from './partitions.ts';
import { Planner } from './planner.ts';
import { routeKey, shellOn, type Route } from './route.ts';
import { lenderOf } from './standing.ts';
import { Tenancy, type TenancyParts } from './tenancy.ts';

type SlurmSources = Omit<TenancyParts, 'book' | 'partitions' | 'allocations' | 'stir'> & { templates: NodeTemplates };

const reviewEveryMs = 100;
/** Planning walks the queue, so it gets at most this share of the head's time. */
const planningShare = 1 / 50;

/** Puts the subject together, and takes up the allocations that were under way. */
export function openSlurm(services: Services, sources: SlurmSources): Handlers<typeof slurmMethods> {
  const { journal, host } = services;
  const book = new AllocationBook(services);
  const partitions = new Partitions(services);
  const allocations = new Allocations(services, { ...sources, book, partitions });
  const liaisons = new Map<string, Liaison>();

  function liaisonFor(route: Route): Liaison {
    const key = routeKey(route);
    if (!liaisons.has(key))
      liaisons.set(key, new Liaison(services, { book, allocations }, shellOn(route, journal.signal)));
    return liaisons.get(key)!;
  }

  function obstacleTo({ settings }: Partition): string | null {
    if (!sources.network.listening) return 'The head node listens on no network address, so no node could join.';
    const { trouble } = liaisonFor(settings);
    return trouble && `Slurm cannot be asked. ${trouble.message}`;
  }

  const own = { ...sources, book, partitions, allocations };
  const tenancy = new Tenancy(services, { ...own, stir: ({ settings }) => liaisonFor(settings).stir() });
  const parts = { ...own, tenancy, obstacleTo };
  const planner = new Planner(services, parts);
  sources.jobs.queue.lenders = () => partitions.all().map((partition) => lenderOf(partition, parts));

  function attendToSlurm(): void {
    const byLiaison = Map.groupBy(book.open(), ({ settings }) => liaisonFor(settings));
    const inUse = new Set([...byLiaison.keys(), ...partitions.all().map(({ settings }) => liaisonFor(settings))]);
    for (const liaison of inUse) liaison.attend(byLiaison.get(liaison) ?? []);
  }

  let planAt = 0;
  async function plan(now: number): Promise<void> {
    planAt = Infinity;
    const began = performance.now();
    const planned = planner.plan(now);
    const tookMs = performance.now() - began;
    await planned.catch(
      (error: unknown) => journal.signal.aborted || host.log.error('Could not plan for Slurm', error),
    );
    planAt = began + tookMs / planningShare;
    if (allocations.tickets.size > 0 && !journal.signal.aborted) attendToSlurm();
  }

  journal.every(reviewEveryMs, () => {
    if (journal.isDiskFull) return;
    const now = Date.now();
    for (const allocation of book.open()) tenancy.review(allocation, now);
    attendToSlurm();
    if (performance.now() >= planAt && partitions.all().length > 0) void plan(now);
  });
  return slurmHandlers(services, parts);
}
