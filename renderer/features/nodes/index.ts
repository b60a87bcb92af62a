import DnsOutlined from '@mui/icons-material/DnsOutlined';
import OpenInNew from '@mui/icons-material/OpenInNew';
import PowerOffOutlined from '@mui/icons-material/PowerOffOutlined';
import PowerOutlined from '@mui/icons-material/PowerOutlined';
import WorkOutlineOutlined from '@mui/icons-material/WorkOutlineOutlined';
import { lazy } from 'react';
import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { nodeHealths, nodeStates } from '../../../core/model/node.ts';
import { counted, listed } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import type { Feature, SearchHit, TreeEntry } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';
import { confirm } from '../../ui/confirm.tsx';
import { openNode } from './open.ts';
import { namesOf, nodeSubject, nodesParam } from './subject.ts';

async function tree(): Promise<TreeEntry[]> {
  const [{ nodes }, { byGroup, byTemplate }] = await Promise.all([api('cluster.summary', {}), api('nodes.counts', {})]);
  const branches = [
    {
      label: 'By Health',
      children: nodeHealths.map((health) => ({ label: health, params: { health }, count: nodes.byHealth[health] })),
    },
    {
      label: 'By State',
      children: nodeStates.map((state) => ({ label: state, params: { state }, count: nodes.byState[state] })),
    },
    {
      label: 'By Group',
      collapsed: true,
      children: byGroup.map(({ name, count }) => ({ label: name, params: { group: name }, count })),
    },
    {
      label: 'By Template',
      collapsed: true,
      children: byTemplate.map(({ name, count }) => ({ label: name, params: { template: name }, count })),
    },
  ];
  return [
    {
      label: 'Nodes',
      params: {},
      count: nodes.total,
      children: branches.filter(({ children }) => children.length > 0),
    },
  ];
}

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

function takeOffline(nodes: NodeRow[]): void {
  const names = namesOf(nodes);
  const held = nodes.reduce((sum, node) => sum + node.coresInUse, 0);
  confirm({
    title: `Take ${listed(names, 3)} offline?`,
    consequence: `No new task will start there. Jobs hold ${counted(held, 'core')} there now.`,
    confirmLabel: 'Take Offline',
    ways: {
      drain: 'Let the running tasks complete first.',
      force: 'End them now. Their work so far is lost; rerunnable ones start again.',
    },
    run: ({ way }) => api('nodes.takeOffline', { names, force: way === 'force' }),
  });
}

export const nodes: Feature = {
  views: [
    {
      id: 'nodes',
      area: 'Node Management',
      title: 'Nodes',
      icon: DnsOutlined,
      component: lazy(() => import('./nodes-view.tsx')),
      tree,
    },
  ],
  search,
  actions: actionsOn(nodeSubject, [
    {
      id: 'node.view',
      label: 'View Node',
      icon: OpenInNew,
      opens: true,
      single: true,
      run: ([node]) => openNode(node.name),
    },
    {
      id: 'node.online',
      label: 'Bring Online',
      icon: PowerOutlined,
      section: 'control',
      permission: 'administer',
      appliesTo: ({ state }) => state === 'Offline',
      run: (rows) => api('nodes.bringOnline', { names: namesOf(rows) }),
    },
    {
      id: 'node.offline',
      label: 'Take Offline…',
      icon: PowerOffOutlined,
      section: 'control',
      permission: 'administer',
      appliesTo: ({ state }) => state === 'Online' || state === 'Draining',
      run: takeOffline,
    },
    {
      id: 'node.jobs',
      label: 'Go to Jobs',
      icon: WorkOutlineOutlined,
      section: 'pivot',
      run: (rows) => goTo({ view: 'jobs', params: nodesParam(rows) }),
    },
  ]),
};
