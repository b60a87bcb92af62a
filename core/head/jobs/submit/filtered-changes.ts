import { isDeepStrictEqual } from 'node:util';
import type { JobSettings } from '../../../model/job-properties.ts';
import { withChanges } from '../../../model/variables/merge.ts';

type Given = Partial<JobSettings>;

/** Tasks report their progress at any time, so filters are not shown it. */
export function isProgress(name: string): boolean {
  return name === 'progress' || name === 'progressMessage';
}

/** The user's changes to the `given` settings, made to lead to what a filter has left of them. */
export function filteredChanges(given: Given, changes: Given, filtered: Given): Given {
  const shown = withChanges(given, changes);
  const kept = Object.entries(changes).filter(([name]) => name in filtered || isProgress(name));
  const rewritten = Object.entries(filtered).filter(
    ([name, value]) => !isDeepStrictEqual(shown[name as keyof Given], value),
  );
  const result: Given = Object.fromEntries([...kept, ...rewritten]);
  // A change is merged into these sets, so a name that the filter's set lacks has to be unset.
  for (const set of ['environment', 'customProperties'] as const) {
    if (isDeepStrictEqual(shown[set], filtered[set])) continue;
    const unset = Object.keys(given[set] ?? {}).map((name): [string, string] => [name, '']);
    result[set] = { ...Object.fromEntries(unset), ...filtered[set] };
  }
  return result;
}
