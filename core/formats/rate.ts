import { Refusal } from '../model/refusal.ts';

/** The price of a core-hour in a node group. Null for none. */
export function readRate(group: string, typed: string): number | null {
  if (typed.trim() === '') return null;
  if (/^\s*\d*\.?\d+\s*$/.test(typed)) return Number(typed);
  throw new Refusal(
    'invalid',
    `"${typed}" is not a rate for ${group}. Write a number such as 0.25, or nothing for no rate.`,
  );
}
