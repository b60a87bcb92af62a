import * as fc from 'fast-check';
import type { JobDefinition } from '../../core/contract/api/jobs.ts';
import { jobProperties } from '../../core/model/job-properties.ts';
import { nodeOrders, unitTypes, type Kind, type Properties, type ValuesOf } from '../../core/model/property.ts';
import { taskProperties } from '../../core/model/task-properties.ts';

const name = fc.stringMatching(/^[a-zé][a-z0-9 _.-]{0,6}[a-z0-9]$/);
const text = fc.string({ unit: fc.constantFrom(...'ab =;,"\'<&>\\\n\té'.split(''), '😀') });
const count = fc.integer({ min: 1, max: 2 ** 31 - 1 });
const bound = fc.option(count, { freq: 3 });
const plainObject = { noNullPrototype: true };

const plainValues: Record<Exclude<Kind['type'], 'text' | 'integer' | 'choice'>, fc.Arbitrary<unknown>> = {
  flag: fc.boolean(),
  names: fc.array(name),
  ids: fc.array(count),
  priority: fc.integer({ min: 0, max: 4000 }),
  duration: fc.oneof(
    count,
    fc.integer({ min: 1, max: 10_000 }).map((minutes) => minutes * 60),
  ),
  moment: fc.integer({ min: 1e12, max: 4e12 }),
  bounds: fc.record({ min: bound, max: bound }, plainObject),
  size: fc.record({ unit: fc.constantFrom(...unitTypes), min: bound, max: bound }, plainObject),
  sweep: fc.record({ start: fc.integer(), end: fc.integer(), step: count }, plainObject),
  variables: fc.dictionary(name, text, plainObject),
  exitCodes: fc.array(
    fc.tuple(fc.integer(), fc.integer()).map((ends) => ends.toSorted((a, b) => a - b)),
    { minLength: 1 },
  ),
  licenses: fc.dictionary(name, fc.oneof(count, fc.constant('*')), plainObject),
  nodeOrder: fc.array(fc.constantFrom(...nodeOrders), { maxLength: 2 }),
};

export const everyKind: Kind[] = [
  { type: 'text', maxLength: 80 },
  { type: 'integer', min: -1, max: 1000 },
  { type: 'choice', values: ['Queued', 'Balanced'] },
  ...Object.keys(plainValues).map((type) => ({ type }) as Kind),
];

export function aValueOf(kind: Kind): fc.Arbitrary<unknown> {
  if (kind.type === 'text') return text;
  if (kind.type === 'integer') return fc.integer({ min: kind.min, max: kind.max });
  return kind.type === 'choice' ? fc.constantFrom(...kind.values) : plainValues[kind.type];
}

/** Leaves out what XML writes as nothing: no variables, and bounds that are open at both ends. */
function someSettings<Declared extends Properties>(declared: Declared) {
  const values = Object.entries(declared).map(([property, { kind }]) => [
    property,
    kind.type === 'moment'
      ? fc.integer({ min: 4e12, max: 5e12 })
      : aValueOf(kind).filter((value) => !['{}', '{"min":null,"max":null}'].includes(JSON.stringify(value))),
  ]);
  const settings = fc.record(Object.fromEntries(values), { requiredKeys: [], ...plainObject });
  return settings as fc.Arbitrary<Partial<ValuesOf<Declared>>>;
}

/** A job that XML holds exactly. */
export const aJobForXml: fc.Arbitrary<JobDefinition> = fc
  .tuple(someSettings(jobProperties), fc.array(someSettings(taskProperties), { maxLength: 3 }))
  .map(([settings, tasks]) => {
    if (settings.template === '') delete settings.template;
    for (const task of tasks) {
      task.commandLine = `run ${task.commandLine}`;
      if (task.sweep) task.type = 'ParametricSweep';
      else if (task.type === 'ParametricSweep') delete task.type;
      if (task.size && settings.size) task.size.unit = settings.size.unit;
    }
    return { settings, tasks };
  });
