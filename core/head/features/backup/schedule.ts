import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { fileStamp } from '../../../formats/moments.ts';
import { archive } from '../../../host/services/archiver.ts';
import { backupOperation } from '../../../model/log-entry.ts';
import { messageOf } from '../../../model/refusal.ts';
import type { Emitter } from '../../kernel/emitter.ts';
import type { Services } from '../../kernel/index.ts';
import type { RestoreHold } from './restore-hold.ts';
import { thinnedOut } from './thinning.ts';

const checkEveryMs = 60_000;
const minuteMs = 60_000;
const stampPattern = /^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d)(\d{3})Z\.tar\.gz$/;

export interface BackupEvents {
  backupFailed: { message: string };
}

type Series = 'nightly' | 'recent';

/** The latest time at which the head's clock showed the start of this hour. */
export function lastDueTime(hour: number, now: number): number {
  const time = new Date(now);
  if (time.getHours() < hour) time.setDate(time.getDate() - 1);
  return time.setHours(hour, 0, 0, 0);
}

/** The backups of one series in a folder, which are named for their times. */
class BackupFiles {
  readonly #folder: string;
  readonly #prefix: string;

  constructor(folder: string, series: Series, headName: string) {
    this.#folder = folder;
    this.#prefix = `${series}-${headName}-`;
  }

  at(time: number): string {
    return path.join(this.#folder, `${this.#prefix}${fileStamp(time)}.tar.gz`);
  }

  /** Oldest first. */
  async times(): Promise<number[]> {
    return (await readdir(this.#folder).catch(() => []))
      .flatMap((name) => (name.startsWith(this.#prefix) ? name.slice(this.#prefix.length) : []))
      .filter((stamp) => stampPattern.test(stamp))
      .map((stamp) => Date.parse(stamp.replace(stampPattern, '$1-$2-$3:$4:$5.$6Z')))
      .filter(Number.isFinite)
      .sort((a, b) => a - b);
  }

  async delete(times: number[]): Promise<void> {
    for (const time of times) await rm(this.at(time));
  }
}

/**
 * Backs the cluster up once a night, or as soon as it runs again if it missed the night, and at each BackupInterval.
 * One backup runs at a time. Returns a function that gives the time of the latest in the folder, or 0.
 */
export function scheduleBackups(
  { host, settings, journal, operations }: Services,
  hold: RestoreHold,
  events: Emitter<BackupEvents>,
): () => number {
  let queue = Promise.resolve();
  let handledDueTime = 0;
  let latestTime = 0;
  let lastOutcome = '';
  /** When the last recent backup ended. The interval counts from there, so that slow ones cannot pile up. */
  let recentEndedAt = -Infinity;

  const filesOf = (series: Series): BackupFiles =>
    new BackupFiles(settings.parameters.BackupFolder || host.folder.file('backups'), series, host.settings.name);

  /** The time is kept in memory, so that whoever asks for it never waits for a folder on a share that hangs. */
  async function findLatest(): Promise<void> {
    latestTime = Math.max(0, ...(await filesOf('nightly').times()), ...(await filesOf('recent').times()));
  }

  /** With a null `dueTime`, a backup is made even if there is a recent one. Returns its file, if it made one. */
  async function backUpNightly(dueTime: number | null): Promise<string | null> {
    const files = filesOf('nightly');
    const { BackupsKept } = settings.parameters;
    const earlier = await files.times();
    if (dueTime !== null) {
      const isNewCluster = (await stat(host.folder.database)).birthtimeMs > dueTime;
      if (isNewCluster || earlier.some((time) => time >= dueTime)) return null;
    }
    const { file } = await archive(host.folder, { action: 'backup', file: files.at(Date.now()) }, journal.signal);
    await files.delete(earlier.toReversed().slice(BackupsKept - 1));
    return file;
  }

  async function backUpRecent(): Promise<string> {
    const [files, now] = [filesOf('recent'), Date.now()];
    const { file } = await archive(host.folder, { action: 'backup', file: files.at(now) }, journal.signal);
    // Files from before the clock was set back would otherwise count as the latest, and push out those that are.
    await files.delete(thinnedOut((await files.times()).filter((time) => time <= now)));
    return file;
  }

  /** Hundreds of recent backups a day would bury the log, so one is recorded only if it differs from the last. */
  function isNews(series: Series, outcome: string): boolean {
    const differs = outcome !== lastOutcome;
    lastOutcome = outcome;
    return differs || series === 'nightly';
  }

  async function run(series: Series, backUp: () => Promise<string | null>): Promise<void> {
    // While a restore is under review an earlier backup may still be needed, so none is rotated out.
    if (settings.parameters.BackupsKept === 0 || hold.isInForce || journal.signal.aborted) return;
    try {
      const file = await backUp();
      if (file !== null && isNews(series, `${series} succeeded`))
        journal.post(() => operations.record({ name: backupOperation }, [`Wrote the backup ${file}.`]));
    } catch (error) {
      if (journal.signal.aborted) return;
      const message = messageOf(error);
      host.log.write('Error', `The automatic backup failed. ${message}`);
      journal.post(() => events.emit('backupFailed', { message }));
      if (!isNews(series, 'failed')) return;
      journal.post(() => {
        const id = operations.begin({ name: backupOperation });
        operations.note(id, `No backup was made. ${message}`, 'Error');
        operations.end(id, 'FailedToExecute');
      });
    }
  }

  function enqueueNightly(dueTime: number | null): void {
    queue = queue.then(() => run('nightly', () => backUpNightly(dueTime))).then(findLatest);
  }

  function enqueueRecentIfDue(): void {
    const intervalMs = settings.parameters.BackupInterval * minuteMs;
    if (intervalMs === 0 || performance.now() - recentEndedAt < intervalMs) return;
    recentEndedAt = Infinity;
    queue = queue.then(async () => {
      await run('recent', backUpRecent);
      recentEndedAt = performance.now();
      await findLatest();
    });
  }

  journal.timers.every(checkEveryMs, () => {
    const dueTime = lastDueTime(settings.parameters.BackupHour, Date.now());
    if (dueTime !== handledDueTime) enqueueNightly(dueTime);
    handledDueTime = dueTime;
  });
  journal.timers.every(1000, enqueueRecentIfDue);
  // A new folder gets a backup at once, which also shows whether it has room for one.
  settings.events.on('parametersChanged', ({ changed }) => changed.BackupFolder && enqueueNightly(null));
  queue = findLatest();
  return () => latestTime;
}
