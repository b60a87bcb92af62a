import type { NodeRow } from '../../../contract/api/nodes.ts';
import type { NodeTemplateRow } from '../../../contract/api/provisioning.ts';
import { matchingName } from '../../../formats/values.ts';
import { conflict } from '../../../model/refusal.ts';
import { importTemplate } from '../../commands/node-template.ts';
import { usageError } from '../../parsing/errors.ts';
import { cmdlet, fieldsOf, type Cmdlet, type ObjectType, type Session } from '../cmdlet.ts';
import { confirmed, namesGiven, passes, required, rowsNamed } from '../names.ts';
import { parameter, type Values } from '../parameters.ts';
import { fileParameters, save } from '../save-file.ts';
import { noImages } from './absent.ts';
import { emitNodes, nodesGiven, onWhichNodes } from './node-objects.ts';
import { commentParameter, leaveComment } from './nodes.ts';
import { endedOperations, workItemType } from './operations.ts';

export const nodeTemplateType: ObjectType = {
  name: 'HpcNodeTemplate',
  table: { Name: 24, NodeCount: 9, Description: 0 },
};

const whichTemplates = {
  Name: parameter('string[]', { position: 0 }),
  Template: parameter('psobject[]', { pipeline: 'value' }),
};

async function templatesNamed(session: Session, names: string[] | undefined): Promise<NodeTemplateRow[]> {
  return rowsNamed(session, 'node template', await session.api('nodeTemplates.list', {}), names);
}

function chosenTemplates(
  session: Session,
  { Name, Template }: Values<typeof whichTemplates>,
): Promise<NodeTemplateRow[]> {
  return templatesNamed(session, required(namesGiven(Name, Template), 'node template'));
}

async function emitTemplates(session: Session, names: string[] | undefined): Promise<void> {
  const templates = await templatesNamed(session, names);
  session.emit(
    nodeTemplateType,
    templates.map(({ name, description, nodeCount, bringOnline }) =>
      fieldsOf({ name, description, nodeCount, bringOnline }),
    ),
  );
}

async function nameOfCopy({ api }: Session, original: string): Promise<string> {
  const taken = (await api('nodeTemplates.list', {})).map(({ name }) => name);
  let name = `Copy-of-${original}`;
  for (let count = 2; matchingName(taken, name); count++) name = `Copy-of-${original}-${count}`;
  return name;
}

const noUpdates = 'Put the command that installs updates into the maintenance steps of the template.';

export const nodeTemplateCmdlets: Record<string, Cmdlet> = {
  'Get-HpcNodeTemplate': cmdlet({
    summary: 'Gets node templates.',
    parameters: { Name: whichTemplates.Name },
    run: ({ Name }, session) => emitTemplates(session, Name),
  }),

  'New-HpcNodeTemplate': cmdlet({
    summary: 'Makes a node template without steps.',
    parameters: {
      Name: parameter('string', { position: 0, mandatory: true }),
      Description: parameter('string'),
      Type: parameter('string'),
    },
    refuses: {
      ...Object.fromEntries(
        ['Image', 'ImageName', 'WimFileName', 'Multicast', 'ProductKey', 'AdminCredential', 'ConfirmPassword'].map(
          (name) => [name, noImages],
        ),
      ),
      UpdateCategory: noUpdates,
      UpdateName: noUpdates,
    },
    async run({ Name = '', Description, Type = 'ComputeNode' }, session) {
      if (!passes(['ComputeNode'], Type))
        throw usageError(`-Type ${Type} is not supported. Every node is a ComputeNode.`);
      await session.api('nodeTemplates.create', { name: Name, description: Description });
      await emitTemplates(session, [Name]);
    },
  }),

  'Copy-HpcNodeTemplate': cmdlet({
    summary: 'Copies a node template.',
    parameters: { ...whichTemplates, NewName: parameter('string') },
    run: async (given, session) =>
      session.each(await chosenTemplates(session, given), async (original) => {
        const template = await session.api('nodeTemplates.get', { name: original.name });
        const name = given.NewName ?? (await nameOfCopy(session, original.name));
        await session.api('nodeTemplates.create', { ...template, name });
        await emitTemplates(session, [name]);
      }),
  }),

  'Export-HpcNodeTemplate': cmdlet({
    summary: 'Saves a node template as JSON.',
    parameters: { ...whichTemplates, ...fileParameters },
    run: async (given, session) =>
      session.each(await chosenTemplates(session, given), async ({ name }) =>
        save(`${JSON.stringify(await session.api('nodeTemplates.get', { name }), null, 2)}\n`, given, session),
      ),
  }),

  'Import-HpcNodeTemplate': cmdlet({
    summary: 'Adds node templates from JSON files.',
    parameters: {
      Path: parameter('string[]', { position: 0, mandatory: true }),
      Force: parameter('switch', { help: 'Replaces a template of the same name.' }),
    },
    refuses: { Upgrade: "HPC Pack's node templates cannot be converted. Write their steps again, in JSON." },
    run: ({ Path = [], Force }, session) =>
      session.each(Path, (file) => session.command(importTemplate, { operands: [file], options: { replace: Force } })),
  }),

  'Remove-HpcNodeTemplate': cmdlet({
    summary: 'Deletes node templates that no node has.',
    parameters: whichTemplates,
    confirm: 'Medium',
    async run(given, session) {
      const templates = await confirmed(session, await chosenTemplates(session, given), 'delete');
      await session.each(templates, ({ name }) => session.api('nodeTemplates.delete', { name }));
    },
  }),

  'Assign-HpcNodeTemplate': cmdlet({
    summary: "Runs a template's steps on nodes, and waits for them.",
    parameters: {
      Name: parameter('string', { position: 0 }),
      Template: parameter('psobject[]'),
      ...onWhichNodes,
      Rebuild: parameter('switch', { help: "Runs every step of each node's own template again." }),
      Maintain: parameter('switch', { help: 'Runs only the maintenance steps.' }),
      Async: parameter('switch', { help: 'Emits a work item for Get-HpcOperation instead of waiting.' }),
      PassThru: parameter('switch'),
      Comment: commentParameter,
    },
    confirm: 'High',
    gathers: 'Node',
    async run({ Name, Template, NodeName, Node, Rebuild, Maintain, Async, PassThru, Comment }, session) {
      const [template, another] = namesGiven(Name, Template) ?? [];
      if (another !== undefined) throw usageError('Several templates are given, and a node has only one.');
      if (Boolean(Maintain) === (template !== undefined || Boolean(Rebuild)))
        throw usageError('Give either -Maintain, or a template or -Rebuild.');
      const begin = ({ name, template: own }: NodeRow): Promise<{ operationIds: number[] }> =>
        Maintain
          ? session.api('nodes.maintain', { names: [name] })
          : session.api('nodes.assignTemplate', { names: [name], template: template ?? own });
      const nodes = required(await nodesGiven(session, NodeName, Node), 'node');
      const ids: number[] = [];
      await session.each(await confirmed(session, nodes, Maintain ? 'maintain' : 'provision'), async (node) => {
        await leaveComment(session, node, Comment);
        ids.push(...(await begin(node)).operationIds);
      });
      if (Async) return session.emit(workItemType, ids.length > 0 ? [{ Id: ids.join(',') }] : []);
      await session.each(await endedOperations(session, ids), async ({ id, name, state }) => {
        if (state !== 'Committed') conflict(`${name} failed. See: Get-HpcOperation ${id} | Get-HpcOperationLog`);
      });
      if (PassThru) await emitNodes(session, nodes);
    },
  }),
};
