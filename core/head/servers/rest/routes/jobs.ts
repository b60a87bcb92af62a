import { z } from 'zod';
import type { JobRow } from '../../../../contract/api/jobs.ts';
import type { Filter } from '../../../../contract/list-query.ts';
import { withoutDomain } from '../../../../model/domains.ts';
import type { JobSettings } from '../../../../model/job-properties.ts';
import { jobStates } from '../../../../model/job-state.ts';
import { limits } from '../../../../model/limits.ts';
import { nameKey } from '../../../../model/node.ts';
import { Refusal } from '../../../../model/refusal.ts';
import { changedSince, filterOn, oneOf } from '../filters.ts';
import { readJobFile } from '../../../kernel/parsing/job-file.ts';
import { pageOf, paging, type Listing } from '../paging.ts';
import { propertyNames } from '../properties/fields.ts';
import { jobFields, jobSettingProps, readJobProps } from '../properties/job-props.ts';
import { variableNames, variablesAsProps, variableSets, variablesIn } from '../properties/variables.ts';
import { route, type Route, type RouteContext } from '../route.ts';
import { flag, id, list, message, nameList, optionalProps, props, rows, sentProps, type Props } from '../wire.ts';

const job = { jobId: id };
const listedByDefault = ['Id', 'Owner', 'Name', 'State', 'Priority'];

/** Refuses a UserName other than the account that the job runs as. Without `jobId`, the job is a new one. */
async function checkUserName({ api, caller }: RouteContext, given: Props, jobId?: number): Promise<void> {
  const named = given.find(({ Name }) => /^UserName$/i.test(Name))?.Value;
  if (!named) return;
  const owner = jobId === undefined ? caller.name : (await api('jobs.get', { jobId })).owner;
  const stored = owner === caller.name ? await api('logons.get', {}) : null;
  const keyOf = (account: string): string => nameKey(withoutDomain(account));
  if (![owner, stored?.account ?? owner].map(keyOf).includes(keyOf(named)))
    throw new Refusal('forbidden', `A job runs as its owner, not as ${named}. Leave UserName out, or give ${owner}.`);
}

async function changesIn(context: RouteContext, jobId: number, given: Props): Promise<Partial<JobSettings>> {
  await checkUserName(context, given, jobId);
  const current = jobSettingProps.namesPart(given) ? await context.api('jobs.get', { jobId }) : undefined;
  return readJobProps(given, current?.settings);
}

const listJobs = route(
  'GET /jobs',
  {
    summary: 'Lists jobs. nodeNames overrides owner and $filter, and lists the jobs that run on those nodes.',
    input: {
      ...propertyNames,
      owner: z.string().optional(),
      $filter: filterOn('JobState', 'NodeGroup', 'ChangeTimeFrom'),
      nodeNames: list.optional(),
      sortJobsBy: z.string().default('Id'),
      ...paging,
    },
    reply: rows,
  },
  async ({ properties = listedByDefault, owner, $filter, nodeNames, sortJobsBy, ...page }, context) => {
    const { api } = context;
    const owned: Filter[] =
      owner === undefined ? [] : [{ column: 'owner', operator: '=', value: withoutDomain(owner) }];
    const filters = [...owned, ...oneOf('state', jobStates, $filter.JobState), ...changedSince($filter.ChangeTimeFrom)];
    const listing: Listing<JobRow> = {
      read: (query) =>
        api('jobs.list', { ...query, ...(nodeNames ? { nodes: nodeNames } : { group: $filter.NodeGroup }) }),
      filters: nodeNames ? [] : filters,
      sortBy: jobFields.columnOf(sortJobsBy),
      identity: ['id'],
    };
    const found = await pageOf(listing, page, context);
    const explain = properties.some((name) => /^PendingReason$/i.test(name)) ? 'reason' : 'nothing';
    return jobFields.rows(api, found, properties, (row) => api('jobs.get', { jobId: row.id, explain }));
  },
);

export const jobRoutes: Route[] = [
  listJobs,
  route(
    'POST /jobs',
    { summary: 'Makes a job, in the state Configuring.', body: optionalProps, reply: z.int() },
    async ({ body }, context) => {
      await checkUserName(context, body);
      return (await context.api('jobs.create', { settings: readJobProps(body) })).jobId;
    },
  ),
  route(
    'POST /jobs/jobFile',
    {
      summary: 'Makes a job from job XML, in the state Configuring.',
      body: z.string(),
      bodyLimit: limits.xmlBytes,
      reply: z.int(),
    },
    async ({ body }, { api }) => (await api('jobs.create', await readJobFile(body))).jobId,
  ),
  route('GET /jobs/templates', { summary: 'Names the job templates.', reply: nameList }, async (_, { api }) =>
    (await api('templates.list', {})).map(({ name }) => name),
  ),
  route(
    'GET /jobs/:jobId',
    { summary: "Reads a job's properties.", input: { ...job, ...propertyNames }, reply: props },
    async ({ jobId, properties }, { api }) => jobFields.props(api, await api('jobs.get', { jobId }), properties),
  ),
  route(
    'PUT /jobs/:jobId',
    { summary: "Sets a job's properties.", input: job, body: sentProps },
    async ({ jobId, body }, context) => {
      const { api } = context;
      // Drover's own commands can change such a job, but this API's clients expect HPC Pack's refusal.
      const { state } = await api('jobs.get', { jobId });
      if (state === 'Canceled')
        throw new Refusal('conflict', `Job ${jobId} is Canceled and cannot be changed. Requeue it first.`);
      await api('jobs.modify', { jobId, settings: await changesIn(context, jobId, body) });
    },
  ),
  ...variableSets.flatMap(({ segment, property, noun }) => [
    route(
      `GET /jobs/:jobId/${segment}`,
      { summary: `Reads a job's ${noun}.`, input: { ...job, ...variableNames }, reply: props },
      async ({ jobId, names }, { api }) =>
        variablesAsProps((await api('jobs.get', { jobId })).settings[property], names),
    ),
    route(
      `POST /jobs/:jobId/${segment}`,
      { summary: `Sets some of a job's ${noun}.`, input: job, body: sentProps },
      ({ jobId, body }, { api }) => api('jobs.modify', { jobId, settings: { [property]: variablesIn(body) } }),
    ),
  ]),
  route(
    'POST /jobs/:jobId/submit',
    { summary: 'Submits a job.', input: job, body: optionalProps },
    async ({ jobId, body }, context) =>
      context.api('jobs.submit', { jobId, settings: await changesIn(context, jobId, body) }),
  ),
  route(
    'POST /jobs/:jobId/cancel',
    { summary: 'Cancels a job.', input: { ...job, forced: flag.prefault('false') }, body: message },
    ({ jobId, forced, body }, { api }) => api('jobs.cancel', { jobId, force: forced, message: body }),
  ),
  route(
    'POST /jobs/:jobId/finish',
    { summary: 'Finishes a job.', input: job, body: message },
    ({ jobId, body }, { api }) => api('jobs.finish', { jobId, message: body }),
  ),
  route('POST /jobs/:jobId/requeue', { summary: 'Requeues a job.', input: job }, ({ jobId }, { api }) =>
    api('jobs.requeue', { jobId }),
  ),
];
