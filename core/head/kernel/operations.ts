import type { ServiceLog } from '../../host/logs/service-log.ts';
import type { LogLevel } from '../../model/log-entry.ts';
import { Emitter } from './emitter.ts';
import type { Journal } from './journal.ts';
import type { LogWriter } from './log-writer.ts';
import type { Connection } from './store/connection.ts';

interface OperationParts {
  cluster: Connection;
  journal: Journal;
  logs: LogWriter;
  serviceLog: ServiceLog;
}

export interface NewOperation {
  name: string;
  /** The user who asked for it. If it is left out, the head itself did. */
  operator?: string | null;
  node?: string;
  jobId?: number;
  /** For provisioning and maintenance. Starts the node's provisioning log afresh, and writes the operation's entries there too. */
  provisions?: boolean;
}

export type EndState = 'Committed' | 'FailedToExecute';

/** Begins an entry that holds what a command printed. */
export const outputHeading = 'Output:\n';

interface Subject {
  name: string;
  node: string | null;
  jobId: number | null;
  provisions: number;
}

const insertOperation = `INSERT INTO operations (name, state, operator, node, job_id, provisions, start_time, update_time)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?)`;
const updateOperation = `UPDATE operations SET state = coalesce(?, state), update_time = ? WHERE id = ?
  RETURNING name, node, job_id AS jobId, provisions`;

/** The operations log: each operation with its state, its operator and its entries. Call within a change. */
export class Operations {
  readonly events: Emitter<{ ended: { id: number; state: EndState } }>;
  readonly #parts: OperationParts;

  constructor(parts: OperationParts) {
    this.#parts = parts;
    this.events = new Emitter(parts.journal);
  }

  begin(operation: NewOperation): number {
    return this.#open(operation, 'Executing', []);
  }

  /** An operation that is done as soon as it is begun. */
  record(operation: NewOperation, notes: string[] = []): void {
    this.#open(operation, 'Committed', notes);
  }

  /** Call outside a change, for work that is already done. It never rejects, since a refusal would say nothing changed. */
  async recordAfterwards(operation: NewOperation, notes: string[]): Promise<void> {
    await this.#parts.journal
      .change(() => this.record(operation, notes))
      .catch(() => {
        const text = [`${operation.name} (${operation.operator}).`, ...notes].join(' ');
        const message = `This was done, but could not be stored in the operations log: ${text}`;
        this.#parts.serviceLog.write('Warning', message);
      });
  }

  note(id: number, message: string, level: LogLevel = 'Information'): void {
    const subject = this.#parts.cluster.statement<Subject>(updateOperation).get(null, this.#parts.journal.now, id);
    if (subject) this.#write(id, subject, message, level);
  }

  stateOf(id: number): string | undefined {
    return this.#parts.cluster.statement<{ state: string }>('SELECT state FROM operations WHERE id = ?').get(id)?.state;
  }

  end(id: number, state: EndState): void {
    this.events.emit('ended', { id, state });
    const subject = this.#parts.cluster.statement<Subject>(updateOperation).get(state, this.#parts.journal.now, id);
    if (!subject) return;
    if (state === 'Committed') this.#write(id, subject, `${subject.name} succeeded.`, 'Information');
    else this.#write(id, subject, `${subject.name} failed.`, 'Error');
  }

  #open({ name, operator, node, jobId, provisions = false }: NewOperation, state: string, notes: string[]): number {
    const { now } = this.#parts.journal;
    const subject = { name, node: node ?? null, jobId: jobId ?? null, provisions: Number(provisions) };
    const row = [name, state, operator ?? 'System', subject.node, subject.jobId, subject.provisions, now, now];
    const id = Number(this.#parts.cluster.statement(insertOperation).run(row).lastInsertRowid);
    if (provisions && node !== undefined)
      this.#parts.cluster.statement("DELETE FROM log_entries WHERE node = ? AND log = 'provisioning'").run(node);
    for (const message of [operator ? `${name} (${operator})` : name, ...notes])
      this.#write(id, subject, message, 'Information');
    return id;
  }

  #write(operationId: number, { node, jobId, provisions }: Subject, message: string, level: LogLevel): void {
    const entry = { message, level, node, jobId, source: jobId === null ? 'Management' : 'Scheduler' };
    this.#parts.logs.write('operations', { ...entry, operationId });
    if (provisions === 1) this.#parts.logs.write('provisioning', entry);
  }
}
