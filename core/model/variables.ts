import type { Variables } from './property.ts';

/** Later sets override earlier ones, and an empty value unsets its name. */
export function mergeVariables(...sets: (Variables | undefined)[]): Variables {
  const merged = new Map(sets.flatMap((set) => Object.entries(set ?? {})));
  return Object.fromEntries([...merged].filter(([, value]) => value !== ''));
}
