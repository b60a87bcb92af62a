import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import type { JobRow } from '../../../core/contract/api/jobs.ts';
import { keyOf, note } from '../ledger.ts';
import { isConflict, isOutage, patiently } from '../patience.ts';
import type { Site } from '../site.ts';
import { editedCommand, jobKinds } from './jobs.ts';
import { LimitWatch } from './limits.ts';
import { owner, userNames } from './users.ts';

/** More than the cores can run at once, so that some always wait. */
const mostUnended = 14;
const paceMs = 300;
/** Bounds the output that the head's small disk must hold, and hold twice in a restore. */
const mostJobs: Record<string, number> = { loud: 10, chatty: 120 };
const unendedStates = ['Submitted', 'Validating', 'Queued', 'Running', 'Finishing', 'Canceling'];

/** Keeps the cluster busy as its users would, and tells the site what was acknowledged. */
export class Workload {
  readonly #site: Site;
  readonly #seed: number;
  readonly #limits: LimitWatch;
  #round: string[] = [];
  #rounds = 0;
  #submits = 0;

  constructor(site: Site, seed: number) {
    this.#site = site;
    this.#seed = seed;
    this.#limits = new LimitWatch(site);
  }

  async submitUntil(calm: AbortSignal): Promise<void> {
    while (!calm.aborted) {
      await this.#site.inTurn(async () => {
        const room = mostUnended - (await this.tend());
        for (let more = Math.min(room, 2); more > 0; more--) await this.#submit(await this.#nextKind());
      });
      await sleep(paceMs);
    }
  }

  /**
   * Cancels and repairs the jobs that are there for that, asks a waiting one why, and counts those that have yet to end.
   * It goes by the head's word alone, so it does again whatever a restore has undone.
   */
  async tend(): Promise<number> {
    const { api, jobs } = this.#site;
    const { rows: unended } = await api('jobs.list', {
      filters: [{ column: 'state', operator: 'in', values: unendedStates }],
    });
    this.#limits.look(unended);
    for (const job of unended)
      if (job.state === 'Running' && jobKinds[jobs.get(job.id)?.kind ?? '']?.canceled) await this.#cancel(job);
    const waiting = unended.findLast(({ state }) => state === 'Queued');
    if (waiting) await this.#askWhy(waiting.id);
    const { rows: failed } = await api('jobs.list', {
      filters: [
        { column: 'project', operator: '=', value: 'repair' },
        { column: 'state', operator: '=', value: 'Failed' },
        { column: 'requeueCount', operator: '=', value: 0 },
      ],
    });
    for (const job of failed) await this.#repair(job);
    await this.#limits.tendOutput();
    return unended.length + failed.length;
  }

  async #nextKind(): Promise<string> {
    if (this.#round.length === 0) {
      const kinds = Object.keys(jobKinds).filter((kind) => this.#rounds < (mostJobs[kind] ?? Infinity));
      const order = fc.shuffledSubarray(kinds, { minLength: kinds.length });
      this.#round = (await fc.sample(order, { seed: this.#seed + this.#rounds++, numRuns: 1 })).flat();
    }
    return this.#round.pop()!;
  }

  /** Each request is made twice, as by a caller who missed the answer, and then with other content. */
  async #submit(kind: string): Promise<void> {
    const { users, share, broken, jobs, lostJobs } = this.#site;
    const { settings, tasks, repair } = jobKinds[kind]!;
    const name = `${kind}-${++this.#submits}`;
    // A limit on output may cut that of a loud task.
    const user = kind === 'loud' ? owner : userNames[this.#submits % userNames.length]!;
    const api = patiently(users.apiOf(user));
    const request = {
      requestId: name,
      settings: { ...settings, name, project: repair ? 'repair' : '' },
      tasks: tasks.map((task) => ({ ...task, workDirectory: share })),
      submit: true,
    };
    const made = await api('jobs.create', request).catch((error: unknown) => {
      if (!isConflict(error) || !this.#limits.explains(user, error)) throw error;
    });
    if (!made) return;
    const { jobId } = made;
    this.#limits.mayHaveQueued(user);
    if (jobs.has(jobId) || lostJobs.has(jobId)) broken.push(`The id ${jobId} was given to two jobs.`);
    jobs.set(jobId, { kind, user });
    if ((await api('jobs.create', request)).jobId !== jobId) broken.push(`A repeat of ${name} made a second job.`);
    if (!(await api('jobs.create', { ...request, submit: false }).then(() => false, isConflict)))
      broken.push(`The request id of ${name} was not refused for other content.`);
  }

  async #cancel({ id: jobId, owner: user }: JobRow): Promise<void> {
    await patiently(this.#site.users.apiOf(user))('jobs.cancel', { jobId }).catch((error: unknown) => {
      // An earlier try took effect, and its answer was lost.
      if (!isConflict(error)) throw error;
    });
  }

  /** It is tried once, since a repeat could requeue what has finished meanwhile. The next look shows whether it took. */
  async #repair({ id: jobId, owner: user }: JobRow): Promise<void> {
    const { api, users, share, jobs } = this.#site;
    const { rows } = await api('tasks.list', { jobId, expand: true });
    const finished = rows.filter(({ state, type }) => state === 'Finished' && !type.startsWith('Node'));
    note(share, 'finished', ...finished.map(keyOf));
    note(share, 'repair', jobId);
    writeFileSync(path.join(share, 'repaired', String(jobId)), '');
    const { repair } = jobKinds[jobs.get(jobId)!.kind]!;
    try {
      if (repair === 'requeue') await users.apiOf(user)('jobs.requeue', { jobId });
      else
        await users.apiOf(user)('tasks.modifyAndRequeue', { jobId, task: 1, settings: { commandLine: editedCommand } });
      this.#site.count(repair === 'requeue' ? 'failed jobs requeued' : 'failed jobs edited and requeued');
      this.#site.count('finished sub-tasks that a requeue had to leave alone', finished.length);
    } catch (error) {
      if (isConflict(error) && this.#limits.explains(user, error)) return;
      if (!isOutage(error)) throw error;
    }
    this.#limits.mayHaveQueued(user);
  }

  async #askWhy(jobId: number): Promise<void> {
    const { state, pendingReason } = await this.#site.api('jobs.get', { jobId });
    if (state !== 'Queued') return;
    this.#site.count('waiting jobs asked why');
    this.#site.count('waits put down to fair share', Number(pendingReason.includes('recent use')));
    if (pendingReason === '') this.#site.broken.push(`Job ${jobId} waited and did not say why.`);
  }
}
