import type { NodeRow } from '../../../contract/api/nodes.ts';
import { nodeHealths } from '../../../model/node.ts';
import { allRows, namesIn } from '../../output/lists.ts';
import { usageError } from '../../parsing/errors.ts';
import { cmdlet, type Cmdlet, type ObjectType, type Session } from '../cmdlet.ts';
import { confirmed, namesGiven, passes, required, rowsNamed } from '../names.ts';
import { parameter, type Values } from '../parameters.ts';
import {
  allNodes,
  emitNodes,
  healthCause,
  healthCauses,
  hpcNodeStates,
  nodeObject,
  nodesGiven,
  nodeType,
  reportUnknownNodes,
  whichNodes,
} from './node-objects.ts';

export const nodeHistoryType: ObjectType = { name: 'HpcNodeHistory', table: { NodeName: 20, Event: 12, EventTime: 0 } };

export const commentParameter = parameter('string', { help: "Goes into the node's operations log." });

export async function leaveComment({ api }: Session, { name }: NodeRow, comment: string | undefined): Promise<void> {
  if (comment) await api('nodes.comment', { names: [name], comment });
}

async function chosenNodes(session: Session, { Name, Node }: Values<typeof whichNodes>): Promise<NodeRow[]> {
  return required(await nodesGiven(session, Name, Node), 'node');
}

function isWithin(location: string, place: string): boolean {
  if (!place.startsWith('\\')) throw usageError(`-Location: "${place}" must begin with a backslash.`);
  return `${location}\\`.toLowerCase().startsWith(place.toLowerCase().replace(/\\?$/, '\\'));
}

/** Only administrators may list templates, so the list is read only for a name that no node has. */
function reportUnknownTemplates(session: Session, patterns: string[], nodes: NodeRow[]): Promise<void> {
  const inUse = new Set(nodes.map(({ template }) => template));
  return session.each(
    patterns.filter((pattern) => !passes([pattern], ...inUse)),
    async (pattern) => rowsNamed(session, 'node template', await session.api('nodeTemplates.list', {}), [pattern]),
  );
}

const placeParameters = {
  Location: parameter('string'),
  DataCenter: parameter('string'),
  Rack: parameter('string'),
  Chassis: parameter('string'),
};

function locationFrom({ Location, DataCenter, Rack, Chassis }: Values<typeof placeParameters>): string | undefined {
  if ((DataCenter ?? Rack ?? Chassis) === undefined) return Location;
  if (Location !== undefined) throw usageError('Give either -Location or its parts.');
  if ((Chassis && !Rack) || (Rack && !DataCenter))
    throw usageError('-Chassis needs -Rack, and -Rack needs -DataCenter.');
  return [DataCenter, Rack, Chassis].map((part) => (part ? `\\${part}` : '')).join('');
}

function nodeAction(
  summary: string,
  action: string,
  confirm: Cmdlet['confirm'],
  method: 'nodes.restart' | 'nodes.delete',
): Cmdlet {
  return cmdlet({
    summary,
    parameters: { ...whichNodes, Comment: commentParameter },
    confirm,
    gathers: 'Node',
    async run(given, session) {
      await session.each(await confirmed(session, await chosenNodes(session, given), action), async (node) => {
        await leaveComment(session, node, given.Comment);
        await session.api(method, { names: [node.name] });
      });
    },
  });
}

export const nodeCmdlets: Record<string, Cmdlet> = {
  'Get-HpcNode': cmdlet({
    summary: 'Gets the nodes that pass every filter.',
    parameters: {
      Name: whichNodes.Name,
      GroupName: parameter('string[]'),
      Group: parameter('psobject[]', { pipeline: 'value' }),
      State: parameter('string[]', { values: [...hpcNodeStates, 'All'] }),
      Health: parameter('string[]', { values: [...nodeHealths, ...healthCauses] }),
      HealthState: parameter('string[]', { values: nodeHealths }),
      TemplateName: parameter('string[]'),
      Location: parameter('string[]'),
    },
    gathers: 'Group',
    async run({ Name, GroupName, Group, State, Health, HealthState, TemplateName, Location }, session) {
      const groupNames = namesGiven(GroupName, Group);
      const groups =
        groupNames && (await rowsNamed(session, 'node group', await session.api('groups.list', {}), groupNames));
      const members = groups && new Set(groups.flatMap(({ nodes }) => nodes));
      const everyNode = await allNodes(session);
      if (TemplateName) await reportUnknownTemplates(session, namesIn(TemplateName), everyNode);
      const nodes = (await rowsNamed(session, 'node', everyNode, Name)).filter(
        (node) =>
          (members?.has(node.name) ?? true) &&
          passes(State, node.state, 'All') &&
          passes(Health, healthCause(node), node.health) &&
          passes(HealthState, node.health) &&
          passes(TemplateName && namesIn(TemplateName), node.template) &&
          (Location?.some((place) => isWithin(node.location, place)) ?? true),
      );
      session.emit(nodeType, nodes.map(nodeObject));
    },
  }),

  'Set-HpcNode': cmdlet({
    summary: "Sets nodes' description and location.",
    parameters: { ...whichNodes, Description: parameter('string'), ...placeParameters },
    refuses: {
      Role: 'Every node computes. Keep jobs off one with Set-HpcNodeState, or with node groups.',
      ManagementIpAddress: 'Drover does not switch machines on or off. Keep the address in -Description.',
      ProductKey: 'Drover installs no operating system. Activate Windows in a step of the node template.',
      SubscribedCores: 'A node states what it offers. Run "drover start --cores N" on it.',
      SubscribedSockets: 'A node offers the sockets that it finds. Ask for cores instead.',
      Affinity: 'It is set for the cluster. Use Set-HpcClusterProperty -AffinityType.',
    },
    gathers: 'Node',
    async run(given, session) {
      const location = locationFrom(given);
      const changes = {
        ...(given.Description !== undefined && { description: given.Description }),
        ...(location !== undefined && { location }),
      };
      const nodes = await chosenNodes(session, given);
      if (nodes.length > 0 && Object.keys(changes).length > 0)
        await session.api('nodes.modify', { names: nodes.map(({ name }) => name), changes });
      await emitNodes(session, nodes);
    },
  }),

  'Set-HpcNodeState': cmdlet({
    summary: 'Brings nodes online, or takes them offline and waits for them to drain.',
    parameters: {
      ...whichNodes,
      State: parameter('string', { mandatory: true, values: ['Online', 'Offline', 'Rejected'] }),
      Force: parameter('switch', { help: 'Ends their tasks now.' }),
      Async: parameter('switch', { help: 'Does not wait.' }),
    },
    confirm: 'Medium',
    gathers: 'Node',
    async run(given, session) {
      if (passes(['Rejected'], given.State ?? ''))
        throw usageError('-State Rejected is not supported. Only an invited node can join. Use Remove-HpcNode.');
      const state = passes(['Online'], given.State ?? '') ? 'Online' : 'Offline';
      const nodes = await chosenNodes(session, given);
      const due = await confirmed(
        session,
        nodes.filter((node) => node.state !== state),
        `set ${state}`,
      );
      await session.each(due, async ({ name, state: former }) => {
        if (state === 'Online') await session.api('nodes.bringOnline', { names: [name] });
        else if (former !== 'Draining' || given.Force)
          await session.api('nodes.takeOffline', { names: [name], force: given.Force });
      });
      const filters = [
        { column: 'name', operator: 'in' as const, values: due.map(({ name }) => name) },
        { column: 'state', operator: 'in' as const, values: ['Draining'] },
      ];
      if (!given.Async)
        while ((await session.api('nodes.list', { filters, limit: 0 })).total > 0) await session.pause(250);
      await emitNodes(session, nodes);
    },
  }),

  'Restart-HpcNode': nodeAction('Drains nodes and reboots them.', 'restart', 'High', 'nodes.restart'),
  'Remove-HpcNode': nodeAction('Deletes nodes that no job uses or needs.', 'delete', 'Medium', 'nodes.delete'),

  'Get-HpcNodeStateHistory': cmdlet({
    summary: 'Gets the times at which nodes came, went, and changed their state.',
    parameters: {
      StartDate: parameter('datetime', { position: 0, mandatory: true }),
      EndDate: parameter('datetime', { position: 1, mandatory: true }),
      Name: parameter('string[]'),
      Node: whichNodes.Node,
    },
    gathers: 'Node',
    async run({ StartDate = 0, EndDate = 0, Name, Node }, session) {
      const { api, emit } = session;
      const names = namesGiven(Name && namesIn(Name), Node);
      const filters = [
        { column: 'time', operator: '>=' as const, value: StartDate },
        { column: 'time', operator: '<' as const, value: EndDate },
      ];
      const events = await allRows((page) => api('nodes.events', { ...page, filters }));
      const seen = [...new Set(events.map(({ node }) => node))];
      await reportUnknownNodes(session, names, seen);
      const wanted = new Set(seen.filter((node) => passes(names, node)));
      emit(
        nodeHistoryType,
        events
          .filter(({ node }) => wanted.has(node))
          .map(({ id, node, time, event }) => ({
            NodeEventHistoryId: id,
            NodeName: node,
            Event: event,
            EventTime: new Date(time),
          })),
      );
    },
  }),
};
