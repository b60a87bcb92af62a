/** The parameters of a CSV address. One that is not known is refused, since ignoring it would give other figures. */
import { z } from 'zod';
import { day } from '../../../contract/api/reports.ts';
import { anyName } from '../../../contract/inputs.ts';
import { localDay } from '../../../formats/moments.ts';
import { tableNames } from '../../../formats/report-tables.ts';
import { maxRangesAgo, rangeBefore, type DayRange } from '../../../model/days.ts';
import { Refusal } from '../../../model/refusal.ts';
import { groupings } from '../../../model/reports.ts';
import { choice } from '../rest/wire.ts';

export const rangeParameters = z.strictObject({
  range: choice(['Day', 'Week', 'Month']).optional(),
  date: day.optional(),
  ago: z.coerce.number().int().min(0).max(maxRangesAgo).optional(),
  from: day.optional(),
  to: day.optional(),
});

export const reportParameters = rangeParameters.extend({
  by: choice(groupings).optional(),
  only: anyName.optional(),
  table: choice(tableNames).default('comparison'),
});

/** Undefined if no parameter names any days. */
export function daysOf({ range, date, ago, from, to }: z.output<typeof rangeParameters>): DayRange | undefined {
  const today = localDay(Date.now());
  if (from === undefined && to === undefined) {
    if ((range ?? date ?? ago) === undefined) return undefined;
    return rangeBefore(range ?? 'Day', date ?? today, ago ?? 0);
  }
  if (from === undefined || (range ?? date ?? ago) !== undefined)
    throw new Refusal('invalid', 'Give "from" with or without "to", or else "range", "date" and "ago".');
  const last = to ?? today;
  if (last < from) throw new Refusal('invalid', `The range ends on ${last}, before it begins on ${from}.`);
  return { from, to: last };
}
