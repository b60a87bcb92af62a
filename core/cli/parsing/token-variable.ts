import type { Api } from '../../contract/api.ts';
import { addressText, parseAddress } from '../../host/client/address.ts';
import { isToken, tokenPrefix } from '../../model/tokens.ts';
import type { Context } from '../context.ts';
import { usageError } from './errors.ts';

/** The API as DROVER_TOKEN sees it. Like a password, the token is sent only to a certificate that the caller has named. */
export async function apiWithToken(scheduler: string, context: Context): Promise<Api> {
  const { DROVER_TOKEN = '', DROVER_FINGERPRINT } = context.environment;
  const token = DROVER_TOKEN.trim();
  if (!isToken(token)) throw usageError(`DROVER_TOKEN does not hold a whole token. One begins with ${tokenPrefix}.`);
  const remote = await context.remote();
  if (DROVER_FINGERPRINT) {
    // It loads TLS, which is slow and which most commands do without.
    const { fingerprintFrom } = await import('./fingerprint.ts');
    const fingerprint = fingerprintFrom('DROVER_FINGERPRINT', DROVER_FINGERPRINT);
    return remote.connect({ address: addressText(parseAddress(scheduler)), fingerprint, token });
  }
  const [known, ...others] = remote.logins.named(scheduler);
  if (known && others.every(({ fingerprint }) => fingerprint === known.fingerprint))
    return remote.connect({ ...known, token });
  throw usageError(
    `The token was not sent, since the certificate of ${scheduler} is not known. Set DROVER_FINGERPRINT to the one that "drover status" shows on the head node.`,
  );
}
