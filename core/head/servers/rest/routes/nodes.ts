import { z } from 'zod';
import type { Api } from '../../../../contract/api.ts';
import type { NodeRow } from '../../../../contract/api/nodes.ts';
import { parseValue } from '../../../../formats/values.ts';
import { limits } from '../../../../model/limits.ts';
import { nodeHealths, nodeStates } from '../../../../model/node.ts';
import { filterOn, oneOf } from '../filters.ts';
import { pageOf, paging, type Listing } from '../paging.ts';
import { Fields, propertyNames } from '../properties/fields.ts';
import { NotImplemented, route, type Route } from '../route.ts';
import { choice, list, listIn, nameList, props, rows } from '../wire.ts';

const named = { name: z.string() };
const node = z.object({
  Name: z.string(),
  State: z.string(),
  Health: z.string(),
  Template: z.string(),
  Location: z.string(),
  MemorySize: z.number(),
  Cores: z.int(),
  Sockets: z.int(),
  HpcPackVersion: z.string(),
  OnAzure: z.boolean(),
  Groups: nameList,
  Roles: nameList,
  InstalledServiceRoles: nameList,
  ActiveServiceRoles: nameList,
});
const counts = z.array(z.object({ Name: z.string(), Value: z.int() }));

const roleOfGroup = { HeadNodes: 'HeadNode', ComputeNodes: 'ComputeNode', LinuxNodes: 'LinuxNode' };
const nodeOperations = {
  bringOnline: 'nodes.bringOnline',
  takeOffline: 'nodes.takeOffline',
  reboot: 'nodes.restart',
  start: null,
  stop: null,
  shutdown: null,
} as const;

const nodeFields = new Fields<NodeRow>({
  Id: 'id',
  Name: 'name',
  State: 'state',
  Health: 'health',
  Reachable: ({ reachable }) => reachable,
  NumCores: 'cores',
  NumSockets: 'sockets',
  NumGpus: 'gpuCount',
  MemorySize: 'memoryMb',
  CpuSpeed: 'cpuSpeedMhz',
  NodeGroups: 'groups',
  Template: 'template',
  IsHeadNode: ({ groups }) => listIn(groups).includes('HeadNodes'),
  MoveToOffline: ({ state }) => state === 'Draining',
});

function toRestNode(row: NodeRow): z.output<typeof node> {
  const groups = listIn(row.groups);
  const roles = Object.entries(roleOfGroup).flatMap(([group, role]) => (groups.includes(group) ? role : []));
  return {
    Name: row.name,
    State: row.state,
    Health: row.health,
    Template: row.template,
    Location: row.location,
    MemorySize: row.memoryMb,
    Cores: row.cores,
    Sockets: row.sockets,
    HpcPackVersion: row.version,
    OnAzure: false,
    Groups: groups,
    Roles: roles,
    InstalledServiceRoles: roles,
    ActiveServiceRoles: row.reachable ? roles : [],
  };
}

async function nodesHeldBy(api: Api, jobs: string): Promise<string[]> {
  const ids = new Set(parseValue({ type: 'ids' }, jobs) as number[]);
  const details = await Promise.all([...ids].map((jobId) => api('jobs.get', { jobId, explain: 'nothing' })));
  return details.flatMap(({ currentAllocation }) => currentAllocation.map((allocation) => allocation.node));
}

function countRoute(what: string, tally: 'byState' | 'byHealth', names: readonly string[]): Route {
  return route(
    `GET /cluster/nodes/stats/${what}`,
    { summary: `Counts the nodes by ${what}.`, reply: counts },
    async (_, { api }) => {
      const counted: Partial<Record<string, number>> = (await api('cluster.summary', {})).nodes[tally];
      return names.map((Name) => ({ Name, Value: counted[Name] ?? 0 }));
    },
  );
}

export const nodeRoutes: Route[] = [
  route(
    'GET /cluster/nodes',
    {
      summary: 'Lists nodes.',
      input: {
        names: list.optional(),
        jobs: z.string().optional().describe('Keeps the nodes that these jobs run on now.'),
        group: z.string().optional(),
        state: z.string().optional(),
        health: z.string().optional(),
      },
      reply: z.array(node),
    },
    async ({ names, jobs, group, state, health }, { api }) => {
      const filters = [...oneOf('state', nodeStates, state), ...oneOf('health', nodeHealths, health)];
      for (const values of [names, jobs === undefined ? undefined : await nodesHeldBy(api, jobs)])
        if (values) filters.push({ column: 'name', operator: 'in', values });
      return (await api('nodes.list', { filters, group, limit: limits.rowsPerPage })).rows.map(toRestNode);
    },
  ),
  route(
    'GET /cluster/nodes/:name',
    { summary: 'Reads a node.', input: named, reply: node },
    async ({ name }, { api }) => toRestNode(await api('nodes.get', { name })),
  ),
  route(
    'POST /cluster/nodes/:name/operations/:operation',
    {
      summary: 'Begins an operation on a node. start, stop and shutdown are answered with 501.',
      input: { ...named, operation: choice(Object.keys(nodeOperations) as (keyof typeof nodeOperations)[]) },
      status: 202,
    },
    async ({ name, operation }, { api }) => {
      const method = nodeOperations[operation];
      if (method) return api(method, { names: [name] });
      await api('nodes.get', { name });
      throw new NotImplemented(`Drover does not switch machines on or off, so it has no ${operation} operation.`);
    },
  ),
  countRoute('state', 'byState', nodeStates),
  countRoute('health', 'byHealth', nodeHealths),

  route(
    'GET /nodes',
    {
      summary: 'Lists nodes, as in 2016.',
      input: { ...propertyNames, $filter: filterOn('NodeState'), sortNodesBy: z.string().default('Id'), ...paging },
      reply: rows,
    },
    async ({ properties, $filter, sortNodesBy, ...page }, context) => {
      const listing: Listing<NodeRow> = {
        read: (query) => context.api('nodes.list', query),
        filters: oneOf('state', nodeStates, $filter.NodeState),
        sortBy: nodeFields.columnOf(sortNodesBy),
        identity: ['name'],
      };
      return nodeFields.rows(context.api, await pageOf(listing, page, context), properties);
    },
  ),
  route(
    'GET /nodes/:name',
    { summary: "Reads a node's properties, as in 2016.", input: { ...named, ...propertyNames }, reply: props },
    async ({ name, properties }, { api }) => nodeFields.props(api, await api('nodes.get', { name }), properties),
  ),
];
