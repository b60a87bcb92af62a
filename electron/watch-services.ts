import { setTimeout as sleep } from 'node:timers/promises';
import type { DataFolder } from '../core/host/data-folder.ts';
import { readCard } from '../core/host/service-card.ts';
import { servicePid, startServices } from '../core/host/services.ts';

const checkEveryMs = 1000;
const longestPauseMs = 60_000;

/** A clean stop removes a service's card, so a card with no service behind it means a crash. */
export async function hasCrashed(folder: DataFolder): Promise<boolean> {
  const pids = await Promise.all([servicePid(folder, 'head'), servicePid(folder, 'manager')]);
  return pids.includes(null) && readCard(folder, 'head') !== undefined && readCard(folder, 'manager') !== undefined;
}

/** Restarts a service that crashed, for as long as the app runs. Tells of the first failure in a row. */
export async function watchServices(folder: DataFolder, onFailure: (error: unknown) => void): Promise<never> {
  for (let failures = 0; ;) {
    await sleep(Math.min(checkEveryMs * 2 ** failures, longestPauseMs));
    try {
      // The second look lets a service that is stopping remove its card.
      if ((await hasCrashed(folder)) && (await sleep(checkEveryMs, true)) && (await hasCrashed(folder))) {
        await startServices(folder);
      }
      failures = 0;
    } catch (error) {
      if (failures++ === 0) onFailure(error);
    }
  }
}
