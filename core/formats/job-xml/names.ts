/** Where job XML keeps each property. One that is not named here is an attribute of its own name. */
import { jobProperties, type JobSettings } from '../../model/job-properties.ts';
import { unitTypes, type Kind, type Properties, type UnitType } from '../../model/property.ts';
import { taskProperties, type TaskSettings } from '../../model/task-properties.ts';

export interface Subject {
  properties: Properties;
  /** The name to write, followed by older names that are also read. For bounds, it is the part after Min or Max. */
  names: Record<string, string[]>;
}

export const jobSubject: Subject = {
  properties: jobProperties,
  names: {
    template: ['JobTemplate'],
    priority: ['Priority', 'ExpandedPriority'],
    exclusive: ['IsExclusive'],
    requestedNodes: ['RequestedNodes', 'AskedNodes'],
    memoryPerNode: ['Memory'],
    validExitCodes: ['JobValidExitCodes'],
    taskRetryLimit: ['TaskExecutionFailureRetryLimit'],
    licenses: ['SoftwareLicense'],
    environment: ['EnvironmentVariables'],
    customProperties: ['ExtendedTerms', 'CustomProperties'],
  } satisfies Partial<Record<keyof JobSettings, string[]>>,
};

export const taskSubject: Subject = {
  properties: taskProperties,
  names: {
    exclusive: ['IsExclusive'],
    rerunnable: ['IsRerunnable'],
    dependsOn: ['DependsOn', 'Depend'],
    stdin: ['StdInFilePath', 'Stdin'],
    stdout: ['StdOutFilePath', 'Stdout'],
    stderr: ['StdErrFilePath', 'Stderr'],
    validExitCodes: ['TaskValidExitCodes'],
    environment: ['EnvironmentVariables'],
    customProperties: ['ExtendedTerms', 'CustomProperties'],
  } satisfies Partial<Record<keyof TaskSettings, string[]>>,
};

export function xmlNames({ names }: Subject, property: string): string[] {
  return names[property] ?? [property.charAt(0).toUpperCase() + property.slice(1)];
}

type Listed = { property: string; kind: Kind; names: string[] }[];
const listings = new WeakMap<Subject, Listed>();

/** Worked out once, since a file may have 200,000 tasks. */
export function propertiesOf(subject: Subject): Listed {
  const listed =
    listings.get(subject) ??
    Object.entries(subject.properties).map(([property, { kind }]) => ({
      property,
      kind,
      names: xmlNames(subject, property),
    }));
  listings.set(subject, listed);
  return listed;
}

/** The attributes of one end of a size, as `MinCores`; the 2003 name follows. */
export function sizeNames(end: 'Min' | 'Max', unit: UnitType): string[] {
  const old = end === 'Min' ? 'MinimumNumberOfProcessors' : 'MaximumNumberOfProcessors';
  return unit === 'Core' ? [`${end}Cores`, old] : [`${end}${unit}s`];
}

export const sizeAttributes: string[] = (['Min', 'Max'] as const).flatMap((end) => [
  `AutoCalculate${end}`,
  ...unitTypes.flatMap((unit) => sizeNames(end, unit)),
]);
