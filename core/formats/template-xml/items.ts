/** The items that a job template may have. Most follow from the job properties, under their names in job XML. */
import { jobProperties, type JobSettings } from '../../model/job-properties.ts';
import { limits } from '../../model/limits.ts';
import { unitTypes, type Kind, type Property } from '../../model/property.ts';
import { jobSubject, xmlNames } from '../job-xml/names.ts';

export interface ItemDeclaration {
  kind: Kind;
  label: string;
  /** The job property that it bears on. */
  field?: keyof JobSettings;
  /** Set where the item is one end of the property. */
  end?: 'min' | 'max';
  /** It runs code or hands out cores, so only an administrator may change it. */
  guarded?: boolean;
  /** Jobs cannot choose it, so it has only a default. */
  unlimited?: boolean;
}

type Limit = 'min' | 'max' | 'allowed' | 'required';

export const mostOfNumber = 2 ** 31 - 1;
const ends = [
  ['Min', 'min', 'Minimum'],
  ['Max', 'max', 'Maximum'],
] as const;
const renamed: Partial<Record<keyof JobSettings, string>> = { priority: 'ExpandedPriority', runTime: 'RuntimeSeconds' };
/** These tell of one job, so no default could suit the next. */
const ownToEachJob = new Set(['template', 'progress', 'progressMessage', 'holdUntil', 'parentJobIds']);

function sizeItems(): [string, ItemDeclaration][] {
  const field = 'size';
  const kind = { type: 'integer', min: 1, max: mostOfNumber } as const;
  return [
    ['UnitType', { kind: { type: 'choice', values: unitTypes }, label: 'Unit Type', field }],
    ...ends.flatMap(([prefix, end, word]): [string, ItemDeclaration][] => [
      [`AutoCalculate${prefix}`, { kind: { type: 'flag' }, label: `Auto Calculate ${word}`, field, end }],
      ...unitTypes.map((unit): [string, ItemDeclaration] => [
        `${prefix}${unit}s`,
        { kind, label: `${word} ${unit === 'Gpu' ? 'GPU' : unit}s`, field, end },
      ]),
    ]),
  ];
}

function itemsOf(field: keyof JobSettings, { kind, label }: Property): [string, ItemDeclaration][] {
  const name = renamed[field] ?? xmlNames(jobSubject, field)[0] ?? field;
  if (ownToEachJob.has(field) || kind.type === 'variables') return [];
  if (kind.type === 'size') return sizeItems();
  if (kind.type !== 'bounds') return [[name, { kind, label, field }]];
  return ends.map(([prefix, end, word]) => [
    prefix + name,
    { kind: { type: 'integer', min: 0, max: mostOfNumber }, label: `${word} ${label}`, field, end },
  ]);
}

const commandLine: Kind = { type: 'text', maxLength: limits.commandLineLength };

export const templateItems: Record<string, ItemDeclaration> = {
  ...Object.fromEntries(
    Object.entries(jobProperties).flatMap(([field, property]) => itemsOf(field as keyof JobSettings, property)),
  ),
  Pool: { kind: { type: 'text', maxLength: limits.policyNameLength }, label: 'Pool', guarded: true, unlimited: true },
  NodePrepareTask: { kind: commandLine, label: 'Node Preparation Task', guarded: true },
  NodeReleaseTask: { kind: commandLine, label: 'Node Release Task', guarded: true },
  SubmissionFilters: { kind: { type: 'names' }, label: 'Submission Filters', guarded: true, unlimited: true },
  ActivationFilters: { kind: { type: 'names' }, label: 'Activation Filters', guarded: true, unlimited: true },
};

/** What an item may state beside its default. */
export function limitsOf({ kind: { type }, unlimited }: Pick<ItemDeclaration, 'kind' | 'unlimited'>): Limit[] {
  if (unlimited) return [];
  if (type === 'integer' || type === 'priority' || type === 'duration') return ['min', 'max'];
  if (type === 'names' || type === 'licenses' || type === 'text') return ['allowed', 'required'];
  return type === 'choice' || type === 'flag' ? ['allowed'] : [];
}
