import type { Variables } from './property.ts';

/** Later sets override earlier ones, and an empty value unsets its name. */
export function mergeVariables(...sets: (Variables | undefined)[]): Variables {
  const merged = new Map<string, string>();
  for (const [name, value] of sets.flatMap((set) => Object.entries(set ?? {}))) {
    // The order tells a Windows node which of two spellings of a name came last.
    merged.delete(name);
    merged.set(name, value);
  }
  return Object.fromEntries([...merged].filter(([, value]) => value !== ''));
}

/** As Windows merges them: names that differ only in case are one, with the first spelling and the last value. */
export function foldVariables(...sets: Variables[]): Variables {
  const folded = new Map<string, [string, string]>();
  for (const [name, value] of sets.flatMap((set) => Object.entries(set)))
    folded.set(name.toUpperCase(), [folded.get(name.toUpperCase())?.[0] ?? name, value]);
  return Object.fromEntries(folded.values());
}

/** Changes replace what was set on a job or a task, except that variables and custom properties are merged into it. */
export function withChanges<Given extends { environment?: Variables; customProperties?: Variables }>(
  before: Given,
  changes: Given,
): Given {
  const given = { ...before, ...changes };
  for (const name of ['environment', 'customProperties'] as const) {
    if (changes[name]) given[name] = mergeVariables(before[name], changes[name]);
  }
  return given;
}
