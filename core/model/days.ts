/** Arithmetic on days as `2030-12-31` and months as `2030-12`, which belong to no time zone. */

export const rangeKinds = ['Day', 'Week', 'Month', 'Custom'] as const;
export type RangeKind = (typeof rangeKinds)[number];

/** Both ends are included. */
export interface DayRange {
  from: string;
  to: string;
}

export const maxRangesAgo = 500;

export const dayMs = 86_400_000;

export function addDays(day: string, count: number): string {
  return new Date(Date.parse(day) + count * dayMs).toISOString().slice(0, 10);
}

export function monthOf(day: string): string {
  return day.slice(0, 7);
}

export function lengthOf({ from, to }: DayRange): number {
  return (Date.parse(to) - Date.parse(from)) / dayMs + 1;
}

export function daysIn(range: DayRange): string[] {
  return Array.from({ length: lengthOf(range) }, (_, index) => addDays(range.from, index));
}

/** A week begins on Sunday. */
export function rangeAround(kind: Exclude<RangeKind, 'Custom'>, day: string): DayRange {
  if (kind === 'Day') return { from: day, to: day };
  const from = kind === 'Week' ? addDays(day, -new Date(day).getUTCDay()) : `${monthOf(day)}-01`;
  return { from, to: kind === 'Week' ? addDays(from, 6) : addDays(`${monthOf(addDays(from, 31))}-01`, -1) };
}

/** The range that lies `count` such ranges before the one around the day. */
export function rangeBefore(kind: Exclude<RangeKind, 'Custom'>, day: string, count: number): DayRange {
  let days = rangeAround(kind, day);
  for (let left = count; left > 0; left--) days = rangeAround(kind, addDays(days.from, -1));
  return days;
}

/** The part of the range that lies in each of its months. */
export function monthsIn({ from, to }: DayRange): DayRange[] {
  const parts: DayRange[] = [];
  for (let first = from; first <= to;) {
    const last = rangeAround('Month', first).to;
    parts.push({ from: first, to: last < to ? last : to });
    first = addDays(last, 1);
  }
  return parts;
}

/** The fewest days and months that make up the range. */
export function periodsIn(range: DayRange): string[] {
  return monthsIn(range).flatMap((part) =>
    lengthOf(part) === lengthOf(rangeAround('Month', part.from)) ? monthOf(part.from) : daysIn(part),
  );
}

export function rangeText({ from, to }: DayRange): string {
  return from === to ? from : `${from} to ${to}`;
}
