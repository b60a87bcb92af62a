import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import type { Subject } from '../../app/actions.ts';
import type { Params } from '../../app/navigation.ts';

export const nodeSubject: Subject<NodeRow> = { noun: 'node', key: (node) => node.id, title: (node) => node.name };

export function namesOf(nodes: { name: string }[]): string[] {
  return nodes.map((node) => node.name);
}

/** Narrows a view to these nodes. A node's name holds no comma. */
export function nodesParam(nodes: { name: string }[]): Params {
  return { nodes: namesOf(nodes).join(',') };
}

export function nodesIn(params: Params): string[] | undefined {
  return params['nodes']?.split(',');
}
