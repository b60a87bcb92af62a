import type { Statement } from 'better-sqlite3';
import type { Launch } from '../../contract/node-protocol.ts';
import type { ReportOf } from '../../contract/node-reports.ts';
import type { Attempt } from '../jobs/attempt.ts';
import type { Attempts } from '../jobs/attempts.ts';
import type { Services } from '../services.ts';

type Usage = Pick<ReportOf<'ended'>, 'userMs' | 'kernelMs' | 'peakMemoryKb'>;

export interface GroupEnd extends Usage {
  exitCode: number;
  /** For the launcher to print, or empty. */
  message: string;
  /** Its node is to blame, so the task may run again. */
  lost: boolean;
}

/** What is stored of a group. */
interface GroupRecord {
  /** The launcher's number within its attempt. */
  readonly request: number;
  readonly node: string;
  sentAt: number;
  lease: Attempt['lease'];
  /** Set once it has been told to stop. */
  graceMs: number | null;
  /** The last of what its command printed. Ranks print through mpiexec, so this is mostly errors. */
  output: string;
  outputBytes: number;
  end: GroupEnd | null;
}

/** The processes that one launcher has started on another node of its attempt. */
export interface RankGroup extends GroupRecord {
  /** The node knows it by this, as if it were an attempt. */
  readonly id: number;
  readonly attempt: Attempt;
  /** Not stored, since variables may hold secrets. The launcher asks again after a restart of the head. */
  launch: Launch | null;
  /** False where its node has said that it never got the order. */
  sent: boolean;
}

/** The groups of live attempts, in memory and in the store. */
export class RankGroups {
  readonly byId: Map<number, RankGroup> = new Map();
  readonly #byAttempt = new Map<Attempt, RankGroup[]>();
  readonly #save: Statement<[number, number, string, string]>;
  readonly #remove: Statement<[number]>;

  constructor({ store: { cluster } }: Services, attempts: Attempts) {
    this.#save = cluster.prepare(
      'INSERT OR REPLACE INTO rank_groups (id, attempt_id, first_node, record) VALUES (?, ?, ?, ?)',
    );
    this.#remove = cluster.prepare('DELETE FROM rank_groups WHERE id = ?');
    const stored = cluster.prepare<[], { id: number; attemptId: number; firstNode: string; record: string }>(
      'SELECT id, attempt_id AS attemptId, first_node AS firstNode, record FROM rank_groups',
    );
    for (const { id, attemptId, firstNode, record } of stored.all()) {
      const attempt = attempts.on(firstNode).get(attemptId);
      if (attempt) this.#index({ ...(JSON.parse(record) as GroupRecord), id, attempt, launch: null, sent: true });
    }
  }

  of(attempt: Attempt): readonly RankGroup[] {
    return this.#byAttempt.get(attempt) ?? [];
  }

  runningOn(node: string): RankGroup[] {
    return [...this.byId.values()].filter((group) => group.node === node && !group.end);
  }

  add(id: number, attempt: Attempt, request: number, node: string): RankGroup {
    const blank = { sentAt: 0, lease: null, graceMs: null, output: '', outputBytes: 0, end: null };
    const group = { id, attempt, request, node, ...blank, launch: null, sent: false };
    this.#index(group);
    this.save(group);
    return group;
  }

  save({ id, attempt, launch: _launch, sent: _sent, ...record }: RankGroup): void {
    this.#save.run(id, attempt.id, attempt.node, JSON.stringify(record));
  }

  forget(attempt: Attempt): void {
    for (const { id } of this.of(attempt)) {
      this.byId.delete(id);
      this.#remove.run(id);
    }
    this.#byAttempt.delete(attempt);
  }

  #index(group: RankGroup): void {
    this.byId.set(group.id, group);
    this.#byAttempt.set(group.attempt, [...this.of(group.attempt), group]);
  }
}
