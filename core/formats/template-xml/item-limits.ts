import type { TemplateItem } from '../../model/job-template.ts';
import { nameKey } from '../../model/node.ts';
import type { Kind } from '../../model/property.ts';
import { durationInWords, listed } from '../../model/wording.ts';
import { formatValue } from '../values.ts';
import { limitsOf } from './items.ts';

function namesIn(kind: Kind, value: unknown): string[] {
  if (kind.type === 'licenses') return Object.keys(value as object);
  return Array.isArray(value) ? (value as string[]) : [formatValue(kind, value)];
}

function among(names: string[], name: string): boolean {
  return names.some((each) => nameKey(each) === nameKey(name));
}

/** A value for a person to read. A run time is spelled out, since 1:00:00 is a day and looks like an hour. */
export function itemValueText(kind: Kind, value: unknown): string {
  return kind.type === 'duration' && typeof value === 'number' ? durationInWords(value) : formatValue(kind, value);
}

/** Describes the limit that the value violates, as a phrase to follow the item's name. Null if there is none. */
export function limitViolation(
  kind: Kind,
  { min, max, allowed, required }: TemplateItem,
  value: unknown,
): string | null {
  const text = (shown: unknown): string => itemValueText(kind, shown);
  if (limitsOf({ kind }).includes('max')) {
    const number = (value as number | null) ?? Infinity;
    if (min !== undefined && number < min) return `must be at least ${text(min)}, and is ${text(value)}`;
    return max !== undefined && number > max ? `must be at most ${text(max)}, and is ${text(value)}` : null;
  }
  const names = namesIn(kind, value);
  const disallowed = allowed && names.find((name) => !among(allowed, name));
  if (disallowed !== undefined) return `is limited to ${listed(allowed ?? [])}, and is ${disallowed || 'empty'}`;
  const missing = required?.filter((name) => !among(names, name)) ?? [];
  return missing.length > 0 ? `must include ${listed(missing)}` : null;
}
