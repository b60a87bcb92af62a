/**
 * The file that a filter gets. Filters that were written for HPC Pack rely on the attributes that it always writes,
 * so those are filled in where the job leaves them unset.
 */
import { isDeepStrictEqual } from 'node:util';
import type { JobDefinition } from '../../../contract/api/jobs.ts';
import { defaultName } from '../../../model/job-template.ts';
import type { Size, UnitType } from '../../../model/property.ts';
import { settingsFrom } from '../../../model/task-properties.ts';
import { writeDate } from '../../../formats/hpc-dates.ts';
import { statedUnit } from '../../../formats/template-xml/item-defaults.ts';
import { readJobXml } from '../../../formats/job-xml/read.ts';
import { jobXmlLines } from '../../../formats/job-xml/write.ts';
import { readJobFile } from '../../kernel/parsing/job-file.ts';
import { encodeInSteps, forEachInSteps } from '../../kernel/steps.ts';

type Given = JobDefinition['settings'];

export interface FilteredJob {
  id: number;
  owner: string;
  state: string;
  createTime: number;
  submitTime: number | null;
  requeueCount: number;
  pool?: string;
  /** The tasks that are stored, in order. The definition may have new ones after them. */
  tasks: readonly { id: number; state: string }[];
}

/** HPC Pack writes a number even for an end that is calculated. */
function sizeFacts(unit: UnitType, size: Size | null | undefined): Record<string, string> {
  const units = size?.unit ?? unit;
  return { UnitType: units, [`Min${units}s`]: '1', [`Max${units}s`]: String(size?.min ?? 1) };
}

export function writeFilterFile(definition: JobDefinition, job: FilteredJob): Promise<Buffer> {
  const { settings, tasks } = definition;
  const unit = statedUnit(settings, tasks.filter((task) => task.size).map(settingsFrom)) ?? 'Core';
  const facts = {
    Id: String(job.id),
    State: job.state,
    SubmitTime: writeDate(job.submitTime),
    CreateTime: writeDate(job.createTime),
    Owner: job.owner,
    UserName: job.owner,
    ...(job.pool !== undefined && { Pool: job.pool }),
    JobType: 'Batch',
    JobTemplate: defaultName,
    Project: '',
    OrderBy: '',
    ...sizeFacts(unit, settings.size),
    AutoCalculateMin: String(!settings.size),
    AutoCalculateMax: String(!settings.size),
    RequeueCount: String(job.requeueCount),
    AutoRequeueCount: '0',
    ErrorMessage: '',
    ErrorCode: '0',
    ErrorParams: '',
    RequestCancel: 'None',
    FailureReason: 'None',
    PendingReason: 'None',
    Progress: '0',
    ProgressMessage: '',
    NotifyOnStart: 'false',
    NotifyOnCompletion: 'false',
  };
  const lines = jobXmlLines(definition, facts, (index) => ({
    Id: String(job.tasks[index]?.id ?? 0),
    ParentJobId: facts.Id,
    State: (job.state !== 'Validating' && job.tasks[index]?.state) || 'Submitted',
    NiceId: String(index + 1),
    Type: 'Basic',
    ...sizeFacts(unit, tasks[index]?.size),
    StartValue: '0',
    EndValue: '0',
    IncrementValue: '1',
  }));
  return encodeInSteps(lines);
}

/** Takes from `returned` the settings that differ from those that were `shown`, and all others from `given`. */
function withEdits(given: Given, shown: Given, returned: Given): Given {
  const names = Object.keys({ ...given, ...returned }) as (keyof Given)[];
  const entries = names.map((name) => [
    name,
    (isDeepStrictEqual(shown[name], returned[name]) ? given : returned)[name],
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Given;
}

/** The job as a filter left it. What was only filled in stays unset, so that the template still decides it. */
export async function readFilterFile(file: Uint8Array, given: JobDefinition, shownXml: Buffer): Promise<JobDefinition> {
  if (shownXml.equals(file)) return given;
  const { settings, tasks } = await readJobFile(file, { isFromFilter: true });
  // The tasks come last, and there may be too many to read twice.
  const beforeTasks = shownXml.toString('utf8', 0, shownXml.indexOf('<Tasks'));
  const shown = readJobXml(`${beforeTasks}</Job>`, { isFromFilter: true }).settings;
  // If only tasks state the unit, a task that the filter moved must keep its size, even the smallest.
  const isUnitFromTasks = !given.settings.size && given.tasks.some((task) => task.size);
  await forEachInSteps(tasks.entries(), ([index, task]) => {
    const before = given.tasks[index];
    const { unit, min, max } = task.size ?? {};
    if (!isUnitFromTasks && !before?.size && unit === shown.size?.unit && min === 1 && max === 1) delete task.size;
    if (!before?.type && task.type === settingsFrom({ sweep: task.sweep ?? null }).type) delete task.type;
  });
  return { settings: withEdits(given.settings, shown, settings), tasks };
}
