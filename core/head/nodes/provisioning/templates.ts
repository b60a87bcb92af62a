import { nodeTemplate, type NodeTemplate, type Step } from '../../../contract/api/provisioning.ts';
import { defaultNodeTemplate, nameKey } from '../../../model/node.ts';
import { Refusal } from '../../../model/refusal.ts';
import { isExtension } from '../../../model/variables/extend.ts';
import { listed } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';
import type { Nodes } from '../registry/index.ts';

const defaultTemplate = nodeTemplate.parse({
  name: defaultNodeTemplate,
  description: 'For nodes that are given no other.',
});

function groupsOf({ steps, maintenanceSteps }: NodeTemplate): string[] {
  return [...steps, ...maintenanceSteps].flatMap((step) => (step.type === 'groups' ? step.groups : []));
}

/** A node keeps one value for each variable, so a step that extended an earlier step's would silently replace it. */
function checkExtensions({ steps, maintenanceSteps }: NodeTemplate): void {
  const earlier = new Set<string>();
  for (const step of [...steps, ...maintenanceSteps]) {
    if (step.type !== 'variables') continue;
    for (const [name, value] of Object.entries(step.variables)) {
      if (earlier.has(name) && isExtension(name, value))
        throw new Refusal(
          'invalid',
          `A step extends ${name}, which an earlier step sets. Give both parts in one value.`,
        );
      earlier.add(name);
    }
  }
}

/** The node templates. Default is always among them. */
export class NodeTemplates {
  readonly #services: Services;
  readonly #nodes: Nodes;
  readonly #byName = new Map<string, NodeTemplate>();

  constructor(services: Services, nodes: Nodes) {
    const { cluster } = services.store;
    this.#services = services;
    this.#nodes = nodes;
    const stored = cluster.column<string>('SELECT definition FROM node_templates').all();
    for (const template of [defaultTemplate, ...stored.map((text) => JSON.parse(text) as NodeTemplate)])
      this.#byName.set(nameKey(template.name), template);

    nodes.events.on('groupRenamed', ({ from, to }) => this.#renameGroup(from, to));
    nodes.events.on('nodeStateChanged', () => services.changes.announce('nodeTemplates'));
  }

  all(): NodeTemplate[] {
    return [...this.#byName.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  find(name: string): NodeTemplate | undefined {
    return this.#byName.get(nameKey(name));
  }

  get(name: string): NodeTemplate {
    const template = this.find(name);
    if (template) return template;
    const known = listed(this.all().map((each) => each.name));
    throw new Refusal('not-found', `There is no node template named ${name}. The templates are ${known}.`);
  }

  /** Adds a template, or replaces `former` with it. */
  save(template: NodeTemplate, former?: NodeTemplate): void {
    const taken = this.find(template.name);
    if (taken && taken !== former)
      throw new Refusal('conflict', `There is already a node template named ${taken.name}.`, 'name');
    checkExtensions(template);
    for (const group of groupsOf(template)) if (this.#nodes.groups.find(group)) this.#nodes.groups.editable(group);
    if (former && former.name !== template.name) {
      this.#remove(former, 'renamed');
      this.#followRename(former.name, template.name);
    }
    this.#put(template);
  }

  delete(template: NodeTemplate): void {
    const users = this.#nodes
      .all()
      .flatMap((node) => ([node.template, node.nextTemplate].includes(template.name) ? node.name : []));
    if (users.length > 0) {
      const message = `The template ${template.name} is in use by ${listed(users)}. Assign another first.`;
      throw new Refusal('conflict', message);
    }
    this.#remove(template, 'deleted');
  }

  #followRename(from: string, to: string): void {
    for (const node of this.#nodes.all()) {
      if (node.template === from) this.#nodes.update(node, { template: to });
      if (node.work?.kind === 'provision' && node.work.template === from) {
        node.work.template = to;
        this.#nodes.changed(node);
      }
    }
    this.#nodes.events.emit('templateRenamed', { from, to });
  }

  #put(template: NodeTemplate): void {
    this.#byName.set(nameKey(template.name), template);
    this.#services.store.cluster
      .statement('INSERT OR REPLACE INTO node_templates VALUES (?, ?)')
      .run(template.name, JSON.stringify(template));
    this.#services.changes.announce('nodeTemplates');
  }

  #remove({ name }: NodeTemplate, participle: string): void {
    if (name === defaultTemplate.name)
      throw new Refusal('conflict', `The template ${name} can be edited, but not ${participle}.`);
    this.#byName.delete(nameKey(name));
    this.#services.store.cluster.statement('DELETE FROM node_templates WHERE name = ?').run(name);
    this.#services.changes.announce('nodeTemplates');
  }

  /** The templates with a step that adds nodes to the group. */
  addingTo(group: string): NodeTemplate[] {
    return this.all().filter((template) => groupsOf(template).map(nameKey).includes(nameKey(group)));
  }

  #renameGroup(from: string, to: string): void {
    const renamed = (step: Step): Step =>
      step.type === 'groups'
        ? { ...step, groups: step.groups.map((group) => (nameKey(group) === nameKey(from) ? to : group)) }
        : step;
    for (const template of this.addingTo(from)) {
      const { steps, maintenanceSteps } = template;
      this.#put({ ...template, steps: steps.map(renamed), maintenanceSteps: maintenanceSteps.map(renamed) });
    }
  }
}
