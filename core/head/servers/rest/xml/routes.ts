/** The routes of the XML API. Most are routes of the JSON API under another path. */
import { z } from 'zod';
import { jobXmlLines, writeTaskXml } from '../../../../formats/job-xml/write.ts';
import { matchingName } from '../../../../formats/values.ts';
import { priorityNames } from '../../../../model/job-properties.ts';
import { Refusal } from '../../../../model/refusal.ts';
import { encodeInSteps } from '../../../kernel/steps.ts';
import { NotImplemented, route, type Route, type RouteContext } from '../route.ts';
import { routes as jsonRoutes } from '../routes/index.ts';
import { choice, rows, type Props } from '../wire.ts';

const [job, task] = ['/jobs/:jobId', '/jobs/:jobId/tasks/:task'];
const subjects = {
  [job]: '/Job/:jobId',
  [task]: '/Job/:jobId/Task/:task',
  [`${task}/subtasks/:subtask`]: '/Job/:jobId/Task/:task/SubTask/:subtask',
};
const actions = ['', '/submit', '/cancel', '/finish', '/requeue', '/tasks'];
const variableSets = ['/envVariables', '/customProperties'];

/** By the path in the JSON API. */
function pathsOfSubjects(suffixes: string[]): Map<string, string> {
  return new Map(
    Object.entries(subjects).flatMap(([json, xml]) => suffixes.map((suffix) => [json + suffix, xml + suffix] as const)),
  );
}

const variablePaths = pathsOfSubjects(variableSets);
const paths = new Map([
  ['/cluster/version', '/Version'],
  ['/cluster/activeHeadNode', '/ActiveHeadnode'],
  ['/nodes', '/Nodes'],
  ['/nodes/:name', '/Node/:name'],
  ['/nodes/groups', '/NodeGroups'],
  ['/nodes/groups/:name', '/NodeGroup/:name'],
  ['/jobs', '/Jobs'],
  ['/jobs/jobFile', '/Jobs/JobFile'],
  ['/jobs/templates', '/JobTemplates'],
  ...pathsOfSubjects(actions),
  ...variablePaths,
]);

/** Clients in .NET send the members of these enumerations by number. */
const enumerations: Record<string, readonly string[]> = {
  Priority: priorityNames,
  UnitType: ['Core', 'Socket', 'Node'],
  NodeGroupOp: ['Intersect', 'Uniform', 'Union'],
};

function withNamedMembers(props: Props): Props {
  return props.map(({ Name, Value }) => {
    const members = enumerations[matchingName(Object.keys(enumerations), Name) ?? ''];
    return { Name, Value: members?.find((_, number) => String(number) === Value.trim()) ?? Value };
  });
}

/** A reply that is sent as it is. */
export class XmlDocument {
  readonly content: string | Buffer;

  constructor(content: string | Buffer) {
    this.content = content;
  }
}

const render = choice(['RestPropRender', 'HpcJobXml']).optional();

const address = z.object({ jobId: z.int(), task: z.int().optional() });

async function jobXmlOf({ verb, path }: Route, given: unknown, { api }: RouteContext): Promise<string | Buffer> {
  if (verb !== 'GET' || (path !== job && path !== task))
    throw new NotImplemented('Render=HpcJobXml is served only for one job or one whole task.');
  const { jobId, task: number } = address.parse(given);
  const definition = await api('jobs.definition', { jobId });
  if (number === undefined) {
    const { owner, state } = await api('jobs.get', { jobId });
    return encodeInSteps(jobXmlLines(definition, { Id: String(jobId), State: state, Owner: owner }));
  }
  const settings = definition.tasks[number - 1];
  if (settings) return writeTaskXml(settings);
  throw new Refusal('not-found', `There is no task ${jobId}.${number}.`);
}

function servedAt(path: string, json: Route): Route {
  return {
    ...json,
    path,
    input: json.input.extend({ render }),
    async handle({ render: form, ...given }, context) {
      if (form === 'HpcJobXml') return new XmlDocument(await jobXmlOf(json, given, context));
      if (Array.isArray(given['body']) && !variablePaths.has(json.path))
        given['body'] = withNamedMembers(given['body'] as Props);
      return json.handle(given, context);
    },
  };
}

export const routes: Route[] = [
  route('GET /Clusters', { summary: 'Names the cluster.', reply: rows }, async (_, { api }) => [
    { Properties: [{ Name: 'Name', Value: (await api('cluster.summary', {})).name }] },
  ]),
  ...jsonRoutes.flatMap((json) => {
    const path = paths.get(json.path);
    return path === undefined ? [] : { ...servedAt(path, json), status: 200 };
  }),
];

/** The same routes at their paths in the JSON API. */
export const routesAtJsonPaths: Route[] = jsonRoutes.flatMap((json) =>
  paths.has(json.path) ? servedAt(json.path, json) : [],
);
