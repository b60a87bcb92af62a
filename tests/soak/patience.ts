import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '../../core/contract/api.ts';
import { messageOf, Refusal } from '../../core/model/refusal.ts';

/** What has not happened by then is taken never to happen, however busy the machine is. */
const patienceMs = 240_000;

/** `what` completes "Waited in vain until". */
export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = performance.now() + patienceMs; !(await holds()); await sleep(250))
    if (performance.now() > deadline) throw new Error(`Waited in vain until ${what}.`);
}

/** The head is down, is starting or has a full disk. The call may have taken effect. */
export function isOutage(error: unknown): boolean {
  return error instanceof Refusal && (error.code === 'unavailable' || error.code === 'unauthenticated');
}

export function isConflict(error: unknown): error is Refusal {
  return error instanceof Refusal && error.code === 'conflict';
}

/** Asks again for as long as an outage lasts. */
export function patiently(api: Api): Api {
  return async (name, input) => {
    for (const deadline = performance.now() + patienceMs; ; await sleep(100)) {
      try {
        return await api(name, input);
      } catch (error) {
        if (isConflict(error)) throw error;
        if (!isOutage(error) || performance.now() > deadline)
          throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
      }
    }
  };
}
