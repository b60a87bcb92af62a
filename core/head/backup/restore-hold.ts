import type { RestoreReview } from '../../contract/api/backup.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Job } from '../jobs/job.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Operations } from '../logs/operations.ts';
import type { Services } from '../services.ts';

const detention: Job['detention'] = {
  reason:
    'It was restored from a backup, and may have run or been canceled since. It waits for an administrator to run "drover restore --release".',
  barsGrants: true,
  barsTasks: true,
};

/**
 * A backup knows nothing of the jobs that ended and the access that was withdrawn after it. So until an
 * administrator has looked, its unfinished jobs start no task and nobody is served over the network.
 * Attempts that their nodes still hold run on, and the others are lost as after any outage.
 */
export class RestoreHold {
  readonly #services: Services;
  readonly #jobs: Jobs;
  readonly #operations: Operations;
  #backupTime: number | null;

  constructor(services: Services, jobs: Jobs, operations: Operations) {
    this.#services = services;
    this.#jobs = jobs;
    this.#operations = operations;
    const stored = services.store.cluster
      .prepare<[], { time: number; ids: string }>('SELECT backup_time AS time, job_ids AS ids FROM restore_hold')
      .get();
    this.#backupTime = stored?.time ?? null;
    for (const id of JSON.parse(stored?.ids ?? '[]') as number[]) {
      const job = jobs.book.live.get(id);
      if (job) job.detention = detention;
    }
  }

  get isInForce(): boolean {
    return this.#backupTime !== null;
  }

  review(): RestoreReview | null {
    if (this.#backupTime === null) return null;
    const jobs = this.#held().map(({ id, owner, state, settings }) => ({ id, owner, state, name: settings.name }));
    return { backupTime: this.#backupTime, jobs };
  }

  /** Call within a change. */
  release(by: string): void {
    if (!this.isInForce) throw new Refusal('conflict', 'Nothing is held, since no restore awaits review.');
    this.#services.store.cluster.exec('DELETE FROM restore_hold');
    this.#backupTime = null;
    for (const job of this.#held()) {
      job.detention = null;
      this.#jobs.queue.offer(job);
    }
    this.#operations.record({ name: 'Releasing the restored cluster', operator: by });
    for (const topic of ['backup', 'jobs']) this.#services.changes.announce(topic);
  }

  checkRemoteAccess(): void {
    if (!this.isInForce) return;
    throw new Refusal(
      'forbidden',
      'The cluster was restored from a backup. It serves nobody over the network until an administrator runs "drover restore --release" on the head node.',
    );
  }

  #held(): Job[] {
    return [...this.#jobs.book.live.values()].filter((job) => job.detention === detention);
  }
}
