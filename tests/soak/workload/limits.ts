import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { megabyte } from '../../../core/model/user-properties.ts';
import type { Site } from '../site.ts';
import { userSettings } from './users.ts';

/** How long the user whose output is at its limit is left to wait. */
const holdMs = 3000;

/** Holds the users' unended jobs against their limits, each time that they are listed. */
export class LimitWatch {
  readonly #site: Site;
  /** The most jobs that the user with a job limit can have now: those last listed, and those queued since. */
  #mostJobs = 0;
  #outputHold: { since: number; restores: number; unstarted: Set<number> } | null = null;

  constructor(site: Site) {
    this.#site = site;
  }

  look(unended: JobRow[]): void {
    const site = this.#site;
    const jobsOf = (user: string): JobRow[] => unended.filter(({ owner }) => owner === user);
    const cores = jobsOf('coreLimited').reduce((sum, job) => sum + job.cores, 0);
    if (cores > userSettings.coreLimited.maxCores) site.broken.push(`A user held ${cores} cores, past their limit.`);
    site.count('looks that found a user at their core limit', Number(cores === userSettings.coreLimited.maxCores));
    this.#mostJobs = jobsOf('jobLimited').filter(({ state }) => state === 'Queued' || state === 'Running').length;
    if (this.#mostJobs > userSettings.jobLimited.maxJobs)
      site.broken.push(`A user had ${this.#mostJobs} jobs, past their limit.`);
  }

  mayHaveQueued(user: string): void {
    if (user === 'jobLimited') this.#mostJobs++;
  }

  /** False if the refusal is not for the limit on jobs. */
  explains(user: string, { message }: Error): boolean {
    if (!message.includes('queued or running, and their job limit is')) return false;
    this.#site.count('submits and requeues refused at a job limit');
    if (user !== 'jobLimited' || this.#mostJobs < userSettings.jobLimited.maxJobs)
      this.#site.broken.push(`A user who was below their limit was refused: ${message}`);
    return true;
  }

  /** Once the user has waited at their limit on output, and none of their jobs has started, gives them another megabyte. */
  async tendOutput(): Promise<void> {
    const { api, broken, events } = this.#site;
    const name = 'outputLimited';
    const { outputBytes, maxOutput } = await api('users.get', { name });
    const restores = events['restores'] ?? 0;
    if (outputBytes < maxOutput! * megabyte || this.#outputHold?.restores !== restores) this.#outputHold = null;
    if (outputBytes < maxOutput! * megabyte) return;
    const { rows } = await api('jobs.list', { filters: [{ column: 'owner', operator: '=', value: name }] });
    const started = rows.filter(({ startTime }) => startTime !== null).map(({ id }) => id);
    const hold = (this.#outputHold ??= { since: performance.now(), restores, unstarted: new Set() });
    for (const id of started)
      if (hold.unstarted.delete(id)) broken.push(`Job ${id} started past its owner's output limit.`);
    for (const { id, startTime } of rows) if (startTime === null) hold.unstarted.add(id);
    if (performance.now() - hold.since < holdMs) return;
    await api('users.modify', { name, settings: { maxOutput: Math.floor(outputBytes / megabyte) + 1 } });
    this.#site.count('jobs held at an output limit', hold.unstarted.size);
    this.#outputHold = null;
  }
}
