import EditOutlined from '@mui/icons-material/EditOutlined';
import KeyOutlined from '@mui/icons-material/KeyOutlined';
import Logout from '@mui/icons-material/Logout';
import PeopleOutlined from '@mui/icons-material/PeopleOutlined';
import PersonAddOutlined from '@mui/icons-material/PersonAddOutlined';
import PersonRemoveOutlined from '@mui/icons-material/PersonRemoveOutlined';
import type { UserRow } from '../../../core/contract/api/users.ts';
import { signOut } from '../../api/call.ts';
import { actionsOn, type Command } from '../../app/actions.ts';
import { desktop, isRemote } from '../../app/desktop.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { userSubject } from './subject.ts';
import { addUser, changeOwnPassword, editUser, removeUsers, resetPassword } from './user-forms.ts';

const permission = 'administer';
/** The data folder's owner cannot be changed. */
const added = { permission, appliesTo: (user: UserRow) => user.runAs !== null } as const;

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
    ...(isRemote ? ownAccount : []),
    ...actionsOn(userSubject, [
      { ...added, id: 'user.edit', label: 'Edit User…', icon: EditOutlined, opens: true, single: true, run: editUser },
      { ...added, id: 'user.password', label: 'Reset Password…', icon: KeyOutlined, single: true, run: resetPassword },
      { ...added, id: 'user.remove', label: 'Remove User…', icon: PersonRemoveOutlined, run: removeUsers },
    ]),
  ],
};
