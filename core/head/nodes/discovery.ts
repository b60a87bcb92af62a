import type { Hardware } from '../../model/node.ts';
import { counted, listed } from '../../model/wording.ts';
import type { Operations } from '../logs/operations.ts';
import type { ClusterNode } from './cluster-node.ts';
import type { Nodes } from './nodes.ts';

const facts: Record<string, (hardware: Hardware) => string | number> = {
  Cores: ({ cores }) => cores,
  Sockets: ({ sockets }) => sockets,
  Memory: ({ memoryMb }) => `${memoryMb} MB`,
  'Code page': ({ codePage }) => codePage ?? 'none',
  GPUs: ({ gpus }) => listed(gpus) || 'none',
  Processor: ({ processor }) => processor,
  System: ({ system }) => system,
};

export function describeHardware({ cores, sockets, memoryMb, gpus, processor, system }: Hardware): string {
  const parts = [
    `${counted(cores, 'core')} in ${counted(sockets, 'socket')} (${processor})`,
    `${memoryMb} MB of memory`,
  ];
  return `Found ${listed(gpus.length > 0 ? [...parts, counted(gpus.length, 'GPU')] : parts)}, running ${system}.`;
}

/**
 * Records what a node says it has. The scheduler hears of it in the same transaction, so the two can never differ.
 * With no `operations`, the log is spared.
 */
export function discover(
  nodes: Nodes,
  operations: Operations | null,
  node: ClusterNode,
  hardware: Hardware,
  now: number,
): void {
  const changes = Object.entries(facts)
    .filter(([, fact]) => fact(node.hardware) !== fact(hardware))
    .map(([label, fact]) => `${label} changed from ${fact(node.hardware)} to ${fact(hardware)}.`);
  operations?.record({ name: `Discovering the configuration of node ${node.name}.`, node: node.name }, [
    describeHardware(hardware),
    ...changes,
  ]);
  node.hardware = hardware;
  node.discoveryTime = now;
  nodes.changed(node);
}
