import { applyAccountOptions } from '../../parsing/account-options.ts';
import { cmdlet, fieldsOf, type Cmdlet, type ObjectType } from '../cmdlet.ts';
import { parameter } from '../parameters.ts';

export const credentialType: ObjectType = { name: 'HpcJobCredential', table: { UserName: 32, Rejection: 0 } };

const passwordsOnly = 'Drover logs accounts on with a password. Give -Credential.';

export const jobCredentialCmdlets: Record<string, Cmdlet> = {
  'Get-HpcJobCredential': cmdlet({
    summary: 'Gets the account that your stored password is for.',
    parameters: {},
    async run(_given, { api, emit }) {
      const logon = await api('logons.get', {});
      if (logon) emit(credentialType, [fieldsOf(logon, { account: 'UserName' })]);
    },
  }),
  'Set-HpcJobCredential': cmdlet({
    summary: 'Stores the password with which Windows nodes log your account on.',
    parameters: {
      Credential: parameter('pscredential', { position: 0, mandatory: true, sets: ['password'] }),
      // In a set of their own, these are refused without a prompt for the password.
      SoftCard: parameter('switch', { sets: ['other'] }),
      AadUser: parameter('switch', { sets: ['other'] }),
    },
    refuses: {
      SoftCard: passwordsOnly,
      Thumbprint: passwordsOnly,
      AadUser: passwordsOnly,
      ExtendedData: 'Drover stores no SSH keys with a password. Leave it out.',
    },
    async run({ Credential }, { api }) {
      const { userName: account, password } = Credential!;
      await api('logons.set', { account, password, retry: true });
    },
  }),
  'Remove-HpcJobCredential': cmdlet({
    summary: 'Deletes your stored password.',
    parameters: { UserName: parameter('string[]', { position: 0 }) },
    confirm: 'Medium',
    async run({ UserName = [] }, session) {
      for (const user of UserName) await applyAccountOptions({ user }, session);
      if (await session.shouldProcess('your stored password', 'delete')) await session.api('logons.remove', {});
    },
  }),
};
