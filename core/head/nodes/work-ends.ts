/** Ends a node's work: moves the node to its next state, and closes the work's entry in the operations log. */
import type { EndState, Operations } from '../kernel/operations.ts';
import type { ClusterNode } from './registry/cluster-node.ts';
import type { Nodes } from './registry/index.ts';

interface WorkEndParts {
  nodes: Nodes;
  operations: Operations;
}

export function finishWork(parts: WorkEndParts, node: ClusterNode): void {
  end(parts, node, 'Committed', node.work?.thenOnline ?? false);
}

export function failWork(parts: WorkEndParts, node: ClusterNode, reason: string, thenOnline: boolean = false): void {
  if (node.work) parts.operations.note(node.work.operationId, reason, 'Error');
  end(parts, node, 'FailedToExecute', thenOnline);
}

function end({ nodes, operations }: WorkEndParts, node: ClusterNode, state: EndState, thenOnline: boolean): void {
  const { work } = node;
  if (!work) return;
  nodes.update(node, { work: null });
  if (node.state === 'Provisioning') nodes.move(node, 'provisioned');
  else if (node.state === 'Starting') nodes.move(node, 'restarted');
  if (thenOnline) nodes.move(node, 'online');
  // A node that is still draining gets its next state from whoever called the work off.
  if (work.kind !== 'drain' && node.state !== 'Draining') {
    const complete = work.kind === 'provision' && state === 'Committed';
    const opening = complete ? 'Provisioning is complete, and the' : 'The';
    operations.note(work.operationId, `${opening} node is ${node.state}.`);
  }
  operations.end(work.operationId, state);
}
