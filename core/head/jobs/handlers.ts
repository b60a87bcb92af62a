import type { ParsedInputOf } from '../../contract/api.ts';
import type { bulkJobMethods } from '../../contract/api/bulk-jobs.ts';
import type { failureMethods } from '../../contract/api/failures.ts';
import type { jobOutputMethods } from '../../contract/api/job-output.ts';
import { outlineFields, type JobDefinition, type jobMethods } from '../../contract/api/jobs.ts';
import { taskOutlineFields, type taskMethods } from '../../contract/api/tasks.ts';
import type { Variables } from '../../model/property.ts';
import type { Caller } from '../../model/roles.ts';
import type { Handlers, Services } from '../kernel/index.ts';
import { revisionInSteps } from '../kernel/revision.ts';
import { amongVisibleJobs, mayInspect, seesAdminJobs, type OwnedJob } from '../access/permissions.ts';
import { bulkJobHandlers, type BulkParts } from './bulk-handlers.ts';
import { readFailures, readGroupOf } from './queries/failures.ts';
import { readJobs } from './queries/job-list.ts';
import { readJobOutput } from './queries/job-output.ts';
import type { Allocator } from './dispatch/allocator.ts';
import type { TaskQueries } from './queries/task-queries.ts';
import type { Deletion, Outputs } from './storage/outputs.ts';
import type { TaskFix } from './submit/requeues.ts';
import type { TaskCommands } from './submit/task-commands.ts';
import { readNodeUse } from './queries/node-history.ts';
import { definitionOf } from './submit/submissions.ts';
import { readTimeline } from './queries/timeline.ts';
import type { nodeMethods } from '../../contract/api/nodes.ts';
import { coreRows } from './queries/cores.ts';
import type { Nodes } from '../nodes/registry/index.ts';
import type { Job } from './state/job.ts';

/** Variables and scripts often hold secrets, so they are shown only to those who may also read the job's output. */
function shownTo<Detail extends { settings: { environment: Variables } }>(
  caller: Caller,
  job: OwnedJob,
  detail: Detail,
): Detail {
  if (mayInspect(caller, job)) return detail;
  const { settings } = detail;
  return { ...detail, settings: { ...settings, environment: {}, ...('script' in settings && { script: '' }) } };
}

interface HandlerParts extends BulkParts {
  nodes: Nodes;
  jobs: BulkParts['jobs'] & {
    outputs: Outputs;
    allocator: Allocator;
    taskCommands: TaskCommands;
    taskQueries: TaskQueries;
  };
  /** The core time that a job has held, which the reports count. */
  coreMsOf: (job: Job) => number;
}

type Methods = typeof jobMethods &
  typeof bulkJobMethods &
  typeof jobOutputMethods &
  typeof taskMethods &
  typeof failureMethods &
  Pick<typeof nodeMethods, 'nodes.cores'>;

/** The API's methods on jobs and tasks. A submit begins at `jobs.create`. */
export function jobHandlers(services: Services, { nodes, users, jobs, coreMsOf }: HandlerParts): Handlers<Methods> {
  const { journal, changes, requests } = services;
  const { registry, commands, submissions, taskCommands, queries, taskQueries, allocator } = jobs;

  async function readDefinition(jobId: number): Promise<JobDefinition> {
    await registry.preload(jobId);
    return definitionOf(registry.get(jobId));
  }

  async function requeueTasks(
    { alike, ...address }: ParsedInputOf<'tasks.requeue'>,
    fix: TaskFix | null,
    caller: Caller,
  ): Promise<void> {
    const withOutput = alike && mayInspect(caller, queries.row(address.jobId));
    const group = alike ? await readGroupOf({ ...services, nodes }, address, withOutput) : null;
    await journal.change(await submissions.requeueTasks({ address, group, by: caller.name }, fix));
  }

  /** Returns how many bytes were freed. Each step is a change of its own, so that other work goes on in between. */
  async function deleteOutput(jobId: number, by: string): Promise<number> {
    const step = (before: Deletion): Deletion => {
      const after = jobs.outputs.deleteMore(before);
      if (before.freedBytes === 0 && after.freedBytes > 0)
        registry.get(jobId).note(`The output of its ended tasks was deleted by ${by}`);
      changes.announce('tasks');
      return after;
    };
    await registry.preload(jobId);
    let deletion = await journal.change(() => step(jobs.outputs.beginDeletion(registry.get(jobId))));
    while (deletion.doneId < deletion.lastId) deletion = await journal.change(step.bind(null, deletion));
    return deletion.freedBytes;
  }

  return {
    ...bulkJobHandlers(services, { users, jobs }),
    'jobs.create': (input, { caller }) =>
      requests.oncePrepared(caller, input, async () => {
        const { settings, tasks, submit } = input;
        const create = await submissions.create(caller, { settings, tasks }, submit);
        return () => ({ jobId: create().id });
      }),
    'jobs.addTasks': (input, { caller }) =>
      submissions.inTurn(input.jobId, () =>
        requests.oncePrepared(caller, input, async () => {
          const add = await submissions.addTasks(input.jobId, input.tasks);
          return () => ({ firstTask: add() });
        }),
      ),
    'jobs.submit': (input, { caller }) =>
      requests.oncePrepared(caller, input, () => submissions.submit(input.jobId, input.settings, caller.name)),
    'jobs.clone': (input, { caller }) =>
      requests.oncePrepared(caller, input, async () => {
        const create = await submissions.create(caller, await readDefinition(input.jobId), false);
        return () => ({ jobId: create().id });
      }),
    'jobs.modify': ({ jobId, settings }, { caller }) =>
      submissions.inTurn(jobId, async () => journal.change(await submissions.modify(jobId, settings, caller.name))),
    'jobs.edit': (input, { caller }) =>
      submissions.inTurn(input.jobId, () =>
        requests.oncePrepared(caller, input, () => submissions.edit(input.jobId, input, caller.name)),
      ),
    'jobs.configure': async ({ jobId }, { caller }) => {
      await registry.preload(jobId);
      await journal.change(() => commands.reconfigure(registry.get(jobId), caller.name));
    },
    'jobs.cancel': ({ jobId, ...how }, { caller }) =>
      journal.changeUrgently(() => commands.cancel(registry.get(jobId), how, caller.name)),
    'jobs.finish': ({ jobId, ...how }, { caller }) =>
      journal.changeUrgently(() => commands.finish(registry.get(jobId), how, caller.name)),
    'jobs.requeue': async ({ jobId, restart }, { caller }) =>
      journal.change(await submissions.requeue(jobId, restart, caller.name)),

    'jobs.get': (input, { caller }) => {
      const detail = queries.detail(input, coreMsOf);
      return shownTo(caller, detail, detail);
    },
    'jobs.definition': async ({ jobId }) => {
      const definition = await readDefinition(jobId);
      return { ...definition, revision: await revisionInSteps(definition) };
    },
    'jobs.timeline': ({ jobId }) => readTimeline(services.store.reader, queries.row(jobId).id),
    'jobs.onNode': (query, { caller }) => readNodeUse(services.store.reader, query, seesAdminJobs(caller)),
    'jobs.counts': (_, { caller }) => queries.counts(seesAdminJobs(caller)),
    'jobs.wait': async ({ jobId, timeoutMs }, { signal }) => {
      await changes.until(() => !registry.live.has(jobId), timeoutMs, signal);
      return queries.row(jobId);
    },
    'jobs.output': (input) => readJobOutput({ store: services.store, nodes, outputs: jobs.outputs }, input),
    'jobs.list': (query, { caller }) => queries.list(amongVisibleJobs(caller, query)),
    'jobs.outlines': (query, { caller }) =>
      readJobs(services.store.reader, amongVisibleJobs(caller, query), outlineFields),
    'nodes.cores': ({ names }) =>
      (names?.map((name) => nodes.get(name)) ?? nodes.all().sort((a, b) => a.name.localeCompare(b.name))).flatMap(
        (node) => coreRows(node, allocator.on(node.name)),
      ),

    'tasks.list': ({ jobId, expand, ...query }) => taskQueries.list(jobId, expand, query),
    'tasks.outlines': ({ jobId, expand, ...query }) => taskQueries.list(jobId, expand, query, taskOutlineFields),
    'tasks.get': (address, { caller }) => shownTo(caller, queries.row(address.jobId), taskQueries.detail(address)),
    'tasks.output': (input, { signal }) => taskQueries.output(input, signal),
    'tasks.outputs': (input) => taskQueries.outputs(input),
    'tasks.deleteOutput': async ({ jobId }, { caller }) => ({ freedBytes: await deleteOutput(jobId, caller.name) }),
    'tasks.modify': ({ settings, ...address }, { caller }) =>
      journal.change(() => taskCommands.modify(address, settings, caller.name)),
    'tasks.remove': ({ jobId, tasks }, { caller }) =>
      submissions.inTurn(jobId, () => journal.change(() => taskCommands.remove(jobId, tasks, caller.name))),
    'tasks.cancel': ({ message, force, ...address }, { caller }) =>
      journal.changeUrgently(() => taskCommands.stop(address, { as: 'Canceled', message, force, by: caller.name })),
    'tasks.finish': ({ message, ...address }, { caller }) =>
      journal.changeUrgently(() =>
        taskCommands.stop(address, { as: 'Finished', message, force: false, by: caller.name }),
      ),
    'tasks.requeue': (input, { caller }) => requeueTasks(input, null, caller),
    'tasks.modifyAndRequeue': ({ settings, ifUnchanged, ...input }, { caller }) =>
      requeueTasks(input, { settings, ifUnchanged }, caller),
    'failures.list': ({ jobId }, { caller }) =>
      readFailures({ ...services, nodes }, jobId, mayInspect(caller, queries.row(jobId))),
  };
}
