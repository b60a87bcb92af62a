/**
 * Automatic backups, and the review that follows a restore. archiver.ts is the program that writes or restores a backup.
 */
import type { backupMethods } from '../../../contract/api/backup.ts';
import type { Jobs } from '../../jobs/index.ts';
import { Emitter } from '../../kernel/emitter.ts';
import type { Handlers, Services } from '../../kernel/index.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import { RestoreHold } from './restore-hold.ts';
import { RestoredAttempts } from './restored-attempts.ts';
import { scheduleBackups, type BackupEvents } from './schedule.ts';

export interface Backups {
  events: Emitter<BackupEvents>;
  hold: RestoreHold;
  restoredAttempts: RestoredAttempts;
  /** When the latest automatic backup was made, or 0. */
  latestTime: () => number;
  handlers: Handlers<typeof backupMethods>;
}

export function openBackups(services: Services, nodes: Nodes, jobs: Jobs): Backups {
  const hold = new RestoreHold(services, nodes, jobs);
  const events = new Emitter<BackupEvents>(services.journal);
  return {
    events,
    hold,
    latestTime: scheduleBackups(services, hold, events),
    restoredAttempts: new RestoredAttempts(services, jobs),
    handlers: {
      'backup.review': () => hold.review(),
      'backup.release': (_, { caller }) => services.journal.change(() => hold.release(caller.name)),
    },
  };
}
