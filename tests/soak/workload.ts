import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import type { JobRow } from '../../core/contract/api/jobs.ts';
import { Refusal } from '../../core/model/refusal.ts';
import { jobKinds } from './jobs.ts';
import type { Site } from './site.ts';

/** More than the cores can run at once, so that some always wait. */
const mostUnended = 14;
const paceMs = 300;
/** Bounds what the head's small disk must hold. */
const mostLoudJobs = 16;

/** Keeps the cluster busy as its users would, and remembers what it was told. */
export class Workload {
  /** The kind of each job that was acknowledged. */
  readonly acknowledged = new Map<number, string>();
  reasonsRead = 0;
  readonly #site: Site;
  readonly #seed: number;
  #round: string[] = [];
  #rounds = 0;

  constructor(site: Site, seed: number) {
    this.#site = site;
    this.#seed = seed;
  }

  async submitUntil(calm: AbortSignal): Promise<void> {
    while (!calm.aborted) {
      const room = mostUnended - (await this.tend()).length;
      for (let more = Math.min(room, 2); more > 0; more--) await this.#submit(await this.#nextKind());
      await sleep(paceMs);
    }
  }

  /** Cancels the jobs that are there to be canceled, asks a waiting one why, and returns those that have not ended. */
  async tend(): Promise<JobRow[]> {
    const values = ['Submitted', 'Validating', 'Queued', 'Running', 'Finishing', 'Canceling'];
    const { rows } = await this.#site.api('jobs.list', { filters: [{ column: 'state', operator: 'in', values }] });
    for (const { id, state } of rows)
      if (state === 'Running' && jobKinds[this.acknowledged.get(id) ?? '']?.canceled) await this.#cancel(id);
    const waiting = rows.findLast(({ state }) => state === 'Queued');
    if (waiting) await this.#askWhy(waiting.id);
    return rows;
  }

  async #nextKind(): Promise<string> {
    if (this.#round.length === 0) {
      const kinds = Object.keys(jobKinds).filter((kind) => kind !== 'loud' || this.#rounds < mostLoudJobs);
      const order = fc.shuffledSubarray(kinds, { minLength: kinds.length });
      this.#round = (await fc.sample(order, { seed: this.#seed + this.#rounds++, numRuns: 1 })).flat();
    }
    return this.#round.pop()!;
  }

  /** Each request is made twice, as by a caller who missed the answer. */
  async #submit(kind: string): Promise<void> {
    const { api, share, broken } = this.#site;
    const { settings, tasks } = jobKinds[kind]!;
    const name = `${kind}-${this.acknowledged.size + 1}`;
    const request = {
      requestId: name,
      settings: { ...settings, name },
      tasks: tasks.map((task) => ({ ...task, workDirectory: share })),
      submit: true,
    };
    const { jobId } = await api('jobs.create', request);
    if (this.acknowledged.has(jobId)) broken.push(`The id ${jobId} was given to two jobs.`);
    this.acknowledged.set(jobId, kind);
    if ((await api('jobs.create', request)).jobId !== jobId) broken.push(`A repeat of ${name} made a second job.`);
  }

  async #cancel(jobId: number): Promise<void> {
    await this.#site.api('jobs.cancel', { jobId }).catch((error: Error) => {
      // An earlier try took effect, and its answer was lost.
      if (!(error.cause instanceof Refusal && error.cause.code === 'conflict')) throw error;
    });
  }

  async #askWhy(jobId: number): Promise<void> {
    const { state, pendingReason } = await this.#site.api('jobs.get', { jobId });
    if (state !== 'Queued') return;
    this.reasonsRead++;
    if (pendingReason === '') this.#site.broken.push(`Job ${jobId} waited and did not say why.`);
  }
}
