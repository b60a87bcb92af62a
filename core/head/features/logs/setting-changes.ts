import { isDeepStrictEqual } from 'node:util';
import { formatValue } from '../../../formats/values.ts';
import { unitWords, type Properties, type Property, type Size, type Variables } from '../../../model/property.ts';
import { truncated } from '../../../model/wording.ts';

type Settings = Record<string, unknown>;

const maxValueLength = 1000;

function valueText({ kind }: Property, value: unknown): string {
  const text = value === null ? '' : formatValue(kind, value);
  if (text === '') return 'none';
  if (kind.type === 'size') return `${text} ${unitWords[(value as Size).unit]}s`;
  const shown = truncated(text, maxValueLength);
  return kind.type === 'text' ? `"${shown}"` : shown;
}

/** Everybody who sees a job reads its activity log, but not its variables, so these are only counted. */
function variableCounts(before: Variables, after: Variables): string {
  const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  const byChange = Map.groupBy(names, (name) =>
    !Object.hasOwn(before, name) ? 'added' : Object.hasOwn(after, name) ? 'changed' : 'removed',
  );
  return [...byChange].map(([change, { length }]) => `${length} ${change}`).join(', ');
}

/** A line for each declared property that differs: `Priority changed by ann from Normal to Highest`. */
export function settingChanges(declared: Properties, before: Settings, after: Settings, by: string): string[] {
  return Object.entries(declared)
    .filter(([name]) => !isDeepStrictEqual(before[name], after[name]))
    .map(([name, property]) => {
      // Like variables, a script may hold secrets.
      if (name === 'script') return `${property.label} changed by ${by}`;
      const values =
        name === 'environment'
          ? `(${variableCounts(before[name] as Variables, after[name] as Variables)})`
          : `from ${valueText(property, before[name])} to ${valueText(property, after[name])}`;
      return `${property.label} changed by ${by} ${values}`;
    });
}
