import { existsSync, readFileSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { bootTime, leastStepMs } from '../../host/clock.ts';
import type { Journal } from '../services.ts';

interface Reading {
  /** Null where the system does not name its boots. */
  bootId: string | null;
  bootTime: number;
  /** The sum of all the steps so far. */
  steppedMs: number;
  /** The latest time from which the clock was set back. */
  setBackFrom: number;
}

const bootIdFile = '/proc/sys/kernel/random/boot_id';

/**
 * Notices when the machine's clock is stepped, also while the head is down, and keeps a steady time that no step
 * moves. Whatever is stored to measure a length of time is steady; what users read is the machine's.
 */
export class Clock {
  readonly #database: Database;
  readonly #journal: Journal;
  #reading: Reading;

  constructor(database: Database, journal: Journal) {
    this.#database = database;
    this.#journal = journal;
    const stored = database
      .prepare<[], Reading>(
        'SELECT boot_id AS bootId, boot_time AS bootTime, stepped_ms AS steppedMs, set_back_from AS setBackFrom FROM clock',
      )
      .get()!;
    const save = database.prepare<[Reading]>(
      'UPDATE clock SET boot_id = @bootId, boot_time = @bootTime, stepped_ms = @steppedMs, set_back_from = @setBackFrom',
    );
    const bootId = existsSync(bootIdFile) ? readFileSync(bootIdFile, 'utf8').trim() : null;
    // Across a reboot, only the machine's clock can say how much time has passed.
    this.#reading = bootId !== null && bootId === stored.bootId ? stored : { ...stored, bootId, bootTime: bootTime() };
    let saved = stored;
    let lastNow = 0;

    journal.onBegin(() => {
      const byMs = this.#unnoticedMs();
      if (byMs !== 0) {
        journal.now = Date.now();
        // The size of a step is known only to some milliseconds, and nothing stored may come after it.
        const from = Math.max(journal.now - byMs, lastNow);
        const setBackFrom = byMs < 0 ? Math.max(from, this.setBackFrom) : this.setBackFrom;
        this.#reading = { bootId, bootTime: bootTime(), steppedMs: this.#reading.steppedMs + byMs, setBackFrom };
        journal.emit('clockStepped', { from, to: journal.now });
      }
      lastNow = journal.now;
      if (saved !== this.#reading) save.run((saved = this.#reading));
    });
    journal.every(1000, () => this.#unnoticedMs() !== 0 && journal.post(() => {}));
  }

  get setBackFrom(): number {
    return this.#reading.setBackFrom;
  }

  /** The steps that `clockStepped` has told of. */
  get toldMs(): number {
    return this.#reading.steppedMs;
  }

  /** Add it to a steady time to have the machine's. Like `journal.now`, it stands still in a transaction. */
  get steppedMs(): number {
    return this.toldMs + (this.#database.inTransaction ? 0 : this.#unnoticedMs());
  }

  get steady(): number {
    return (this.#database.inTransaction ? this.#journal.now : Date.now()) - this.steppedMs;
  }

  #unnoticedMs(): number {
    const byMs = bootTime() - this.#reading.bootTime;
    return Math.abs(byMs) < leastStepMs ? 0 : byMs;
  }
}
