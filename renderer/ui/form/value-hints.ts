import type { Bounds, Kind } from '../../../core/model/property.ts';
import { durationInWords } from '../../../core/model/wording.ts';

const placeholders: Partial<Record<Kind['type'], string>> = {
  names: 'Names, with commas between',
  ids: 'IDs, such as 12,13',
  priority: 'Such as Normal, Normal+100 or 2500',
  duration: 'Such as 1:30 or 90s',
  moment: 'Such as 2030-12-31 18:30, or minutes from now',
  bounds: 'Such as 4-8 or 4-*',
  exitCodes: 'Such as 0,3..5',
  licenses: 'Such as solver:2,mesher:1',
  nodeOrder: 'Such as Memory,-Cores',
};

/** What an empty field shows of how its value is written. */
export function placeholderOf(kind: Kind): string | undefined {
  return placeholders[kind.type];
}

function boundsInWords({ min, max }: Bounds): string {
  if (min === null) return max === null ? 'any, or a range such as 4-8' : `at most ${max}`;
  if (max === null) return `at least ${min}`;
  return min === max ? `exactly ${min}` : `${min} to ${max}`;
}

/** Spells out a value that is easily misread: 1:00:00 is a day, not an hour. Empty for the other kinds. */
export function valueInWords(kind: Kind, value: unknown): string {
  if (kind.type === 'duration' && typeof value === 'number') return durationInWords(value);
  return kind.type === 'bounds' && value ? boundsInWords(value as Bounds) : '';
}
