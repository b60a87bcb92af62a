import DnsOutlined from '@mui/icons-material/DnsOutlined';
import History from '@mui/icons-material/History';
import WorkOutlineOutlined from '@mui/icons-material/WorkOutlineOutlined';
import { operationStates } from '../../../core/model/log-entry.ts';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import type { Feature, TreeEntry } from '../../app/feature.ts';
import { goTo } from '../../app/navigation.ts';
import { deferred } from '../../ui/deferred.tsx';
import { openJob } from '../jobs/open.ts';
import { openNode } from '../nodes/open.ts';
import { nodeSubject, nodesParam } from '../nodes/subject.ts';
import { operationSubject } from './subject.ts';

async function tree(): Promise<TreeEntry[]> {
  const executing = await api('logs.operations', {
    filters: [{ column: 'state', operator: '=', value: 'Executing' }],
    limit: 0,
  });
  const children = operationStates.map((state) => ({
    label: state,
    params: { state },
    ...(state === 'Executing' && { count: executing.total }),
  }));
  return [{ label: 'Operations', params: {}, children }];
}

const permission = 'administer';

export const operations: Feature = {
  views: [
    {
      id: 'operations',
      area: 'Node Management',
      title: 'Operations',
      icon: History,
      permission,
      component: deferred(() => import('./operations-view.tsx')),
      tree,
    },
  ],
  actions: [
    ...actionsOn(nodeSubject, [
      {
        id: 'node.operations',
        label: 'Go to Operations',
        icon: History,
        section: 'pivot',
        permission,
        run: (nodes) => goTo({ view: 'operations', params: nodesParam(nodes) }),
      },
    ]),
    ...actionsOn(operationSubject, [
      {
        id: 'operation.node',
        label: 'View Node',
        icon: DnsOutlined,
        single: true,
        appliesTo: ({ node }) => node !== null,
        run: ([{ node }]) => openNode(node!),
      },
      {
        id: 'operation.job',
        label: 'View Job',
        icon: WorkOutlineOutlined,
        single: true,
        appliesTo: ({ jobId }) => jobId !== null,
        run: ([{ jobId }]) => openJob(jobId!),
      },
    ]),
  ],
};
