import type { z } from 'zod';
import type { Method, ResultOfMethod } from '../contract/method.ts';
import type { ServiceContext } from '../host/run-service.ts';
import type { Caller } from '../model/roles.ts';
import type { Changes } from './cluster/changes.ts';
import type { ClusterSettings } from './cluster/cluster-settings.ts';
import type { Requests } from './cluster/requests.ts';
import type { Events } from './events.ts';
import type { Clock } from './store/clock.ts';
import type { JournalOf } from './store/journal.ts';
import type { Store } from './store/store.ts';

export type Journal = JournalOf<Events>;

/** What every subject of the head is built on. */
export interface Services {
  host: ServiceContext;
  store: Store;
  journal: Journal;
  clock: Clock;
  changes: Changes;
  requests: Requests;
  settings: ClusterSettings;
}

export interface Call {
  caller: Caller;
  /** Aborted when the caller has gone. */
  signal: AbortSignal;
  /** Where the call came from, and the bearer token that it showed, if any. */
  address?: string;
  token?: string;
}

/** The implementation of some API methods. Input is parsed and permission checked before they are called. */
export type Handlers<Methods extends Record<string, Method>> = {
  [Name in keyof Methods]: (
    input: z.output<Methods[Name]['input']>,
    call: Call,
  ) => ResultOfMethod<Methods[Name]> | Promise<ResultOfMethod<Methods[Name]>>;
};
