import ArchiveOutlined from '@mui/icons-material/ArchiveOutlined';
import DescriptionOutlined from '@mui/icons-material/DescriptionOutlined';
import Tune from '@mui/icons-material/Tune';
import { actionsOn } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { nodeChoices } from '../nodes/node-choices.ts';
import { namesOf, nodeSubject } from '../nodes/subject.ts';
import { editLogSettings } from './open.ts';

const CollectLogs = deferred(() => import('./collect-logs.tsx'));

const permission = 'administer';
const entries = [
  { label: 'Service Logs', params: {} },
  { label: 'Setup Logs', params: { log: 'setup' } },
];

export const nodeLogs: Feature = {
  views: [
    {
      id: 'node-logs',
      area: 'Event Viewer',
      title: 'Service Logs',
      icon: DescriptionOutlined,
      permission,
      component: deferred(() => import('./node-logs-view.tsx')),
      tree: () => Promise.resolve(entries),
    },
  ],
  actions: [
    {
      id: 'logs.collect',
      label: 'Collect Logs…',
      icon: ArchiveOutlined,
      menu: 'Help',
      views: ['events', 'node-logs'],
      section: 'collect',
      permission,
      run: async () => openDialog(CollectLogs, { choices: await nodeChoices() }),
    },
    ...actionsOn(nodeSubject, [
      {
        id: 'node.logSettings',
        label: 'Log Settings…',
        icon: Tune,
        section: 'run',
        permission,
        appliesTo: ({ reachable, isHead }) => reachable || isHead,
        run: (nodes) => editLogSettings(namesOf(nodes)),
      },
    ]),
  ],
};
