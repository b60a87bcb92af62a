import type { JobState } from '../../model/job-state.ts';
import { nothing } from '../inputs.ts';
import { method } from '../method.ts';

export interface RestoreReview {
  backupTime: number;
  /** Those that are held. */
  jobs: { id: number; owner: string; state: JobState; name: string }[];
}

/** A backup holds every credential, so making and restoring one is for the data folder's owner, and is not in the API. */
export const backupMethods = {
  /** Null unless a restore awaits review. */
  'backup.review': method('administer', nothing).returns<RestoreReview | null>(),
  'backup.release': method('administer', nothing).returns(),
};
