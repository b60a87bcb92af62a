import Block from '@mui/icons-material/Block';
import DataUsage from '@mui/icons-material/DataUsage';
import EditOutlined from '@mui/icons-material/EditOutlined';
import HowToRegOutlined from '@mui/icons-material/HowToRegOutlined';
import KeyOutlined from '@mui/icons-material/KeyOutlined';
import Link from '@mui/icons-material/Link';
import LinkOff from '@mui/icons-material/LinkOff';
import Logout from '@mui/icons-material/Logout';
import PeopleOutlined from '@mui/icons-material/PeopleOutlined';
import PersonAddOutlined from '@mui/icons-material/PersonAddOutlined';
import PersonRemoveOutlined from '@mui/icons-material/PersonRemoveOutlined';
import PersonSearchOutlined from '@mui/icons-material/PersonSearchOutlined';
import Tune from '@mui/icons-material/Tune';
import type { UserRow } from '../../../core/contract/api/users.ts';
import { signOut } from '../../api/call.ts';
import { actionsOn, type Command } from '../../app/actions.ts';
import { desktop, isRemote } from '../../app/desktop.ts';
import { openDialog } from '../../app/dialogs.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { linkToDirectory, removeDirectory, setUpDirectory, testDirectoryUser } from './directory-forms.ts';
import { userSubject } from './subject.ts';
import {
  addUser,
  changeOwnPassword,
  disableUsers,
  editUser,
  enableUsers,
  removeUsers,
  resetPassword,
  setLimits,
} from './user-forms.ts';

const UsageDialog = deferred(() => import('./usage-dialog.tsx'));

const permission = 'administer';
/** Of the data folder's owner, only the weight and limits can be changed. */
const added = { permission, appliesTo: (user: UserRow) => user.runAs !== null } as const;
/** The directory decides the role, account and password of its users. */
const local = { permission, appliesTo: (user: UserRow) => added.appliesTo(user) && !user.inDirectory } as const;
const ofView: Pick<Command, 'views' | 'permission'> = { views: ['users'], permission };
const ofDirectory: Partial<Command> = { ...ofView, enabled: ({ summary }) => summary.hasDirectory };

const account = { menu: 'File', section: 'account' } as const;
const ownAccount: Command[] = [
  { ...account, id: 'account.password', label: 'Change Password…', icon: KeyOutlined, run: changeOwnPassword },
  // The window signs out in its Connect dialog, which holds the login.
  ...(desktop ? [] : [{ ...account, id: 'account.signOut', label: 'Sign Out', icon: Logout, run: signOut }]),
];

export const users: Feature = {
  views: [
    {
      id: 'users',
      area: 'Configuration',
      title: 'Users',
      icon: PeopleOutlined,
      permission,
      component: deferred(() => import('./users-view.tsx')),
    },
  ],
  actions: [
    { id: 'users.add', label: 'Add User…', icon: PersonAddOutlined, views: ['users'], permission, run: addUser },
    { ...ofView, id: 'users.directory', label: 'Set Up Directory…', icon: PeopleOutlined, run: setUpDirectory },
    {
      ...ofDirectory,
      id: 'users.testDirectory',
      label: 'Test Directory User…',
      icon: PersonSearchOutlined,
      run: testDirectoryUser,
    },
    { ...ofDirectory, id: 'users.removeDirectory', label: 'Remove Directory…', icon: LinkOff, run: removeDirectory },
    { ...account, id: 'account.usage', label: 'My Usage', icon: DataUsage, run: () => openDialog(UsageDialog, {}) },
    ...(isRemote ? ownAccount : []),
    ...actionsOn(userSubject, [
      { ...local, id: 'user.edit', label: 'Edit User…', icon: EditOutlined, opens: true, single: true, run: editUser },
      { permission, id: 'user.limits', label: 'Set Weight and Limits…', icon: Tune, single: true, run: setLimits },
      {
        permission,
        id: 'user.usage',
        label: 'View Usage',
        icon: DataUsage,
        single: true,
        run: ([{ name }]) => openDialog(UsageDialog, { name }),
      },
      { ...local, id: 'user.password', label: 'Reset Password…', icon: KeyOutlined, single: true, run: resetPassword },
      {
        permission,
        id: 'user.disable',
        label: 'Disable User…',
        icon: Block,
        appliesTo: (user) => added.appliesTo(user) && !user.disabled,
        run: disableUsers,
      },
      {
        permission,
        id: 'user.enable',
        label: 'Enable User',
        icon: HowToRegOutlined,
        appliesTo: (user) => user.disabled && user.denial === null,
        run: enableUsers,
      },
      {
        permission,
        id: 'user.link',
        label: 'Link to Directory…',
        icon: Link,
        single: true,
        appliesTo: (user) => local.appliesTo(user) || user.denial !== null,
        run: linkToDirectory,
      },
      { ...added, id: 'user.remove', label: 'Remove User…', icon: PersonRemoveOutlined, run: removeUsers },
    ]),
  ],
};
