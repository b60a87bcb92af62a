import { Refusal } from '../../model/refusal.ts';
import { compareVersions } from '../../model/version.ts';
import { bootRecordOf } from '../boot/locations.ts';
import type { DataFolder } from '../folder/data-folder.ts';
import { version } from '../installation.ts';
import { readPidFile } from './pid-file.ts';
import { serviceState } from './service-state.ts';

/** The only release that did not record its version. */
const firstRelease = '0.1.0';

export interface OtherVersions {
  older: string | undefined;
  newer: string | undefined;
  /** The folder's services start at boot, from a copy of the program. */
  isBootService: boolean;
}

/** Compares this program with the folder's running services, and with what starts them at boot. */
export async function otherVersions(folder: DataFolder): Promise<OtherVersions> {
  // A service of this version is not asked whether it runs, so that the usual start pays nothing for this.
  const running = await Promise.all(
    (['head', 'manager'] as const).map(async (name) => {
      const pidFile = readPidFile(folder, name);
      return pidFile && pidFile.version !== version && (await serviceState(folder, name)) ? pidFile : undefined;
    }),
  );
  const record = bootRecordOf(folder.path);
  const versions = [...running, record].flatMap((each) => (each ? [each.version ?? firstRelease] : []));
  return {
    older: versions.find((other) => compareVersions(other, version) < 0),
    newer: versions.find((other) => compareVersions(other, version) > 0),
    isBootService: record !== undefined,
  };
}

export function refuseIfNewer(folder: DataFolder, { newer }: OtherVersions): void {
  if (!newer) return;
  const message = `The services of ${folder.path} are of Drover ${newer}, and this is the older ${version}. Use the newer program, or go back with "drover restart --downgrade".`;
  throw new Refusal('conflict', message);
}
