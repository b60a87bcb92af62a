import type { Services } from '../services.ts';

/** Hands out ids that are never used twice, also after their rows are deleted. */
export function counter({ store, journal }: Services, name: string): () => number {
  const save = store.cluster.prepare('INSERT OR REPLACE INTO counters (name, value) VALUES (?, ?)');
  let saved =
    store.cluster.prepare<[string], number>('SELECT value FROM counters WHERE name = ?').pluck().get(name) ?? 0;
  let last = saved;
  journal.onWrite(() => {
    if (last !== saved) save.run(name, (saved = last));
  });
  return () => ++last;
}
