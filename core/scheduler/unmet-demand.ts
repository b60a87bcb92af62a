import type { Books } from './books.ts';
import { fit } from './fit.ts';
import { LicenseCounts } from './licenses.ts';
import { Nodes } from './nodes.ts';
import { byRank, type Lane } from './queue.ts';
import type { NodeOffer } from './types.ts';

export interface UnmetDemand {
  /** How many new nodes the waiting jobs would occupy, and how many of their cores. */
  nodes: number;
  cores: number;
  /** The jobs that would start or grow there, in the queue's order. */
  jobIds: number[];
}

/** Places the waiting jobs, on paper, on up to `mostNodes` new nodes like the offer. */
export function unmetDemand(books: Books, offer: NodeOffer, mostNodes: number, now: number): UnmetDemand {
  const fresh = new Nodes();
  for (let index = 0; index < mostNodes; index++)
    fresh.set({ ...offer, name: `${offer.name}#${index}`, unavailable: null });
  const suits = (lane: Lane): boolean =>
    fresh.all.slice(0, 1).some((node) => lane.shape.room(node, node.empty, now) > 0);
  const waiting = books.queue.lanes.filter(suits).flatMap((lane) => lane.jobs.items);
  const licenses = new LicenseCounts();
  const blocked = new Set<Lane>();
  const jobIds: number[] = [];

  for (const job of waiting.sort(byRank)) {
    if (fresh.open.size === 0) break;
    const lane = books.queue.laneOf(job)!;
    if (blocked.has(lane) || books.licenses.shortage(job, lane.need, licenses)) continue;
    const want = Math.min(books.appetite(job), books.licenses.allowance(job, licenses));
    const view = fresh.freeView(lane.shape, now, (node) => fresh.open.has(node));
    const shares = fit(lane, want, view, job);
    if (!shares) blocked.add(lane);
    else jobIds.push(job.id);
    let held = job.units;
    for (const { node, units } of shares ?? []) {
      for (const unit of node.carve(job.request.unit, units)) node.add(job, unit);
      fresh.recount(node);
      held += units;
    }
    licenses.move(job.request.licenses, job.units, held);
  }
  const used = fresh.all.filter((node) => node.heldCores > 0);
  return { nodes: used.length, cores: used.reduce((sum, node) => sum + node.heldCores, 0), jobIds };
}
