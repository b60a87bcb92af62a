import type { JobDefinition } from '../../contract/api/jobs.ts';
import type { Bounds, Kind, Size, Sweep, Variables } from '../../model/property.ts';
import type { TaskSettings } from '../../model/task-properties.ts';
import { formatValue } from '../values.ts';
import { writeXml, xmlLines, type XmlDraft } from '../xml.ts';
import { jobSubject, propertiesOf, sizeNames, taskSubject, type Subject } from './names.ts';

type Written = Record<string, string | number | boolean | null>;

function sizeAttributes({ unit, min, max }: Size): Written {
  const [[minName = ''], [maxName = '']] = [sizeNames('Min', unit), sizeNames('Max', unit)];
  return {
    UnitType: unit,
    [minName]: min,
    [maxName]: max,
    AutoCalculateMin: min === null || null,
    AutoCalculateMax: max === null || null,
  };
}

export function attributesFor(kind: Kind, name: string, value: unknown): Written {
  if (value === null) return kind.type === 'duration' ? { Runtime: 'Infinite' } : {};
  switch (kind.type) {
    case 'size':
      return sizeAttributes(value as Size);
    case 'bounds':
      return { [`Min${name}`]: (value as Bounds).min, [`Max${name}`]: (value as Bounds).max };
    case 'duration':
      return { RuntimeSeconds: value as number };
    case 'moment':
      return { [name]: new Date(value as number).toISOString() };
    case 'sweep': {
      const { start, end, step, more, inputs } = value as Sweep;
      const [next, ...rest] = more ?? [];
      return {
        Type: 'ParametricSweep',
        StartValue: start,
        EndValue: end,
        IncrementValue: step,
        ...(next && { MoreValues: formatValue(kind, { ...next, more: rest }) }),
        ...(inputs && { InputsId: inputs }),
      };
    }
    default:
      return { [name]: formatValue(kind, value) };
  }
}

/** A reader trims a value and drops an empty one, unless told not to. */
function pairsElement(name: string, pairs: Variables): XmlDraft {
  const content = Object.entries(pairs).map(([key, value]): XmlDraft => ({
    name: name === 'EnvironmentVariables' ? 'Variable' : 'Term',
    content: [
      { name: 'Name', content: key },
      { name: 'Value', content: value, attributes: value && value === value.trim() ? {} : { 'xml:space': 'preserve' } },
    ],
  }));
  return { name, content };
}

function partsOf(
  subject: Subject,
  settings: Record<string, unknown>,
): { attributes: Record<string, string>; content: XmlDraft[] } {
  const attributes: Record<string, string> = {};
  const content: XmlDraft[] = [];
  for (const { property, kind, names } of propertiesOf(subject)) {
    const value = settings[property];
    if (value === undefined) continue;
    const [name = ''] = names;
    const lines = kind.type === 'sweep' && (value as Sweep | null)?.lines;
    if (lines) content.push({ name: 'Inputs', attributes: { 'xml:space': 'preserve' }, content: lines.join('\n') });
    if (kind.type === 'variables') content.push(pairsElement(name, value as Variables));
    else
      for (const [key, written] of Object.entries(attributesFor(kind, name, value))) {
        if (written !== null) attributes[key] = String(written);
      }
  }
  return { attributes, content };
}

function taskElement(task: Partial<TaskSettings>, facts: Record<string, string> = {}): XmlDraft {
  const { attributes, content } = partsOf(taskSubject, task);
  return { name: 'Task', attributes: { ...facts, ...attributes }, content };
}

/** A task file is the element that the task has in a job file. */
export function writeTaskXml(task: Partial<TaskSettings>): string {
  return writeXml(taskElement(task));
}

/** In the form of HPC Pack 2008 R2 and later, with only what was set, and any `facts` as further attributes. A setting overrides a fact of its name. */
export function jobXmlLines(
  { settings, tasks }: JobDefinition,
  facts: Record<string, string> = {},
  taskFacts: (index: number) => Record<string, string> = () => ({}),
): Iterable<string> {
  const { attributes, content } = partsOf(jobSubject, settings);
  function* taskElements(): Generator<XmlDraft> {
    for (const [index, task] of tasks.entries()) yield taskElement(task, taskFacts(index));
  }
  return xmlLines({
    name: 'Job',
    attributes: {
      Version: '3.000',
      ...facts,
      ...attributes,
      xmlns: 'http://schemas.microsoft.com/HPCS2008R2/scheduler/',
    },
    content: [...content, { name: 'Tasks', content: taskElements() }],
  });
}

export function writeJobXml(definition: JobDefinition): string {
  return [...jobXmlLines(definition)].join('');
}
