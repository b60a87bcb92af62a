import { Refusal } from '../../core/model/refusal.ts';

export const retryMs = 1000;

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Runs a long poll, but only while the page shows: a browser allows six connections to a host for
 * all its tabs together. A poll that is cut short by hiding the page is made again when it shows.
 */
export async function whileVisible<Result>(
  poll: (signal: AbortSignal) => Promise<Result>,
  unwanted?: AbortSignal,
): Promise<Result> {
  for (;;) {
    unwanted?.throwIfAborted();
    const round = new AbortController();
    const { signal } = round;
    document.addEventListener('visibilitychange', () => round.abort(), { signal });
    unwanted?.addEventListener('abort', () => round.abort(), { signal });
    try {
      if (!document.hidden) return await poll(signal);
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      round.abort();
    }
  }
}

/** As `whileVisible`, and asks again for as long as the head is away. */
export async function patiently<Result>(
  poll: (signal: AbortSignal) => Promise<Result>,
  unwanted: AbortSignal,
): Promise<Result> {
  for (;;) {
    try {
      return await whileVisible(poll, unwanted);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'unavailable')) throw error;
      await pause(retryMs);
    }
  }
}
