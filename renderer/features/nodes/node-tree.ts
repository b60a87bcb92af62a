import { nodeHealths, nodeStates } from '../../../core/model/node.ts';
import { api } from '../../api/call.ts';
import type { TreeEntry } from '../../app/feature.ts';

export async function nodeTree(): Promise<TreeEntry[]> {
  const [{ nodes }, { byTemplate }, groups] = await Promise.all([
    api('cluster.summary', {}),
    api('nodes.counts', {}),
    api('groups.list', {}),
  ]);
  const ownOrUsed = groups.filter((group) => group.owner === null || group.nodes.length > 0);
  const branches: TreeEntry[] = [
    {
      label: 'By Health',
      children: nodeHealths.map((health) => ({ label: health, params: { health }, count: nodes.byHealth[health] })),
    },
    {
      label: 'By State',
      collapsed: true,
      children: nodeStates.map((state) => ({ label: state, params: { state }, count: nodes.byState[state] })),
    },
    {
      label: 'By Group',
      actions: ['groups.new'],
      children: ownOrUsed.map(({ name, nodes: members }) => ({
        label: name,
        params: { group: name },
        count: members.length,
      })),
    },
    {
      label: 'By Template',
      children: byTemplate.map(({ name, count }) => ({ label: name, params: { template: name }, count })),
    },
  ];
  const children = branches.filter((branch) => branch.children?.length);
  return [{ label: 'Nodes', params: {}, count: nodes.total, actions: ['nodes.add'], children }];
}
