import { existsSync } from 'node:fs';
import type { Api } from '../contract/api.ts';
import type { Standing } from '../contract/api/joining.ts';
import { protocolVersion } from '../contract/node-protocol.ts';
import { Refusal } from '../model/refusal.ts';
import type { DataFolder } from './data-folder.ts';
import { settingsWith, writeSettings, type FolderSettings } from './folder-settings.ts';
import { version } from './installation.ts';
import { parseInvitation } from './invitation.ts';
import { readMembership, writeMembership } from './membership.ts';
import { remoteApi } from './pinned-tls.ts';
import { startServices, stopServices } from './services.ts';
import { withSetupLog } from './setup-log.ts';

/** The folder's credential, if this head still honours it. */
async function standingCredential(folder: DataFolder, fingerprint: string, head: Api): Promise<string | null> {
  const member = readMembership(folder);
  if (!member?.credential) return null;
  const { credential } = member;
  const isSameHead = member.fingerprint === fingerprint;
  try {
    await (isSameHead ? head : remoteApi(member))('joining.standing', { credential });
    if (isSameHead) return credential;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'unauthenticated') return null;
    if (isSameHead) throw error;
  }
  throw new Refusal(
    'conflict',
    `${folder.path} is already a node of the cluster ${member.cluster}, under another certificate. Delete the node there, or use another DROVER_HOME.`,
  );
}

async function provisioned(head: Api, credential: string): Promise<Standing> {
  for (;;) {
    const standing = await head('joining.standing', { credential, wait: true });
    const { name, state, failure } = standing;
    if (failure !== null) throw new Refusal('conflict', `Node ${name} has joined, but is ${state}. ${failure}`);
    if (state !== 'Unknown' && state !== 'Provisioning') return standing;
  }
}

/** Makes the folder a node of the inviting head, and resolves when it is provisioned. A second time uses up nothing. */
export async function joinCluster(
  folder: DataFolder,
  invitation: string,
  options: Partial<FolderSettings> = {},
): Promise<Standing> {
  if (existsSync(folder.database)) {
    throw new Refusal('conflict', `${folder.path} holds a head node. Set DROVER_HOME to another folder for this node.`);
  }
  return withSetupLog(folder, 'join', async (note) => {
    const { secret, ...remote } = parseInvitation(invitation);
    note(`Looking for the head node at ${remote.addresses.join(', ')}, with the certificate ${remote.fingerprint}.`);
    const head = remoteApi(remote);
    let credential = await standingCredential(folder, remote.fingerprint, head);
    // A node that was deleted has no history left to keep its name for.
    const settings = settingsWith(folder, options, credential === null);
    if (credential === null) await stopServices(folder, true);
    credential ??= await head('joining.join', { secret, name: settings.name, protocol: protocolVersion, version });
    const { cluster } = await head('joining.standing', { credential });
    writeMembership(folder, { ...remote, cluster, credential });
    writeSettings(folder, settings);
    note(`The cluster ${cluster} has accepted the node ${settings.name}.`);
    await startServices(folder);
    note('The node manager is connected.');
    const standing = await provisioned(head, credential);
    note(`The node is provisioned, and ${standing.state}.`);
    return standing;
  });
}
