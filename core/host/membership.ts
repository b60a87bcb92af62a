import { Refusal } from '../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';
import { readJsonFile, writeJsonFile } from './json-file.ts';
import type { RemoteHead } from './pinned-tls.ts';

/** What makes a data folder that of a joined node, and not of a head. */
export interface Membership extends RemoteHead {
  cluster: string;
  /** Null once the head has said that the node is deleted. */
  credential: string | null;
}

export function readMembership(folder: DataFolder): Membership | undefined {
  return readJsonFile(folder.file('membership.json'));
}

export function writeMembership(folder: DataFolder, membership: Membership): void {
  writeJsonFile(folder.file('membership.json'), membership);
}

export class Deleted extends Refusal {
  constructor(cluster: string) {
    super(
      'unauthenticated',
      `This node was deleted from the cluster ${cluster}. To add it again, run "drover join" with a new invitation.`,
    );
  }
}
