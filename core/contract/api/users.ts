import { z } from 'zod';
import { roles, type Caller, type Role } from '../../model/roles.ts';
import { userProperties, type Limits, type UserSettings } from '../../model/user-properties.ts';
import { anyName, nothing } from '../inputs.ts';
import { method } from '../method.ts';
import { ifUnchanged } from '../revision.ts';
import { settingsSchema } from '../settings-schema.ts';

/** What a user has now of each thing that is limited. */
export interface UserUse {
  cores: number;
  /** Those that are Queued or Running. */
  jobs: number;
  outputBytes: number;
}

export interface UserRow extends UserSettings, UserUse {
  name: string;
  role: Role;
  /** The account that their tasks run as. Null for the data folder's owner, whose tasks run as whoever started the node. */
  runAs: string | null;
  /** That account is root or the services' own, so that their tasks can do whatever an administrator can. */
  privileged: boolean;
  disabled: boolean;
  /** They sign in to the directory, which decides their role and account. */
  inDirectory: boolean;
  /** Why the directory gives them no access, which disables them. */
  denial: string | null;
  /** The limits in force: the user's own, or else the cluster's defaults. */
  limits: Limits;
  /** Their weight, as a percentage of all users' weights. */
  share: number;
  /** Their percentage of all users' recent core time, as fair share counts it. */
  recentUse: number;
}

export interface UserDetail extends UserRow {
  /** Core time, in which each moment counts half as much for every half-life that has passed since. */
  recentCoreMs: number;
  /** The few jobs that store the most output, the largest first. */
  largestOutputs: { jobId: number; bytes: number }[];
}

export interface Login {
  token: string;
  caller: Caller;
  /** The names of the cluster and of its head node. Scripts give either as the scheduler. */
  names: string[];
  /** Where a replacement of the head may be found. */
  headAddresses: string[];
}

const name = anyName;
const password = z.string().max(1024);
const user = z.object({ name, role: z.enum(roles), runAs: name, password });
const settings = settingsSchema(userProperties).default({});

export const userMethods = {
  /** The data folder's owner, then the others by name. */
  'users.list': method('administer', nothing).returns<UserRow[]>(),
  /** Unset, the name is the caller's. Only an administrator may give another. */
  'users.get': method('view', z.object({ name: name.optional() })).returns<UserDetail>(),
  /** Only a Reporter may be given no account. */
  'users.add': method('administer', user.partial({ runAs: true }).extend({ settings })).returns<UserRow>(),
  /**
   * Another password or role ends the user's sessions. So does `disabled`, which also holds their jobs. Of the data
   * folder's owner, only `settings` can change.
   */
  'users.modify': method(
    'administer',
    user.partial().extend({ name, disabled: z.boolean().optional(), settings, ifUnchanged }),
  ).returns<UserRow>(),
  /** Starts an empty command as the user's account on one Linux node. `problem` is null unless that is seen to fail. */
  'users.checkAccount': method('administer', z.object({ name })).returns<{ problem: string | null }>(),
  /** Ends the user's sessions, and cancels their queued and running jobs. */
  'users.remove': method('administer', z.object({ name })).returns<{ canceledJobIds: number[] }>(),
  /** Changes the caller's own password, and ends all their sessions. */
  'users.changePassword': method('view', z.object({ current: password, password })).returns(),

  'session.login': method('none', z.object({ name, password })).returns<Login>(),
  'session.logout': method('view', nothing).returns(),
  /** The console's loopback address, ending in `#code=CODE`. */
  'session.consoleAddress': method('view', nothing).returns<string>(),
  /** Works once. The TLS port serves the console too, at `https://HOST:PORT/#code=CODE`. */
  'session.code': method('view', nothing).returns<string>(),
  /** A console's token is `ID.PROOF`, where the proof is the HMAC-SHA-256 of the challenge under the key, in hex. */
  'session.redeem': method('none', z.object({ code: name })).returns<{ token: string }>(),
  /** Null unless the session is a console's. */
  'session.key': method('view', nothing).returns<string | null>(),
  /** New at each start of the head. */
  'session.challenge': method('none', nothing).returns<string>(),
};
