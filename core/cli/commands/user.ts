import type { UserRow } from '../../contract/api/users.ts';
import {
  coresText,
  outputText,
  queuedJobsText,
  recentUseText,
  shareText,
  signInText,
  userFacts,
} from '../../formats/user-text.ts';
import { roles } from '../../model/roles.ts';
import { userProperties } from '../../model/user-properties.ts';
import { jobsText } from '../../model/wording.ts';
import { command, type Call, type CommandGroup } from '../command.ts';
import type { Context } from '../context.ts';
import { tableLines, viewLines, type Column } from '../output/layout.ts';
import { printable } from '../output/print.ts';
import { usageError } from '../parsing/errors.ts';
import { flag, oneOf, text } from '../parsing/options.ts';
import { newPassword, password, passwordLines, passwordOption } from '../parsing/passwords.ts';
import { optionsOf, settingsFrom } from '../parsing/property-options.ts';

const userOptions = {
  role: oneOf(roles, 'What the user may do.'),
  'run-as': { ...text('ACCOUNT', 'The account, on every node, that their tasks run as.'), field: 'runAs' },
  ...optionsOf(userProperties),
  ...passwordOption,
};

function limitsSentence({ weight, limits }: UserRow): string {
  const limit = (value: number | null, unit: string = ''): string =>
    value === null ? 'none' : value.toLocaleString('en-US') + unit;
  return `Weight: ${weight}. Core limit: ${limit(limits.cores)}. Job limit: ${limit(limits.jobs)}. Stored output limit: ${limit(limits.outputMegabytes, ' MB')}.`;
}

/** `settings` are those that the command gave. If there are any, the values now in force are confirmed. */
function showUser(user: UserRow, settings: object, show: Call['show']): Promise<void> {
  return show(user, () => [
    user.role === 'Reporter'
      ? `${user.name} has the role Reporter, and runs no tasks.`
      : `${user.name} has the role ${user.role}, and their tasks run as ${user.runAs ?? 'whoever started the node'}.`,
    ...(user.privileged && user.runAs !== null
      ? [`A task of ${user.runAs} can do anything to the cluster, whatever its owner's role.`]
      : []),
    ...(Object.keys(settings).length > 0 ? [limitsSentence(user)] : []),
    ...(user.disabled ? ['They are disabled: they cannot log in, and their jobs start no tasks.'] : []),
  ]);
}

/** The change is made already, so a check that is refused, as after a change of one's own role, fails nothing. */
async function warnIfAccountFails(name: string, context: Context): Promise<void> {
  const { problem } = await context.api('users.checkAccount', { name }).catch(() => ({ problem: null }));
  if (problem) context.writeError(`${printable(problem)}\n`);
}

const add = command({
  summary: 'Let somebody log in.',
  notes: [
    '`--run-as` has no default, so no task runs as an account that you did not name. A Reporter needs none. Unset, the role is User.',
  ],
  operands: ['NAME'],
  options: userOptions,
  examples: ['drover user add analyst --role User --run-as analyst'],
  async run({ operands: [name = ''], options, show }, context) {
    const { role = 'User', 'run-as': runAs } = options;
    if (runAs === undefined && role !== 'Reporter')
      throw usageError(`Say which account the tasks of ${name} run as, with --run-as ACCOUNT.`);
    const settings = settingsFrom(userProperties, options);
    const chosen = await newPassword(options['password-stdin'], context);
    await showUser(await context.api('users.add', { name, role, runAs, settings, password: chosen }), settings, show);
    await warnIfAccountFails(name, context);
  },
});

const modify = command({
  summary: "Change a user's role, account, password, weight or limits, or disable them.",
  notes: [
    "Another role or password ends the user's sessions.",
    "An empty limit, as in `--max-cores=`, goes back to the cluster's default.",
  ],
  operands: ['NAME'],
  options: {
    ...userOptions,
    'reset-password': flag('Ask for a new password.'),
    disable: flag('End their sessions, refuse their logins and hold their jobs. Running tasks complete.'),
    enable: flag('Let a disabled user back in. Their jobs go on.'),
  },
  examples: ['drover user modify analyst --role JobOperator', 'drover user modify analyst --weight 2 --max-cores 64'],
  async run({ operands: [name = ''], options, show }, context) {
    if (Object.keys(options).length === 0)
      throw usageError('Give --role, --run-as, --reset-password, --weight, a limit, --disable or --enable.');
    const { role, 'run-as': runAs, 'password-stdin': fromStdin, disable, enable } = options;
    if (disable !== undefined && enable !== undefined) throw usageError('Give --disable or --enable, not both.');
    const disabled = enable === undefined ? disable : !enable;
    const settings = settingsFrom(userProperties, options);
    const chosen = fromStdin || options['reset-password'] ? await newPassword(fromStdin, context) : undefined;
    const changed = await context.api('users.modify', { name, role, runAs, disabled, settings, password: chosen });
    await showUser(changed, settings, show);
    if (runAs !== undefined) await warnIfAccountFails(name, context);
  },
});

const remove = command({
  summary: 'End all access of a user, and cancel their queued and running jobs.',
  operands: ['NAME'],
  examples: ['drover user remove analyst'],
  async run({ operands: [name = ''], show }, { api }) {
    const removed = await api('users.remove', { name });
    const ids = removed.canceledJobIds;
    await show(removed, () => (ids.length > 0 ? [`Canceled ${jobsText(ids)}.`] : []));
  },
});

const columns: Column<UserRow>[] = [
  { title: 'Name', width: 16, grows: true, value: (user) => user.name },
  { title: 'Role', width: 16, value: (user) => user.role },
  { title: 'Runs As', width: 16, grows: true, value: (user) => user.runAs ?? '(whoever started the node)' },
  { title: 'State', width: 8, value: (user) => (user.disabled ? 'Disabled' : 'Enabled') },
  { title: 'Sign-In', width: 9, value: signInText },
  { title: 'Weight', width: 6, value: (user) => user.weight },
  { title: 'Share', width: 6, value: shareText },
  { title: 'Recent Use', width: 10, value: recentUseText },
  { title: 'Cores', width: 5, grows: true, value: coresText },
  { title: 'Jobs', width: 4, grows: true, value: queuedJobsText },
  { title: 'Output', width: 6, grows: true, value: outputText },
];

const list = command({
  summary: 'List the users, with what each uses of their share and limits.',
  examples: ['drover user list'],
  async run({ show }, { api }) {
    const users = await api('users.list', {});
    await show(users, () => tableLines(columns, users));
  },
});

const view = command({
  summary: 'Show your share, use and limits. An administrator may name another user.',
  operands: ['[NAME]'],
  examples: ['drover user view', 'drover user view analyst'],
  async run({ operands: [name], show }, { api }) {
    const detail = await api('users.get', { name });
    await show(detail, () => viewLines(Object.entries(userFacts(detail))));
  },
});

const changePassword = command({
  summary: 'Change your own password. Then log in again.',
  options: { 'password-stdin': flag('Read two lines from standard input: the present password, then the new one.') },
  examples: ['drover user password /scheduler:head.example.org'],
  async run({ options }, context) {
    const [current = '', chosen = ''] = options['password-stdin']
      ? await passwordLines(context)
      : [await password(false, context), await newPassword(false, context)];
    await context.api('users.changePassword', { current, password: chosen });
  },
});

export const user: CommandGroup = {
  summary: 'Say who may use the cluster, and how much of it.',
  commands: { add, list, view, modify, remove, password: changePassword },
  aliases: { delete: 'remove' },
};
