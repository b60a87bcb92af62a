import type { Services } from '../../kernel/index.ts';
import type { Backups } from '../backup/index.ts';
import { repeatAfterMs, type AlertChannels } from './node-alerts.ts';

/** Tells administrators that an automatic backup has failed. One that fails every minute is reported only rarely. */
export function alertAboutBackups({ clock, settings }: Services, backups: Backups, channels: AlertChannels): void {
  let sentTime = -Infinity;
  backups.events.on('backupFailed', ({ message }) => {
    if (!channels.isAnySetUp() || clock.steady < sentTime + repeatAfterMs) return;
    sentTime = clock.steady;
    channels.send({
      subject: `[${settings.clusterName}] The automatic backup failed`,
      body: `${message}\nPut that right, and set BackupFolder again to make a backup at once.\n`,
    });
  });
}
