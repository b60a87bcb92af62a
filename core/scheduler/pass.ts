import type { Books } from './books.ts';
import { fit, most, mostIn, together, type Ask, type Share, type View } from './fit.ts';
import { LicenseCounts } from './licenses.ts';
import { preempt } from './preemption.ts';
import { firstOf, type Family, type Lane } from './queue.ts';
import { Reservation } from './reservation.ts';
import type { Job, Node } from './state.ts';
import { Takings } from './takings.ts';
import type { Decision } from './types.ts';

/** How many blocked jobs, each of another shape, may reserve nodes and may contest held ones. The rest wait their turn. */
const mostReservers = 16;
const mostClaimants = 32;
/** A fruitless search for victims on a cluster of more nodes than this is too dear to repeat at every event. */
const cheapSearchNodes = 32;
const searchRestMs = 10_000;

type Grant = Extract<Decision, { type: 'grant' }>;

/** One walk along the queue. It hands out what is free, and leaves reservations and claims for the jobs that it cannot serve. */
export class Pass {
  readonly decisions: Decision[] = [];
  readonly reservations: Reservation[] = [];
  /** Blocked jobs that outrank some running one. */
  readonly claims: { job: Job; ask: Ask }[] = [];
  /** Licences kept for blocked jobs, and the first of those jobs by licence. */
  readonly setAside: LicenseCounts = new LicenseCounts();
  readonly awaitingLicenses: Job[] = [];
  /** When time alone may change the outcome. */
  staleAt: number = Infinity;
  readonly #books: Books;
  readonly #now: number;
  readonly #number: number;
  #earlier: readonly Reservation[];
  readonly #grants: Map<Job, Grant> = new Map();
  readonly #reservers: Set<Family> = new Set();
  readonly #claimants: Set<Family> = new Set();
  readonly #spentPools: Set<string> = new Set();
  #lookAhead: number;
  #mayClaim: boolean;

  constructor(books: Books, now: number, previous: Pass | null) {
    this.#books = books;
    this.#now = now;
    this.#number = previous ? previous.#number + 1 : 0;
    this.#earlier = previous?.reservations ?? [];
    this.#lookAhead = books.policy.BackfillLookAhead < 0 ? Infinity : books.policy.BackfillLookAhead;
    this.#mayClaim = books.policy.PreemptionType !== 'None';
  }

  run(): void {
    const books = this.#books;
    for (const reservation of this.#earlier) this.#unreserve(reservation.nodes);
    this.#honourEarmarks();
    if ([...books.pools.values()].some((pool) => books.guarantee(pool) > 0 && books.owed(pool) > 0)) this.#walk(true);
    this.#walk(false);
    for (const job of this.#grants.keys()) {
      if (job.hadFirstGrant) continue;
      if (books.policy.AutomaticGrowthEnabled) job.hadFirstGrant = true;
      else books.change(job, () => (job.hadFirstGrant = true));
    }
    this.#earlier = [];
  }

  #unreserve(nodes: Iterable<Node>): void {
    for (const node of nodes) {
      node.reservedFor = null;
      if (this.#books.nodes.open.has(node)) this.#books.nodes.freed(node);
    }
  }

  /** Gives jobs the units that were stopped for them, and keeps the nodes of those that still wait. */
  #honourEarmarks(): void {
    const books = this.#books;
    for (const [job, { shares, victims }] of books.earmarks) {
      this.#unreserve(shares.keys());
      const ask = books.askOf(job);
      const free = books.nodes.freeView(ask.shape, this.#now, (node) => shares.has(node));
      const view = {
        ...free,
        nodes: [...shares.keys()],
        room: (node: Node) => Math.min(free.room(node), shares.get(node) ?? 0),
      };
      const isWanted = (): boolean => books.jobs.get(job.id) === job && books.appetite(job) > 0;
      if (isWanted() && !books.licenses.shortage(job, ask.need)) {
        for (const { node, units } of this.#grant(job, ask, books.appetite(job), view, false) ?? []) {
          shares.set(node, shares.get(node)! - units);
        }
      }
      const isPending = [...victims].some((unit) => books.leaving.has(unit));
      if (!isPending || !isWanted() || [...shares.keys()].some((node) => !ask.shape.mayUse(node, this.#now))) {
        books.change(job, () => books.earmarks.delete(job));
      }
    }
    for (const [job, { shares }] of books.earmarks) {
      for (const node of shares.keys()) node.reservedFor ??= job;
      this.#keepLicenses(job, books.askOf(job).need);
    }
  }

  /** A job that is served moves down the queue or leaves it, so the walk stays at its place. */
  #walk(owedOnly: boolean): void {
    const books = this.#books;
    const { lanes } = books.queue;
    for (let at = 0; at < lanes.length && (books.nodes.open.size > 0 || this.#mayClaim);) {
      const lane = lanes[at]!;
      const isDue = lane.blockedInPass !== this.#number && (!owedOnly || books.owed(books.poolOf(firstOf(lane))) > 0);
      if (isDue && this.#serve(lane, owedOnly)) continue;
      if (isDue) lane.blockedInPass = this.#number;
      at++;
    }
  }

  #serve(lane: Lane, owedOnly: boolean): boolean {
    const { nodes, licenses } = this.#books;
    const job = firstOf(lane);
    if (licenses.shortage(job, lane.need, this.setAside)) {
      const keeps =
        job.starting && this.awaitingLicenses.length < mostReservers && !licenses.beyondTotal(job, lane.need);
      if (keeps && nodes.isViable(lane, this.#now)) this.#keepLicenses(job, lane.need);
      return false;
    }
    if (nodes.open.size > 0) {
      const ceiling = nodes.ceiling(lane.family, lane.need, this.#now);
      if (ceiling >= lane.need) {
        const view = nodes.freeView(lane.shape, this.#now);
        if (this.#grant(job, lane, this.#portion(job, lane, view, owedOnly), view, false)) return true;
      }
      if (this.#lookAhead > 0 && this.reservations.length > 0 && this.#backfill(job, lane, ceiling, owedOnly))
        return true;
    }
    if (this.#mayClaim && this.#claim(job, lane)) return true;
    if (nodes.open.size > 0 && this.#reservers.size < mostReservers) this.#reserve(job, lane);
    return false;
  }

  /** How many units to give before the job's place in the queue is looked at again. */
  #portion(job: Job, { shape, need }: Ask, view: View, owedOnly: boolean): number {
    const books = this.#books;
    let units = books.appetite(job);
    if (owedOnly) {
      const isOneCore = shape.terms.unit === 'Core' || shape.terms.unit === 'Gpu';
      units = Math.min(units, isOneCore && !shape.terms.exclusive ? books.owed(books.poolOf(job)) : need);
    }
    if (!books.balanced || units <= need) return units;
    if (job.starting) return need;
    const fraction = books.weight(job) / books.growthWeight;
    return Math.min(units, Math.floor(most(shape, view, units / fraction) * fraction));
  }

  #backfill(job: Job, lane: Lane, ceiling: number, owedOnly: boolean): boolean {
    const { shape, need } = lane;
    const now = this.#now;
    const end = job.endsBy(now);
    this.#lookAhead--;
    if (end === Infinity) return false;
    const anywhere = this.#books.nodes.freeView(shape, now, () => true);
    const rooms = this.reservations.map(({ nodes }) => mostIn(nodes, shape, anywhere, need));
    if (rooms.reduce((sum, room) => together(shape, sum, room), ceiling) < need) return false;
    const lenders = this.reservations.filter((kept, index) => rooms[index]! > 0 && kept.leavesTimeUntil(end, now));
    if (lenders.length === 0) return false;
    const isLent = ({ reservedFor }: Node): boolean => !reservedFor || lenders.some((kept) => kept.job === reservedFor);
    const view = this.#books.nodes.freeView(shape, now, isLent);
    if (!this.#grant(job, lane, this.#portion(job, lane, view, owedOnly), view, true)) return false;
    this.#lookAhead++;
    return true;
  }

  /** True if work is being stopped for the job, which then leaves the queue. */
  #claim(job: Job, lane: Lane): boolean {
    const books = this.#books;
    if (this.#spentPools.has(job.request.pool) || this.#claimants.has(lane.family)) return false;
    const rights = new Takings(books, job);
    if (!rights.outranksAnyone()) {
      // The jobs further down have no better right, unless they are of another pool.
      this.#mayClaim = books.policy.EnablePools;
      this.#spentPools.add(job.request.pool);
      return false;
    }
    if (!books.nodes.isViable(lane, this.#now)) return false;
    if (books.policy.PreemptionType === 'Graceful') this.claims.push({ job, ask: lane });
    else if (this.#preempt(job, lane, rights)) return true;
    this.#mayClaim = this.#claimants.add(lane.family).size < mostClaimants;
    return false;
  }

  #preempt(job: Job, lane: Lane, rights: Takings): boolean {
    const books = this.#books;
    if (this.#now >= lane.restsUntil) {
      const want = Math.min(this.#spoils(job, lane, rights), books.licenses.allowance(job, this.setAside));
      const stops = preempt(books, job, lane, Math.max(want, lane.need), this.#now);
      this.decisions.push(...stops);
      if (stops.length > 0) {
        this.#keepLicenses(job, lane.need);
        return true;
      }
      if (books.nodes.named.size <= cheapSearchNodes) return false;
      lane.restsUntil = this.#now + searchRestMs;
    }
    this.staleAt = Math.min(this.staleAt, lane.restsUntil);
    return false;
  }

  /** The most to take at once. In Balanced mode that leaves the other growing jobs their part of the surplus. */
  #spoils(job: Job, { need }: Ask, rights: Takings): number {
    const books = this.#books;
    if (!books.balanced) return books.appetite(job);
    if (job.starting) return need;
    const weight = books.weight(job);
    let surplus = 0;
    let weights = books.growthWeight;
    for (const holder of rights.outranked()) {
      surplus += holder.cores - holder.leavingCores - (job.cores / weight) * books.weight(holder);
      if (holder.placeInLane < 0) weights += books.weight(holder);
    }
    return Math.min(books.appetite(job), Math.floor((surplus * weight * job.units) / weights / job.cores));
  }

  /** A starting job reserves among the nodes that it is first in line for; a growing one, those that are yielding to it. */
  #reserve(job: Job, lane: Lane): void {
    const books = this.#books;
    const now = this.#now;
    const { shape } = lane;
    const isClaimant = (): boolean => this.claims.at(-1)?.job === job;
    if (this.#reservers.has(lane.family) || !(job.starting ? books.nodes.isViable(lane, now) : isClaimant())) return;
    this.#reservers.add(lane.family);
    const ahead = this.reservations.filter((kept) => kept.job.starting);
    const isEligible = (node: Node): boolean =>
      !ahead.some(({ ask }) => ask.shape.couldUse(node, ask.need, now)) &&
      (job.starting || (node.free.cores > 0 && new Takings(books, job).clear(node, shape, 1, true) > 0));
    const hasUse = (node: Node): boolean =>
      !node.reservedFor && shape.couldUse(node, lane.need, now) && isEligible(node);
    if (!someOf(books.nodes.open, hasUse)) return;

    // What a reservation remembers holds only while those ahead of it are the same.
    const place = this.reservations.length;
    const earlier = this.#earlier[place];
    const isSame = earlier?.isFor(job, lane) && this.reservations.every((kept, index) => kept === this.#earlier[index]);
    const reservation = earlier && isSame ? earlier : new Reservation(books.nodes, job, lane);
    reservation.renew(isEligible, now);
    this.reservations.push(reservation);
    this.staleAt = Math.min(this.staleAt, reservation.lapsesAt);
    if (job.starting) this.#keepLicenses(job, lane.need);
  }

  #keepLicenses(job: Job, need: number): void {
    if (Object.keys(job.request.licenses).length === 0) return;
    this.setAside.move(job.request.licenses, job.units, job.units + need);
    this.awaitingLicenses.push(job);
  }

  #grant(job: Job, ask: Ask, want: number, view: View, backfill: boolean): Share[] | null {
    const books = this.#books;
    const allowance = books.licenses.allowance(job, this.setAside);
    const shares = fit(ask, Math.min(want, allowance), view, job);
    if (!shares) return null;
    // Whole nodes may have more units than an exclusive job has licences for.
    let excess = shares.reduce((sum, { units }) => sum + units, 0) - allowance;
    const units = shares.flatMap(({ node, units: room }) => {
      const cut = Math.max(0, Math.min(excess, room - 1));
      excess -= cut;
      return node.carve(job.request.unit, room - cut);
    });
    books.hold(job, units, this.#now);
    for (const kept of backfill ? [] : this.#earlier) {
      if (shares.some(({ node }) => kept.nodes.includes(node))) kept.reconsider();
    }

    const earlier = this.#grants.get(job);
    const grant: Grant = earlier ?? { type: 'grant', jobId: job.id, units: [], backfill };
    if (!earlier) this.decisions.push(grant);
    for (const unit of units) grant.units.push(unit);
    grant.backfill ||= backfill;
    this.#grants.set(job, grant);
    return shares;
  }
}

function someOf<Item>(items: Iterable<Item>, test: (item: Item) => boolean): boolean {
  for (const item of items) if (test(item)) return true;
  return false;
}
