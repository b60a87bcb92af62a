import { methods, type Api, type MethodName } from '../../contract/api.ts';
import type { Method } from '../../contract/method.ts';
import { validate } from '../../contract/validate.ts';
import { DiskFull, hasRoom, refillReserve, withReserve } from '../../host/folder/full-disk.ts';
import type { ServiceContext } from '../../host/services/run-service.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Caller } from '../../model/roles.ts';
import { isToken } from '../../model/tokens.ts';
import { checkJobScope, checkRole } from '../access/permissions.ts';
import { Sessions } from '../access/sessions.ts';
import { checkTaskRights } from '../access/task-rights.ts';
import { checkTokenRights } from '../access/token-rights.ts';
import { callContext } from '../kernel/call-context.ts';
import type { Call } from '../kernel/index.ts';
import { Reloading } from '../kernel/journal.ts';
import { longListsIn } from '../kernel/steps.ts';
import { Store } from '../kernel/store/index.ts';
import type { HeadProcess } from './handlers.ts';
import { openCluster, type Cluster } from './index.ts';
import { validateInSteps } from '../kernel/parsing/validate-in-steps.ts';

/** How many times a call is retried after the faults of other work rolled it back. */
const maxRetries = 30;
const diskCheckMs = 1000;

export function methodNamed(name: string): Method {
  if (!Object.hasOwn(methods, name))
    throw new Refusal('not-found', `The head node has no method "${name}". Use the same version of Drover as it does.`);
  return methods[name as MethodName];
}

/** Names the call as the source of a fault. The name is specific, so that a suspension stops no other calls. */
function sourceOf(name: string, input: unknown, caller: Caller): string {
  const jobId = (input as { jobId?: unknown } | null)?.jobId;
  return `The call ${name}${typeof jobId === 'number' ? ` on job ${jobId}` : ''} by ${caller.name || 'a stranger'}`;
}

/**
 * The entry point for every API call. After a failed commit it reloads the cluster from the store. If the disk is full,
 * it reloads the cluster read-only, and again when there is room.
 */
export class Head {
  readonly sessions: Sessions;
  readonly #host: ServiceContext;
  readonly #store: Store;
  readonly #process: HeadProcess;
  #cluster: Cluster;

  constructor(host: ServiceContext, process: Omit<HeadProcess, 'sessions'>) {
    this.#host = host;
    this.#store = withReserve(host.folder, 'head', () => new Store(host));
    this.sessions = new Sessions(this.#store.secrets);
    this.#process = { ...process, sessions: this.sessions };
    this.#cluster = this.#open(false);
  }

  /** Throws between a failed commit and the reload, when memory may show what was never stored. */
  get cluster(): Cluster {
    this.#cluster.services.journal.signal.throwIfAborted();
    return this.#cluster;
  }

  /** Every interface comes through here. A call that was rolled back for a fault of other work is retried. */
  async call(name: string, input: unknown, call: Call): Promise<unknown> {
    const { caller, signal } = call;
    const context = { user: caller.name, signal, source: sourceOf(name, input, caller), hasChanged: false };
    for (let retries = 0; ; retries++) {
      try {
        return await callContext.run(context, () => this.#answer(name, input, call));
      } catch (error) {
        if (error instanceof Reloading && !context.hasChanged && retries < maxRetries) continue;
        throw this.#store.explainDamage(error);
      }
    }
  }

  /** The one place where permission is checked. */
  async #answer(name: string, input: unknown, call: Call): Promise<unknown> {
    const method = methodNamed(name);
    const { caller } = call;
    checkRole(caller, method);
    const parsedInSteps = longListsIn(input).length > 0 ? await validateInSteps(method.input, input) : null;
    const { jobs, users, handlers } = this.cluster;
    // A disabled user has no session, but their tasks may still call, and so may somebody who acts for them.
    if (caller.role !== null) users.checkEnabled(caller.name);
    checkTaskRights(caller, method);
    const parsed = parsedInSteps ?? validate(method.input, input);
    checkTokenRights(caller, name, parsed);
    if (method.jobScope) {
      // The type of `method()` gives every method with a job scope this input.
      const scoped = parsed as { jobId: number };
      const { jobId } = scoped;
      checkJobScope(caller, method, () => jobs.registry.live.get(jobId) ?? jobs.queries.row(jobId), users);
      if (caller.task) await jobs.taskAccess.confine(caller, method, scoped);
    }
    const handler = handlers[name as MethodName] as (input: unknown, call: Call) => unknown;
    if (!method.jobScope) return handler(parsed, call);
    const result = await handler(parsed, call);
    // Stopping or requeuing a large job goes on after its first commit, and the caller's next call may rely on the rest.
    if (callContext.getStore()?.hasChanged) await jobs.taskPasses.done((parsed as { jobId: number }).jobId);
    return result;
  }

  /** Call for each connection that a server accepts, so that commits do not delay the next one. */
  deferCommit(maxMs?: number): void {
    this.#cluster.services.journal.deferCommit(maxMs);
  }

  /** Whose session or named token this is. A named token that is not in force is refused with the reason. */
  callerOf(token: string): Caller | undefined {
    if (isToken(token)) return this.cluster.tokens.verify(token);
    const session = this.sessions.find(token);
    return session && this.cluster.users.find(session.user);
  }

  /** `gone` is aborted when the caller has left. */
  apiFor(caller: Caller, gone: AbortSignal = new AbortController().signal): Api {
    return ((name, input, own) =>
      this.call(name, input, { caller, signal: own ? AbortSignal.any([own, gone]) : gone })) as Api;
  }

  async close(): Promise<void> {
    this.#cluster.services.journal.close(
      new Refusal('unavailable', 'The head node is stopping. Start it with "drover start".'),
    );
    await this.#store.close();
  }

  #open(isDiskFull: boolean): Cluster {
    try {
      const cluster = openCluster(this.#host, this.#store, this.#process, isDiskFull);
      const { journal } = cluster.services;
      journal.signal.addEventListener('abort', () => {
        const reason: unknown = journal.signal.reason;
        if (reason instanceof DiskFull || reason instanceof Reloading)
          queueMicrotask(() => (this.#cluster = this.#open(reason instanceof DiskFull)));
      });
      if (isDiskFull) journal.timers.every(diskCheckMs, () => this.#resumeIfDiskHasRoom());
      return cluster;
    } catch (error) {
      throw this.#store.explainDamage(error);
    }
  }

  #resumeIfDiskHasRoom(): void {
    if (!hasRoom(this.#host.folder)) return;
    refillReserve(this.#host.folder, 'head');
    this.#host.log.write('Warning', 'The disk was full, and no change could be stored. It has room again.');
    this.#cluster.services.journal.close(new Reloading());
  }
}
