import { bootTime, minStepMs, readBootId } from '../../host/clock.ts';
import { Emitter } from './emitter.ts';
import type { Journal } from './journal.ts';
import type { Connection } from './store/connection.ts';

interface Reading {
  /** Null where the system does not name its boots. */
  bootId: string | null;
  bootTime: number;
  /** The sum of all the steps so far. */
  steppedMs: number;
  /** How many times the clock has been set back. */
  era: number;
  /** A recent time on the clock. */
  lastTime: number;
}

const saveTimeEveryMs = 60_000;

function storedReading(database: Connection): Reading {
  return database
    .prepare<[], Reading>(
      'SELECT boot_id AS bootId, boot_time AS bootTime, stepped_ms AS steppedMs, era, last_time AS lastTime FROM clock',
    )
    .get()!;
}

function isOfThisBoot({ bootId }: Reading): boolean {
  return bootId !== null && bootId === readBootId();
}

function stepSince(reading: Reading): number {
  const byMs = bootTime() - reading.bootTime;
  return Math.abs(byMs) < minStepMs ? 0 : byMs;
}

/** The time now on the clock that a database last saw. The head that opens it next records any step made since. */
export function nowBeforeStep(database: Connection): number {
  const stored = storedReading(database);
  return Date.now() - (isOfThisBoot(stored) ? stepSince(stored) : 0);
}

/**
 * Notices when the machine's clock is stepped, also while the head is down, and keeps a steady time that no step
 * moves. Times that are stored to measure a duration are steady. Times that users read are the machine's.
 */
export class Clock {
  /** `from` is what the machine's clock would show now if it had not been stepped. */
  readonly events: Emitter<{ clockStepped: { from: number; to: number } }>;
  readonly #database: Connection;
  readonly #journal: Journal;
  #reading: Reading;

  constructor(database: Connection, journal: Journal) {
    this.#database = database;
    this.#journal = journal;
    this.events = new Emitter(journal);
    const stored = storedReading(database);
    const save = database.prepare<[Reading]>(
      'UPDATE clock SET boot_id = @bootId, boot_time = @bootTime, stepped_ms = @steppedMs, era = @era, last_time = @lastTime',
    );
    const saveStep = database.prepare('INSERT INTO clock_steps (steady_time, by_ms) VALUES (?, ?)');
    const bootId = readBootId();
    // Across a reboot, only the machine's clock can say how much time has passed, but that is never less than none.
    const setBackMs = Math.max(stored.lastTime - Date.now(), 0);
    this.#reading = isOfThisBoot(stored) ? stored : { ...stored, bootId, bootTime: bootTime() + setBackMs };
    let saved = stored;
    let lastNow = 0;

    journal.onBegin(() => {
      const byMs = stepSince(this.#reading);
      if (byMs !== 0) {
        journal.now = Date.now();
        // The size of a step is known only to some milliseconds, and nothing stored may come after it.
        const from = Math.max(journal.now - byMs, lastNow);
        const [steppedMs, era] = [this.recordedStepMs + byMs, this.era + Number(byMs < 0)];
        this.#reading = { bootId, bootTime: bootTime(), steppedMs, era, lastTime: journal.now };
        if (byMs > 0) saveStep.run(Math.round(this.steady), Math.round(byMs));
        this.events.emit('clockStepped', { from, to: journal.now });
      }
      lastNow = journal.now;
      if (lastNow - this.#reading.lastTime >= saveTimeEveryMs) this.#reading = { ...this.#reading, lastTime: lastNow };
      if (saved !== this.#reading) save.run((saved = this.#reading));
    });
    journal.timers.every(1000, () => stepSince(this.#reading) !== 0 && journal.post(() => {}));
  }

  /** Within one era the clock shows no time twice. */
  get era(): number {
    return this.#reading.era;
  }

  /** The sum of the steps for which `clockStepped` has been emitted. */
  get recordedStepMs(): number {
    return this.#reading.steppedMs;
  }

  /** Add this to a steady time to get the machine's time. Like `journal.now`, it stands still in a transaction. */
  get steppedMs(): number {
    return this.recordedStepMs + (this.#journal.inTransaction ? 0 : stepSince(this.#reading));
  }

  get steady(): number {
    return this.#journal.inTransaction ? this.#journal.now - this.recordedStepMs : Date.now() - this.steppedMs;
  }

  /** A cutoff for deleting by age: anything dated before it is at least `ms` old, even if the clock was stepped forward. */
  timeAgo(ms: number): number {
    const then = this.steady - ms;
    return (
      then +
      this.recordedStepMs -
      this.#database.column<number>('SELECT total(by_ms) FROM clock_steps WHERE steady_time > ?').get(then)!
    );
  }
}
