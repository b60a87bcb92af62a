import type { backupMethods } from '../../contract/api/backup.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Operations } from '../logs/operations.ts';
import type { Handlers, Services } from '../services.ts';
import { NightlyBackups } from './nightly.ts';
import { RestoreHold } from './restore-hold.ts';

export interface Backups {
  hold: RestoreHold;
  handlers: Handlers<typeof backupMethods>;
}

export function openBackups(services: Services, jobs: Jobs, operations: Operations): Backups {
  const hold = new RestoreHold(services, jobs, operations);
  new NightlyBackups(services, operations, hold);
  return {
    hold,
    handlers: {
      'backup.review': () => hold.review(),
      'backup.release': (_, { caller }) => services.journal.change(() => hold.release(caller.name)),
    },
  };
}
