import type { Statement } from 'better-sqlite3';
import type { Services } from '../services.ts';
import type { Attempt } from './attempt.ts';

type Chunk = [jobId: number, attemptId: number, endOffset: number, bytes: Buffer];

/**
 * Captured output, as bytes, in a file of its own. It is committed before the cluster's
 * transaction, so an attempt whose end is recorded has all of it.
 */
export class Outputs {
  /** The attempts whose node sent more than it should have. */
  readonly cut: WeakSet<Attempt> = new WeakSet();
  readonly #size: Statement<[number, number], number | null>;
  readonly #chunks: Statement<[number, number, number], { endOffset: number; bytes: Buffer }>;
  readonly #sizes = new WeakMap<Attempt, number>();
  readonly #unwritten: Chunk[] = [];
  readonly #unwanted: number[] = [];

  constructor({ store: { output }, journal, changes }: Services) {
    this.#size = output
      .prepare<[number, number], number | null>(
        'SELECT max(end_offset) FROM chunks WHERE job_id = ? AND attempt_id = ?',
      )
      .pluck();
    this.#chunks = output.prepare(
      'SELECT end_offset AS endOffset, bytes FROM chunks WHERE job_id = ? AND attempt_id = ? AND end_offset > ? ORDER BY end_offset',
    );
    const insert = output.prepare<Chunk>(
      'INSERT INTO chunks (job_id, attempt_id, end_offset, bytes) VALUES (?, ?, ?, ?)',
    );
    const remove = output.prepare('DELETE FROM chunks WHERE job_id = ?');
    const write = output.transaction(() => {
      for (const chunk of this.#unwritten.splice(0)) insert.run(...chunk);
      for (const jobId of this.#unwanted.splice(0)) remove.run(jobId);
    });
    journal.on('jobsDeleted', ({ jobIds }) => this.#unwanted.push(...jobIds));
    journal.onWrite(() => {
      if (this.#unwritten.length + this.#unwanted.length === 0) return;
      write();
      changes.announce('tasks');
    });
  }

  /** Bytes that are already stored, as after a reconnection, are passed over. So are those past the limit. */
  append(attempt: Attempt, offset: number, bytes: Buffer): void {
    const jobId = attempt.subtask.task.job.id;
    const size = this.#sizes.get(attempt) ?? this.sizeOf(jobId, attempt.id);
    const unstored = bytes.subarray(Math.max(size - offset, 0));
    const fresh = unstored.subarray(0, attempt.outputLimitBytes - size);
    if (fresh.length < unstored.length) this.cut.add(attempt);
    if (fresh.length === 0) return;
    this.#unwritten.push([jobId, attempt.id, size + fresh.length, fresh]);
    this.#sizes.set(attempt, size + fresh.length);
  }

  sizeOf(jobId: number, attemptId: number): number {
    return this.#size.get(jobId, attemptId) ?? 0;
  }

  read(jobId: number, attemptId: number, offset: number, length: number): Buffer {
    const parts: Buffer[] = [];
    for (const { endOffset, bytes } of this.#chunks.iterate(jobId, attemptId, offset)) {
      const start = endOffset - bytes.length;
      parts.push(bytes.subarray(Math.max(offset - start, 0), offset + length - start));
      if (endOffset >= offset + length) break;
    }
    return Buffer.concat(parts);
  }
}
