import { X509Certificate } from 'node:crypto';
import type { InputOf } from '../../contract/api.ts';
import type { DirectoryStatus } from '../../contract/api/directory.ts';
import { directoryFacts, grantText } from '../../formats/directory-text.ts';
import { fileText } from '../../formats/file-text.ts';
import { directoryProperties } from '../../model/directory-properties.ts';
import { limits } from '../../model/limits.ts';
import { command, type CommandGroup } from '../command.ts';
import type { Context } from '../context.ts';
import { viewLines } from '../output/layout.ts';
import { usageError, withSource } from '../parsing/errors.ts';
import { flag, text, type Given } from '../parsing/options.ts';
import { password, passwordOption } from '../parsing/passwords.ts';
import { optionsOf, settingsFrom } from '../parsing/property-options.ts';

const ownOptions = {
  'ca-file': text('FILE', "The certificates of the site's CA, in PEM or DER."),
  'ask-password': flag('Ask for the bind password.'),
  ...passwordOption,
};
const options = { ...optionsOf(directoryProperties), ...ownOptions };

/** Windows exports a certificate in DER unless it is told otherwise. */
function certificatesIn(bytes: Uint8Array): string {
  const isDer = bytes[0] === 0x30 && bytes[1] === 0x82;
  const pem = isDer ? pemOf(bytes) : fileText(bytes);
  if (!pem.includes('-----BEGIN CERTIFICATE-----')) throw usageError('It has no certificate in PEM or DER.');
  return pem;
}

function pemOf(der: Uint8Array): string {
  try {
    return new X509Certificate(der).toString();
  } catch {
    throw usageError('It is in DER, but is no certificate. Export the certificate alone, without a key or a chain.');
  }
}

async function changeFrom(given: Given<typeof ownOptions>, context: Context): Promise<InputOf<'directory.test'>> {
  const settings = settingsFrom(directoryProperties, given);
  const file = given['ca-file'];
  if (file !== undefined) {
    const bytes = await (await context.files()).read(file, limits.scriptBytes);
    settings.authority = withSource(file, () => certificatesIn(bytes));
  }
  const fromStdin = given['password-stdin'];
  const asks = fromStdin || given['ask-password'] || settings.servers || settings.bindName || settings.authority;
  return { settings, password: asks ? await password(fromStdin, context) : undefined };
}

function statusLines(status: DirectoryStatus): string[] {
  return viewLines(Object.entries(directoryFacts(status)));
}

const set = command({
  summary: 'Set up or change the directory. Nothing is saved unless it works.',
  options,
  examples: ['drover directory set --user-groups "HPC Users" --administrator-groups "HPC Admins"'],
  async run({ options: given, show }, context) {
    const status = await context.api('directory.set', await changeFrom(given, context));
    await show(status, () => statusLines(status));
  },
});

const test = command({
  summary: 'Try the settings, with any changes, and show what a user would get. Nothing is saved.',
  operands: ['[USER]'],
  options,
  examples: ['drover directory test analyst'],
  async run({ operands: [user], options: given, show }, context) {
    const grant = await context.api('directory.test', { ...(await changeFrom(given, context)), user });
    await show(grant, () => [grantText(grant)]);
  },
});

const view = command({
  summary: "Show the directory's settings, and whether it answers.",
  examples: ['drover directory view'],
  async run({ show }, { api }) {
    const status = await api('directory.get', {});
    await show(status, () => statusLines(status));
  },
});

const link = command({
  summary: "Give a user, with their jobs, to the directory's account of that name.",
  operands: ['NAME'],
  examples: ['drover directory link analyst'],
  async run({ operands: [name = ''] }, { api }) {
    await api('directory.link', { name });
  },
});

const remove = command({
  summary: 'Stop using the directory. Its users lose their access, and their jobs are held.',
  examples: ['drover directory remove'],
  async run(_, { api }) {
    await api('directory.remove', {});
  },
});

export const directory: CommandGroup = {
  summary: 'Let people sign in with Active Directory or LDAP.',
  commands: { set, test, view, link, remove },
};
