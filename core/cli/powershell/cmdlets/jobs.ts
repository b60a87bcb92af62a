import type { JobRow } from '../../../contract/api/jobs.ts';
import type { Filter } from '../../../contract/list-query.ts';
import { jobProperties, type JobSettings } from '../../../model/job-properties.ts';
import { hasEnded, jobStates } from '../../../model/job-state.ts';
import { nameKey } from '../../../model/node.ts';
import type { Bounds } from '../../../model/property.ts';
import { Refusal } from '../../../model/refusal.ts';
import { excludedNodes } from '../../commands/job/control.ts';
import { create, overridden, submit } from '../../commands/job/create.ts';
import { jobFilters } from '../../commands/job/filters.ts';
import { refuseUnsubmitted } from '../../commands/job/wait.ts';
import { allRows, namesIn } from '../../output/lists.ts';
import { applyAccountOptions } from '../../parsing/account-options.ts';
import { usageError } from '../../parsing/errors.ts';
import { settingsFrom } from '../../parsing/property-options.ts';
import { callOnce, retryingApi } from '../../retries.ts';
import { cmdlet, type Cmdlet, type Fields, type Identity, type Session } from '../cmdlet.ts';
import { parameter, parametersOf, propertiesGiven } from '../parameters.ts';
import { emitJob, emitJobs, jobIdOf } from './job-objects.ts';

export const jobParameter = parameter('psobject[]', { pipeline: 'value', position: 0, help: 'Jobs, or their ids.' });
export const whichJobs = { Job: jobParameter, Id: parameter('int[]', { aliases: ['JobId'] }) };

export function jobIdsFrom(jobs: Identity[] = [], ids: number[] = []): number[] {
  if (jobs.length + ids.length === 0) throw usageError('No job is named. Pipe one in, or give its id.');
  if (jobs.length > 0 && ids.length > 0) throw usageError('Both a job and an id are given. Keep one.');
  if (jobs.some(({ TaskId }) => TaskId))
    throw usageError('A task is given in place of a job. Pass it through Get-HpcJob.');
  return [...jobs.map(jobIdOf), ...ids];
}

export const stopParameters = {
  State: parameter('string', { values: ['Canceled', 'Finished'] }),
  Message: parameter('string'),
  Force: parameter('switch'),
  PassThru: parameter('switch'),
};

export function stopVerb(state: string | undefined): 'finish' | 'cancel' {
  return state?.toLowerCase() === 'finished' ? 'finish' : 'cancel';
}

const propertyParameters = {
  ...parametersOf(jobProperties, {
    template: ['TemplateName', 'Template'],
    environment: ['JobEnv'],
    licenses: ['License'],
    taskRetryLimit: ['TaskExecutionFailureRetryLimit'],
    notifyOnCompletion: ['NotifyOnCompletion', 'NotifyOnComplete'],
  }),
  MinCoresPerNode: parameter('int'),
  MaxCoresPerNode: parameter('int'),
  MinMemoryPerNode: parameter('int'),
  MaxMemoryPerNode: parameter('int'),
};

/** A bound that is not given stays as it was, and 0 removes one. */
function optionsFrom(given: Fields, before: Partial<JobSettings> = {}): Fields {
  const options = propertiesGiven(propertyParameters, given, 'option');
  const ranges = { CoresPerNode: before.coresPerNode, MemoryPerNode: before.memoryPerNode };
  for (const [name, old] of Object.entries(ranges)) {
    if (!(`Min${name}` in given || `Max${name}` in given)) continue;
    const { min = null, max = null } = (options[name.toLowerCase()] as Bounds | undefined) ?? old ?? {};
    options[name.toLowerCase()] = {
      min: (given[`Min${name}`] ?? min) || null,
      max: (given[`Max${name}`] ?? max) || null,
    };
  }
  return options;
}

function accountOptionsFrom(credential?: { userName: string; password: string }): { user?: string; password?: string } {
  return credential ? { user: credential.userName, password: credential.password } : {};
}

const newJob = cmdlet({
  summary: 'Makes a job, to add tasks to and then submit.',
  parameters: {
    JobFile: parameter('string'),
    Job: parameter('psobject[]', { pipeline: 'value', help: 'A job to copy.' }),
    ...propertyParameters,
  },
  async run(given, session) {
    if (!given.Job) {
      const options = { ...optionsFrom(given), jobfile: given.JobFile };
      return emitJob(session, (await session.command<{ id: number }>(create, { options })).id);
    }
    if (given.JobFile) throw usageError('-Job and -JobFile both give the job to start from. Keep one.');
    return session.each(jobIdsFrom(given.Job), async (jobId) => {
      const original = await session.api('jobs.definition', { jobId });
      const changes = settingsFrom(jobProperties, optionsFrom(given, original.settings));
      const copy = { settings: overridden(original.settings, changes), tasks: original.tasks };
      await emitJob(session, (await callOnce(session, 'jobs.create', copy)).jobId);
    });
  },
});

const setJob = cmdlet({
  summary: 'Changes the properties of jobs.',
  parameters: {
    ...whichJobs,
    ...propertyParameters,
    Credential: parameter('pscredential'),
    AddExcludedNodes: parameter('string[]'),
    RemoveExcludedNodes: parameter('string[]'),
    ClearExcludedNodes: parameter('switch'),
  },
  run: (given, session) =>
    session.each(jobIdsFrom(given.Job, given.Id), async (jobId) => {
      const options = optionsFrom(given, (await session.api('jobs.get', { jobId })).settings);
      const exclusions = {
        ...options,
        addexcludednodes: given.AddExcludedNodes && namesIn(given.AddExcludedNodes),
        removeexcludednodes: given.RemoveExcludedNodes && namesIn(given.RemoveExcludedNodes),
        clearexcludednodes: given.ClearExcludedNodes,
      };
      const excluded = await excludedNodes({ jobIds: [jobId], filters: [] }, exclusions, session);
      const settings = { ...settingsFrom(jobProperties, options), ...(excluded && { excludedNodes: excluded }) };
      await applyAccountOptions(accountOptionsFrom(given.Credential), session);
      await session.api('jobs.modify', { jobId, settings });
      await emitJob(session, jobId);
    }),
});

const submitJob = cmdlet({
  summary: 'Queues jobs. One that failed or was canceled is queued again.',
  parameters: { ...whichJobs, Credential: parameter('pscredential'), HoldUntil: parameter('datetime') },
  run: (given, session) =>
    session.each(jobIdsFrom(given.Job, given.Id), async (jobId) => {
      const { state } = await session.api('jobs.get', { jobId });
      if (state === 'Failed' || state === 'Canceled') {
        // An operator may requeue another's job, but may not edit it.
        await applyAccountOptions(accountOptionsFrom(given.Credential), session);
        if (given.HoldUntil === undefined) await session.api('jobs.requeue', { jobId });
        else
          await callOnce(session, 'jobs.edit', {
            jobId,
            settings: settingsFrom(jobProperties, optionsFrom(given)),
            submit: true,
          });
      } else {
        const options = { id: String(jobId), ...optionsFrom(given), ...accountOptionsFrom(given.Credential) };
        await session.command(submit, { options });
      }
      await emitJob(session, jobId);
    }),
});

function submitTimeFilter(operator: '>=' | '<', value: number | undefined): Filter[] {
  return value === undefined ? [] : [{ column: 'submitTime', operator, value }];
}

/** Otherwise a mistyped node would seem idle. */
async function checkSomeExist(names: string[], { api }: Session): Promise<void> {
  const { rows } = await api('nodes.list', {
    filters: [{ column: 'name', operator: 'in', values: names.map(nameKey) }],
  });
  if (rows.length === 0) throw new Refusal('not-found', `There is no node ${names.join(' or ')}.`);
}

const list = { sets: ['List'] };

const getJob = cmdlet({
  summary: 'Gets jobs by id or by node, or lists them: without -State or -Owner, your own that are queued or running.',
  parameters: {
    Id: parameter('int[]', { ...list, position: 0, aliases: ['JobId'] }),
    InputObject: parameter('psobject[]', { ...list, pipeline: 'value', help: 'Ids, jobs, tasks or history records.' }),
    State: parameter('string[]', { ...list, help: `${jobStates.join(', ')}, or All.` }),
    Owner: parameter('string', list),
    Name: parameter('string', list),
    Project: parameter('string', list),
    TemplateName: parameter('string', { ...list, aliases: ['Template'] }),
    Pool: parameter('string', list),
    BeginSubmitDate: parameter('datetime', list),
    EndSubmitDate: parameter('datetime', list),
    NodeName: parameter('string[]', { sets: ['Node'], mandatory: true }),
  },
  async run(given, session) {
    const Id = given.Id ?? given.InputObject?.map(jobIdOf);
    const { State, Owner, Name, Project, TemplateName, Pool, NodeName } = given;
    const options = {
      all: Boolean(Id ?? NodeName),
      state: State && namesIn(State),
      // With -State, HPC Pack lists everybody's jobs, and scripts that size a cluster rely on that.
      user: Owner || (State && '*'),
      jobname: Name,
      project: Project,
      jobtemplate: TemplateName,
      pool: Pool,
    };
    const filters = [
      ...(await jobFilters(options, options.all ? [] : ['Queued', 'Running'], session)),
      ...submitTimeFilter('>=', given.BeginSubmitDate),
      ...submitTimeFilter('<', given.EndSubmitDate),
    ];
    if (Id)
      return session.each(Id, async (jobId) => {
        if (filters.length === 0) return emitJob(session, jobId);
        const withId: Filter[] = [...filters, { column: 'id', operator: '=', value: jobId }];
        return emitJobs(session, (await session.api('jobs.list', { filters: withId })).rows);
      });
    const nodes = NodeName && namesIn(NodeName);
    if (nodes) await checkSomeExist(nodes, session);
    return emitJobs(session, await allRows<JobRow>((page) => session.api('jobs.list', { ...page, filters, nodes })));
  },
});

const stopJob = cmdlet({
  summary: 'Cancels jobs, or with -State Finished finishes them.',
  parameters: { ...whichJobs, ...stopParameters, Graceful: parameter('switch') },
  confirm: 'Medium',
  async run({ Job, Id, State, Message: message, Force: force, Graceful: graceful, PassThru }, session) {
    if (force && graceful) throw usageError('-Force ends the tasks and -Graceful waits for them. Keep one.');
    const verb = stopVerb(State);
    await session.each(jobIdsFrom(Job, Id), async (jobId) => {
      if (!(await session.shouldProcess(`job ${jobId}`, verb))) return;
      if (verb === 'finish') await session.api('jobs.finish', { jobId, message, graceful });
      else await session.api('jobs.cancel', { jobId, message, force, graceful });
      if (PassThru) await emitJob(session, jobId);
    });
  },
});

const waitJob = cmdlet({
  summary: 'Waits for jobs to end, and emits them in whatever state that is.',
  parameters: whichJobs,
  gathers: 'Job',
  async run({ Job, Id }, session) {
    const api = retryingApi(session);
    await session.each(jobIdsFrom(Job, Id), async (jobId) => {
      await refuseUnsubmitted(jobId, api);
      let job: JobRow;
      do job = await api('jobs.wait', { jobId, timeoutMs: 30_000 });
      while (!hasEnded(job.state));
      await emitJob(session, jobId);
    });
  },
});

export const jobCmdlets: Record<string, Cmdlet> = {
  'New-HpcJob': newJob,
  'Set-HpcJob': setJob,
  'Submit-HpcJob': submitJob,
  'Get-HpcJob': getJob,
  'Stop-HpcJob': stopJob,
  'Wait-HpcJob': waitJob,
};
