import type { Api } from '../../core/contract/api.ts';
import { apiPath, resultOf, type Reply } from '../../core/contract/transport.ts';
import { Refusal } from '../../core/model/refusal.ts';

const tokenKey = 'drover.token';

async function call(name: string, input: unknown, signal?: AbortSignal): Promise<unknown> {
  const token = sessionStorage.getItem(tokenKey);
  let reply: Reply;
  try {
    const response = await fetch(apiPath + name, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(input),
      signal,
    });
    reply = (await response.json()) as Reply;
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Refusal('unavailable', 'The head node does not answer.');
  }
  return resultOf(reply);
}

export const api = call as Api;

export function codeInAddress(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('code');
}

/** Trades the address's one-use code for this tab's token. A spent code leaves the tab as it was. */
export async function redeemCode(): Promise<void> {
  const code = codeInAddress();
  if (code === null) return;
  history.replaceState(null, '', location.pathname);
  const session = await api('session.redeem', { code }).catch(() => null);
  if (session) sessionStorage.setItem(tokenKey, session.token);
}
