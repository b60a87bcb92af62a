import { abandonNode, type Attempt, type Job, type Jobs } from '../../jobs/index.ts';
import type { Services } from '../../kernel/index.ts';
import type { Connection } from '../../kernel/store/connection.ts';
import type { ClusterNode } from '../../nodes/registry/cluster-node.ts';

/** Has a restored job give up these nodes without running its release task there, which the lost head probably did. */
export function leaveIdleNodes(job: Job, nodes: Iterable<string>): void {
  for (const node of nodes) {
    const onNode = job.allocation.nodes.get(node);
    const reason = `The job had no task on ${node} any more when the cluster was restored, so it may have left that node after the backup.`;
    if (onNode?.attempts.size === 0) abandonNode(job, onNode, reason);
  }
}

/** The attempts that were live in a restored backup, until their nodes have said whether they survived. */
export class RestoredAttempts {
  readonly #jobs: Jobs;
  /** By attempt id: the time up to which its cores were counted. */
  readonly #knownUntil: Map<number, number>;
  readonly #cluster: Connection;

  constructor({ store: { cluster }, clock }: Services, jobs: Jobs) {
    this.#jobs = jobs;
    this.#knownUntil = new Map(
      cluster.prepare<[], [number, number]>('SELECT id, known_until FROM restored_attempts').raw().all(),
    );
    this.#cluster = cluster;
    if (this.#knownUntil.size === 0) return;
    jobs.events.on('attemptEnded', ({ attempt }) => this.#forget(attempt));
    // A survivor's cores are counted up to its end, which will be on the clock as it stands now.
    clock.events.on('clockStepped', ({ from, to }) => {
      const byMs = Math.round(to - from);
      cluster.statement('UPDATE restored_attempts SET known_until = known_until + ?').run(byMs);
      for (const [id, time] of this.#knownUntil) this.#knownUntil.set(id, time + byMs);
    });
  }

  /** For a node that connects. Call it before the jobs compare the node's attempts with their own. */
  reconcile(node: ClusterNode, heldIds: Set<number>, now: number): void {
    const { attempts, ends, events } = this.#jobs;
    for (const attempt of [...attempts.on(node.name).values()].filter(({ id }) => this.#knownUntil.has(id)).reverse()) {
      if (heldIds.has(attempt.id))
        events.emit('attemptSurvived', { attempt, since: Math.min(this.#knownUntil.get(attempt.id)!, now) });
      else {
        const message = `The cluster was restored from a backup, and node ${node.name} no longer has the task. It may have run to its end after the backup, but its result and later output are lost.`;
        ends.lost(attempt, message);
        leaveIdleNodes(attempt.subtask.task.job, new Set(attempt.units.map((unit) => unit.node)));
      }
      this.#forget(attempt);
    }
  }

  #forget({ id }: Attempt): void {
    if (this.#knownUntil.delete(id)) this.#cluster.statement('DELETE FROM restored_attempts WHERE id = ?').run(id);
  }
}
