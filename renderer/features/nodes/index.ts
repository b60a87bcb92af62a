import Add from '@mui/icons-material/Add';
import DnsOutlined from '@mui/icons-material/DnsOutlined';
import OpenInNew from '@mui/icons-material/OpenInNew';
import WorkOutlineOutlined from '@mui/icons-material/WorkOutlineOutlined';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature, SearchHit } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';
import { deferred } from '../../ui/deferred.tsx';
import { nodeActions } from './node-actions.ts';
import { nodeTree } from './node-tree.ts';
import { openNode } from './open.ts';
import { nodeSubject, nodesParam } from './subject.ts';

const AddNode = deferred(() => import('./add-node.tsx'));

async function search(text: string): Promise<SearchHit[]> {
  const { rows } = await api('nodes.list', {
    filters: [{ column: 'name', operator: 'contains', value: text }],
    limit: 8,
  });
  return rows.map(({ name, state }) => ({
    label: name,
    note: `Node, ${state}`,
    icon: DnsOutlined,
    open: () => openNode(name),
  }));
}

async function addNode(): Promise<void> {
  const [templates, listening] = await Promise.all([api('nodeTemplates.list', {}), api('network.status', {})]);
  openDialog(AddNode, { templates, listening });
}

export const nodes: Feature = {
  views: [
    {
      id: 'nodes',
      area: 'Node Management',
      title: 'Nodes',
      icon: DnsOutlined,
      component: deferred(() => import('./nodes-view.tsx')),
      tree: nodeTree,
    },
  ],
  search,
  actions: [
    {
      id: 'nodes.add',
      label: 'Add Node…',
      icon: Add,
      menu: 'File',
      views: ['nodes'],
      section: 'nodes',
      permission: 'administer',
      run: addNode,
    },
    ...actionsOn(nodeSubject, [
      {
        id: 'node.view',
        label: 'View Node',
        icon: OpenInNew,
        opens: true,
        single: true,
        run: ([node]) => openNode(node.name),
      },
      ...nodeActions,
      {
        id: 'node.jobs',
        label: 'Go to Jobs',
        icon: WorkOutlineOutlined,
        section: 'pivot',
        run: (rows) => goTo({ view: 'jobs', params: nodesParam(rows) }),
      },
    ]),
  ],
};
