import type { UserRow } from '../../../core/contract/api/users.ts';
import { choice, secret, text } from '../../../core/model/property.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import { roles } from '../../../core/model/roles.ts';
import { userProperties } from '../../../core/model/user-properties.ts';
import { api } from '../../api/call.ts';
import { forEachRow } from '../../app/attempt.ts';
import { mentionOf } from '../../app/named-subject.ts';
import { showToast } from '../../app/toasts.ts';
import { confirm } from '../../ui/confirm.tsx';
import { askFor } from '../../ui/form/fields-dialog.tsx';
import { userSubject } from './subject.ts';

type Users = [UserRow, ...UserRow[]];

const rights = {
  role: choice(roles, 'User', {
    label: 'Role',
    help: "A JobOperator also stops and requeues others' jobs, and a JobAdministrator changes them. A Reporter only reads.",
  }),
  runAs: text(256, '', {
    label: 'Run as',
    help: 'The account on the nodes that their tasks run as. A Reporter needs none.',
  }),
};

const newPassword = {
  password: secret({ label: 'New password', help: 'At least 8 characters.' }),
  again: secret({ label: 'Repeat password', help: '' }),
};

function confirmed({ password, again }: { password: string; again: string }): string {
  if (password !== again) throw new Refusal('invalid', 'The two passwords differ.', 'again');
  return password;
}

async function warnOfAccount({ name, runAs, privileged }: UserRow): Promise<void> {
  if (privileged)
    showToast({ message: `The tasks of ${name} run as ${runAs}, which has every right over the cluster.` });
  const { problem } = await api('users.checkAccount', { name });
  if (problem) showToast({ message: problem });
}

export function addUser(): void {
  askFor({
    title: 'Add User',
    submitLabel: 'Add',
    declared: { name: text(256, '', { label: 'Name', help: 'What they sign in with.' }), ...rights, ...newPassword },
    required: ['name'],
    run: ({ name, role, runAs, ...typed }) =>
      api('users.add', { name, role, runAs: runAs || undefined, password: confirmed(typed) }).then(warnOfAccount),
  });
}

export function editUser([user]: Users): void {
  askFor({
    title: userSubject.title(user),
    intro: 'Another role signs the user out everywhere.',
    submitLabel: 'Save',
    declared: rights,
    base: { role: user.role, runAs: user.runAs ?? '' },
    required: ['runAs'],
    run: (_, { changes, ifUnchanged }) =>
      api('users.modify', { name: user.name, ...changes, ifUnchanged }).then(warnOfAccount),
  });
}

export function setLimits([user]: Users): void {
  const { name, weight, maxCores, maxJobs, maxOutput } = user;
  askFor({
    title: `Weight and Limits of ${name}`,
    intro: 'An empty limit is the default under Cluster Settings › User Limits.',
    submitLabel: 'Save',
    declared: userProperties,
    base: { weight, maxCores, maxJobs, maxOutput },
    required: ['weight'],
    run: (_, { changes, ifUnchanged }) => api('users.modify', { name, settings: changes, ifUnchanged }),
  });
}

function setDisabled(users: Users, disabled: boolean): Promise<void> {
  return forEachRow(users, ({ name }) => api('users.modify', { name, disabled }));
}

export function disableUsers(users: Users): void {
  confirm({
    title: `Disable ${mentionOf(userSubject, users)}?`,
    consequence:
      'They are signed out and cannot sign in. Their running tasks complete, and no more start until you enable them.',
    confirmLabel: 'Disable',
    run: () => setDisabled(users, true),
  });
}

export function enableUsers(users: Users): Promise<void> {
  return setDisabled(users, false);
}

export function resetPassword([{ name }]: Users): void {
  askFor({
    title: `Reset the Password of ${name}`,
    intro: 'This signs the user out everywhere.',
    submitLabel: 'Reset',
    declared: newPassword,
    run: (typed) => api('users.modify', { name, password: confirmed(typed) }),
  });
}

export function changeOwnPassword(): void {
  askFor({
    title: 'Change Password',
    intro: 'This signs you out everywhere, here too.',
    submitLabel: 'Change',
    declared: { current: secret({ label: 'Current password', help: '' }), ...newPassword },
    run: ({ current, ...typed }) => api('users.changePassword', { current, password: confirmed(typed) }),
  });
}

export function removeUsers(users: Users): void {
  confirm({
    title: `Remove ${mentionOf(userSubject, users)}?`,
    consequence: 'They are signed out, and their queued and running jobs are canceled. Their ended jobs stay.',
    confirmLabel: 'Remove',
    run: () => forEachRow(users, ({ name }) => api('users.remove', { name })),
  });
}
