import type { NodeRow } from '../../../contract/api/nodes.ts';
import { nodeHealths, nodeStates } from '../../../model/node.ts';
import { allRows } from '../../output/lists.ts';
import { fieldsOf, numberedEnum, type Fields, type Identity, type ObjectType, type Session } from '../cmdlet.ts';
import { namesGiven, rowsNamed } from '../names.ts';
import { parameter } from '../parameters.ts';

/** Scripts list the last four among the states that they ask for. No node of Drover's is ever in one. */
export const hpcNodeStates = [...nodeStates, 'Rejected', 'Removing', 'NotDeployed', 'Stopping'];

export const nodeType: ObjectType = {
  name: 'HpcNode',
  table: { NetBiosName: 20, NodeState: 12, NodeHealth: 18, Groups: 0 },
  comparedWith: [
    numberedEnum('Microsoft.ComputeCluster.CCPPSH.NodeHealthState', nodeHealths),
    numberedEnum('Microsoft.ComputeCluster.CCPPSH.ClusterNodeState', hpcNodeStates),
  ],
};

export const whichNodes = {
  Name: parameter('string[]', { position: 0, help: 'Node names, which may hold wildcards.' }),
  Node: parameter('psobject[]', { pipeline: 'value' }),
};

/** For a cmdlet whose -Name is that of something else. */
export const onWhichNodes = { NodeName: parameter('string[]'), Node: whichNodes.Node };

export function allNodes({ api }: Session): Promise<NodeRow[]> {
  return allRows((page) => api('nodes.list', page));
}

/** Undefined if neither parameter was given. */
export async function nodesGiven(
  session: Session,
  names: string[] | undefined,
  objects?: Identity[],
): Promise<NodeRow[] | undefined> {
  const patterns = namesGiven(names, objects);
  return patterns && rowsNamed(session, 'node', await allNodes(session), patterns);
}

/** For a filter on the past, where a deleted node still counts. Reports each name that neither has. */
export async function reportUnknownNodes(
  session: Session,
  patterns: string[] | undefined,
  pastNames: string[],
): Promise<void> {
  if (!patterns) return;
  const past = [...new Set(pastNames)].map((name) => ({ name }));
  await rowsNamed(session, 'node', [...(await allNodes(session)), ...past], patterns);
}

export const healthCauses = ['Unreachable', 'OngoingOperation', 'DiagnosticFailed', 'ProvisioningFailed'] as const;

/** HPC Pack's older measure of health. A fault that it has no word for reads Warning or Error, and never OK. */
export function healthCause({ health, reachable, canRetry, hasAlerts }: NodeRow): string {
  if (health === 'OK') return health;
  if (health === 'Transitional') return 'OngoingOperation';
  if (!reachable) return 'Unreachable';
  if (canRetry) return 'ProvisioningFailed';
  return hasAlerts ? 'DiagnosticFailed' : health;
}

export function locationParts({ location }: NodeRow): string[] {
  return location.split('\\').slice(1);
}

export function nodeObject(node: NodeRow): Fields {
  const [DataCenter = '', Rack = '', Chassis = ''] = locationParts(node);
  const renamed = { state: 'NodeState', health: 'HealthState', cores: 'ProcessorCores', memoryMb: 'Memory' };
  return {
    NetBiosName: node.name,
    ...fieldsOf(node, renamed),
    NodeHealth: healthCause(node),
    IsHeadNode: node.isHead,
    NodeRole: node.isHead ? ['HeadNode', 'ComputeNode'] : ['ComputeNode'],
    CcpVersion: node.version,
    DataCenter,
    Rack,
    Chassis,
  };
}

/** Emits the nodes as they are now. */
export async function emitNodes(session: Session, nodes: NodeRow[]): Promise<void> {
  const ids = new Set(nodes.map(({ id }) => id));
  session.emit(nodeType, (await allNodes(session)).filter(({ id }) => ids.has(id)).map(nodeObject));
}
