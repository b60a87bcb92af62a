import { addressText, parseAddress, withoutUrl } from '../../host/client/address.ts';
import { messageOf } from '../../model/refusal.ts';
import { isToken } from '../../model/tokens.ts';
import { command } from '../command.ts';
import type { Context } from '../context.ts';
import { usageError } from '../parsing/errors.ts';
import { fingerprintFrom } from '../parsing/fingerprint.ts';
import { text } from '../parsing/options.ts';
import { password, passwordOption } from '../parsing/passwords.ts';

function schedulerFrom([typed]: string[], context: Context): string {
  const scheduler = typed ?? context.environment['CCP_SCHEDULER'];
  if (!scheduler) throw usageError('Name the head node, as HOST or HOST:PORT.');
  return withoutUrl(scheduler);
}

async function confirmedFingerprint(address: string, context: Context): Promise<string> {
  const [remote, input] = await Promise.all([context.remote(), context.input()]);
  const shown = await remote.fingerprintAt(address);
  const advice = `${address} shows the certificate ${shown}. Compare it with "drover status" on the head node`;
  if (!input.isTerminal) throw usageError(`${advice}, and give it with --fingerprint.`);
  context.writeError(`${advice}.\n`);
  if (!/^y(es)?$/i.test((await input.ask('Is it the same? [y/N] ')).trim())) throw usageError('Nothing was sent.');
  return shown;
}

export const login = command({
  summary: 'Log in to a head node, for `/scheduler` and CCP_SCHEDULER to reach it.',
  notes: [
    "The first time, you confirm the head node's certificate. No password is ever sent to another.",
    'A token may be given as the password. It says whose it is, and the login lasts as long as it does.',
  ],
  operands: ['[HOST[:PORT]]'],
  options: {
    user: text('NAME', 'Your name in the cluster. Unset, the one you last used there, or that of your account.'),
    fingerprint: text('SHA256', 'The certificate to expect, as `drover status` shows it on the head node.'),
    ...passwordOption,
  },
  examples: ['drover login head.example.org:9443 --user analyst'],
  async run({ operands, options, show }, context) {
    const remote = await context.remote();
    const scheduler = schedulerFrom(operands, context);
    const [known, another] = remote.logins.named(scheduler);
    const former = another ? undefined : known;
    const address = former?.address ?? addressText(parseAddress(scheduler));
    const name = options.user ?? former?.user ?? context.environment['USER'] ?? context.environment['USERNAME'] ?? '';
    const [pinned] = remote.logins.named(address);
    const fingerprint = fingerprintFrom(
      '--fingerprint',
      options.fingerprint ?? pinned?.fingerprint ?? (await confirmedFingerprint(address, context)),
    );

    const head = await remote.connect({ address, headAddresses: pinned?.headAddresses, fingerprint, token: null });
    const secret = await password(options['password-stdin'], context);
    if (!name && !isToken(secret)) throw usageError('Give your name in the cluster with --user.');
    const { token, caller, names, headAddresses } = await head('session.login', { name, password: secret });
    remote.logins.save({ address, fingerprint, names, headAddresses, user: caller.name, token });
    await show({ address, fingerprint, ...caller }, () => [
      `Logged in to ${names[0]} as ${caller.name} (${caller.role}). Use /scheduler:${address}, or set CCP_SCHEDULER.`,
    ]);
  },
});

export const logout = command({
  summary: 'End your session with a head node.',
  operands: ['[HOST[:PORT]]'],
  examples: ['drover logout head.example.org'],
  async run({ operands }, context) {
    const remote = await context.remote();
    const scheduler = schedulerFrom(operands, context);
    const open = remote.logins.named(scheduler).filter(({ token }) => token !== null);
    if (open.length === 0) throw usageError(`You are not logged in to ${scheduler}.`);
    for (const saved of open) {
      remote.logins.save({ ...saved, token: null });
      if (isToken(saved.token ?? '')) {
        context.writeError('The token is removed here. It works elsewhere until "drover token revoke" ends it.\n');
        continue;
      }
      const head = await remote.connect(saved);
      await head('session.logout', {}).catch((error: unknown) =>
        context.writeError(`The token is removed here, but ${saved.address} did not end it. ${messageOf(error)}\n`),
      );
    }
  },
});
