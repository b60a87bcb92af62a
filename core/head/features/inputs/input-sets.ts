import type { ParsedInputOf } from '../../../contract/api.ts';
import { limits } from '../../../model/limits.ts';
import { Refusal } from '../../../model/refusal.ts';
import { counted } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';

interface InputSet {
  id: number;
  owner: string;
  length: number;
  characters: number;
}

/** How long lines wait for the task that will name them. */
const unusedMs = 3_600_000;
/** What one user may have waiting so. A script that repeats a refused submission would otherwise fill the disk. */
const maxUnusedCharacters = 4 * limits.inputBytes;
const linesDeletedPerStep = 20_000;
const charactersDeletedPerStep = 4_000_000;

const sql = {
  find: 'SELECT id, owner, length, characters FROM input_sets WHERE uuid = ?',
  save: `INSERT INTO input_sets (uuid, owner, length, characters, write_time) VALUES (@uuid, @owner, @length, @characters, @now)
    ON CONFLICT (uuid) DO UPDATE SET (length, characters, write_time) = (@length, @characters, @now) RETURNING id`,
  addLines: 'INSERT INTO input_lines SELECT ?, ? + key, value FROM json_each(?)',
  anyOfJob: 'SELECT 1 FROM task_inputs i CROSS JOIN tasks t ON t.id = i.task_id WHERE t.job_id = ? LIMIT 1',
  linesFrom: `SELECT line FROM input_lines WHERE set_id = ? AND number >= ? ORDER BY number LIMIT ?`,
  unused: `SELECT id, owner, length, characters FROM input_sets s
    WHERE uuid IS NULL OR (write_time < ? AND NOT EXISTS (SELECT 1 FROM task_inputs WHERE set_id = s.id)) LIMIT 1`,
  unusedCharacters: `SELECT total(characters) FROM input_sets s
    WHERE owner = ? AND uuid IS NOT NULL AND NOT EXISTS (SELECT 1 FROM task_inputs WHERE set_id = s.id)`,
  forget: 'UPDATE input_sets SET uuid = NULL WHERE id = ?',
  deleteLines: `DELETE FROM input_lines WHERE set_id = @id
    AND number < (SELECT min(number) FROM input_lines WHERE set_id = @id) + @count`,
  deleteSet: 'DELETE FROM input_sets WHERE id = ?',
};

/** Stores the lines of sweeps in parts, and deletes those that no task uses. */
export class InputSets {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  write({ id: uuid, first, lines }: ParsedInputOf<'inputs.write'>, owner: string): void {
    const { store, journal } = this.#services;
    const stored = this.#find(uuid) ?? { id: 0, owner, length: 0, characters: 0 };
    if (stored.owner !== owner) throw new Refusal('conflict', `The id ${uuid} is taken. Choose another.`);
    if (first > stored.length + 1)
      throw new Refusal(
        'conflict',
        `Line ${stored.length + 1} comes next, not line ${first}. Send the lines in order.`,
      );
    const repeated = lines.slice(0, stored.length + 1 - first);
    const known = store.cluster.column<string>(sql.linesFrom).all(stored.id, first, repeated.length);
    if (repeated.some((line, offset) => line !== known[offset]))
      throw new Refusal('conflict', 'Stored lines cannot be changed. Store the new ones under another id.');

    const added = lines.slice(repeated.length);
    const length = stored.length + added.length;
    const characters = added.reduce((sum, line) => sum + line.length, stored.characters);
    if (length > limits.subtasksPerTask || characters > limits.inputBytes) {
      const most = `${counted(limits.subtasksPerTask, 'line')} and ${limits.inputBytes / 2 ** 20} MB`;
      throw new Refusal('invalid', `A task has at most ${most} of input. Split them among several tasks.`);
    }
    const unused = store.cluster.column<number>(sql.unusedCharacters).get(owner) ?? 0;
    if (added.length > 0 && unused + characters - stored.characters > maxUnusedCharacters) {
      const message = `A user can store at most ${maxUnusedCharacters / 2 ** 20} MB of lines that no task uses. They are deleted after about an hour, so try again then.`;
      throw new Refusal('conflict', message);
    }
    journal.noteChange();
    const id = store.cluster.column<number>(sql.save).get({ uuid, owner, length, characters, now: journal.now });
    store.cluster.statement(sql.addLines).run(id, stored.length + 1, JSON.stringify(added));
  }

  read({ id, first }: ParsedInputOf<'inputs.read'>): string[] {
    const lines: string[] = [];
    let characters = 0;
    for (const line of this.#services.store.cluster
      .column<string>(sql.linesFrom)
      .iterate(this.#get(id).id, first, limits.inputLinesPerCall)) {
      if ((characters += line.length) > limits.inputCharactersPerCall) break;
      lines.push(line);
    }
    return lines;
  }

  areUsedBy(jobId: number): boolean {
    return this.#services.store.cluster.column(sql.anyOfJob).get(jobId) !== undefined;
  }

  #find(uuid: string): InputSet | undefined {
    return this.#services.store.cluster.statement<InputSet>(sql.find).get(uuid);
  }

  #get(uuid: string): InputSet {
    const found = this.#find(uuid);
    if (found) return found;
    throw new Refusal('not-found', `No lines of input are stored as ${uuid}. Give the lines again.`, 'sweep');
  }

  #nextUnused(): InputSet | undefined {
    const { store, clock } = this.#services;
    return store.cluster.statement<InputSet>(sql.unused).get(clock.timeAgo(unusedMs));
  }

  /** A set loses its name at once, so that no task gets it in part. Its lines follow bit by bit. */
  cleanUp(): void {
    const { store, journal } = this.#services;
    if (!this.#nextUnused()) return;
    journal.post(() => {
      // A task may have named the set earlier in this transaction.
      journal.writeGathered();
      const unused = this.#nextUnused();
      if (!unused) return;
      const { id, length, characters } = unused;
      const count = Math.min(linesDeletedPerStep, Math.ceil((charactersDeletedPerStep * length) / characters));
      journal.noteChange();
      store.cluster.statement(sql.forget).run(id);
      if (store.cluster.statement(sql.deleteLines).run({ id, count }).changes < count)
        store.cluster.statement(sql.deleteSet).run(id);
      this.cleanUp();
    });
  }
}
