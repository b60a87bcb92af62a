/**
 * Reads the job XML of every version of HPC Pack, and write.ts writes it. The versions' namespaces differ, but each
 * name means the same in all of them.
 */
import type { JobDefinition } from '../../contract/api/jobs.ts';
import { jobProperties, type JobSettings } from '../../model/job-properties.ts';
import { nameKey } from '../../model/node.ts';
import { unitTypes, type UnitType } from '../../model/property.ts';
import type { TaskSettings } from '../../model/task-properties.ts';
import { childrenNamed, faultAt, parseXml, type XmlElement } from '../xml.ts';
import { Attributes } from './attributes.ts';
import { applyGroups, type ReadTask } from './groups.ts';
import { checkSpelling } from './misspellings.ts';
import { jobSubject, taskSubject } from './names.ts';
import { readSettings } from './read-settings.ts';

/** In a job exported by HPC Pack, these are results of that run and not settings. */
const runResults = ['progress', 'progressMessage', 'excludedNodes'] as const;

function rootOf(source: Uint8Array | string, name: 'Job' | 'Task'): XmlElement {
  const root = parseXml(source);
  if (root.name.toLowerCase() === name.toLowerCase()) return root;
  throw faultAt(root, `A ${name.toLowerCase()} file starts with <${name}>, and this one starts with <${root.name}>.`);
}

function unitOf(attributes: Attributes): UnitType | undefined {
  return attributes.value({ type: 'choice', values: unitTypes }, 'UnitType') as UnitType | undefined;
}

function readTask(element: XmlElement, unit: UnitType | undefined): ReadTask {
  const attributes = new Attributes(element);
  const settings: Partial<TaskSettings> = readSettings(taskSubject, attributes, unit ?? unitOf(attributes));
  if (!settings.commandLine?.trim()) throw faultAt(element, 'The task has no CommandLine. Give it one.');
  const failsJob = attributes.flag('FailJobOnFailure');
  if (failsJob) settings.failJobOnFailureCount ||= 1;
  else if (failsJob === false || settings.failJobOnFailureCount === 0) delete settings.failJobOnFailureCount;
  return { settings, attributes };
}

function requestedGroup({ attributes }: ReadTask): string {
  return attributes.read(['RequestedNodeGroup'], (text) => text.trim()) ?? '';
}

/** Node groups belong to the job, so a task can ask only for the one that is the whole job's. */
function checkRequestedGroup(task: ReadTask, jobGroups: string[]): void {
  if (nameKey(requestedGroup(task)) === nameKey(jobGroups.join(','))) return;
  throw faultAt(
    task.attributes.element,
    'RequestedNodeGroup is honoured only where the whole job runs in that one group. Make a job for each group.',
  );
}

/** A filter's file has a State as an export does, but its job is yet to run, so nothing in it is a result. */
export function readJobXml(source: Uint8Array | string, { isFromFilter = false } = {}): JobDefinition {
  const job = rootOf(source, 'Job');
  const attributes = new Attributes(job);
  const unit = unitOf(attributes);
  const settings: Partial<JobSettings> = readSettings(jobSubject, attributes, unit);
  if (unit) settings.size ??= { unit, min: null, max: null };
  // A filter is never shown an ExpandedPriority, so one in its file is its own answer to the job's Priority.
  if (isFromFilter && attributes.has('ExpandedPriority'))
    settings.priority = attributes.value(jobProperties.priority.kind, 'ExpandedPriority') as number;
  if (settings.template === '') delete settings.template;
  if (!isFromFilter && attributes.has('State', 'Status')) for (const name of runResults) delete settings[name];

  const [stray] = childrenNamed(job, 'Task');
  if (stray) throw faultAt(stray, 'This <Task> is outside <Tasks>. Put it inside.');
  const elements = childrenNamed(job, 'Tasks').flatMap((list) => childrenNamed(list, 'Task'));
  checkSpelling(jobSubject, [job]);
  checkSpelling(taskSubject, elements);
  const tasks = elements.map((element) => readTask(element, settings.size?.unit));
  applyGroups(job, tasks);
  const group = tasks.map(requestedGroup).find((name) => name !== '');
  if (group) {
    if (!settings.nodeGroups?.length) settings.nodeGroups = [group];
    for (const task of tasks) checkRequestedGroup(task, settings.nodeGroups);
  }
  return { settings, tasks: tasks.map((task) => task.settings) };
}

/** Reads a task file, for adding to a job with these settings. */
export function readTaskXml(
  source: Uint8Array | string,
  job: Pick<JobSettings, 'size' | 'nodeGroups'>,
): Partial<TaskSettings> {
  const element = rootOf(source, 'Task');
  checkSpelling(taskSubject, [element]);
  const task = readTask(element, job.size.unit);
  if (requestedGroup(task)) checkRequestedGroup(task, job.nodeGroups);
  return task.settings;
}
