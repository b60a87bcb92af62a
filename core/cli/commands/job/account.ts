import type { Context } from '../../context.ts';
import { mistake } from '../../mistakes.ts';
import { text } from '../../options.ts';

export const accountOptions = { user: text('[DOMAIN\\]NAME', 'The account to run as, which must be your own.') };
export const accountRefusals = { password: 'Drover needs no password to run your tasks, so leave it out.' };

function withoutDomain(account: string): string {
  return account.replace(/^.*\\/, '').toLowerCase();
}

export async function checkAccount(user: string | undefined, { api }: Context): Promise<void> {
  if (!user) return;
  const { caller } = await api('cluster.summary', {});
  if (withoutDomain(user) !== withoutDomain(caller.name)) {
    throw mistake(`/user names ${user}, but your jobs run as you, ${caller.name}. Leave it out.`);
  }
}
