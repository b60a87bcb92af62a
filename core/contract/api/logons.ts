import { z } from 'zod';
import { method } from '../method.ts';

/** A user's stored Windows password, without the password. */
export interface LogonRow {
  account: string;
  /** What Windows said when it rejected the password, or null. */
  rejection: string | null;
}

const logon = z.object({
  /** By default the account that the caller's tasks run as. */
  account: z.string().max(256).optional(),
  password: z.string().min(1).max(256),
  /** Has a password that was rejected tried once more, even though it is the same. */
  retry: z.boolean().default(false),
});

/** Each is about the caller's own. */
export const logonMethods = {
  'logons.get': method({ permission: 'view' }, z.object({})).returns<LogonRow | null>(),
  'logons.set': method({ permission: 'submit' }, logon).returns<LogonRow>(),
  'logons.remove': method({ permission: 'view' }, z.object({})).returns(),
};
