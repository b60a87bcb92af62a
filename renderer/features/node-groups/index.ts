import CreateNewFolderOutlined from '@mui/icons-material/CreateNewFolderOutlined';
import FolderOutlined from '@mui/icons-material/FolderOutlined';
import { api } from '../../api/call.ts';
import { actionsOn } from '../../app/actions.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { nodeSubject } from '../nodes/subject.ts';
import { editGroup } from './open.ts';

const Membership = deferred(() => import('./membership.tsx'));

const permission = 'administer';

export const nodeGroups: Feature = {
  actions: [
    {
      id: 'groups.new',
      label: 'New Group…',
      icon: CreateNewFolderOutlined,
      menu: 'File',
      views: ['nodes'],
      section: 'nodes',
      permission,
      run: () => editGroup(),
    },
    ...actionsOn(nodeSubject, [
      {
        id: 'node.groups',
        label: 'Groups…',
        icon: FolderOutlined,
        section: 'provisioning',
        permission,
        run: async (nodes) => openDialog(Membership, { nodes, groups: await api('groups.list', {}) }),
      },
    ]),
  ],
};
