import {
  defaultName,
  everyone,
  hasRight,
  inForce,
  inheritedItems,
  isRoleOrEveryone,
  type Inheriting,
  type JobTemplate,
  type TemplateDefinition,
  type TemplatePermission,
  type TemplateRight,
} from '../../../model/job-template.ts';
import { nameKey } from '../../../model/node.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { Caller } from '../../../model/roles.ts';
import type { Services } from '../../kernel/index.ts';
import type { Journal } from '../../kernel/journal.ts';
import type { Connection } from '../../kernel/store/connection.ts';
import type { PolicyEvents, Pools } from './pools.ts';
import { checkItems } from './template-checks.ts';
import type { Emitter } from '../../kernel/emitter.ts';
import type { Users } from '../../access/users.ts';

type Stored = Omit<JobTemplate, 'items' | 'permissions'> & { items: string; permissions: string };

const openToAll: TemplatePermission[] = [{ who: everyone, right: 'SubmitJob', granted: true }];

export function poolOf({ items }: TemplateDefinition): string {
  return (items['Pool']?.default as string | undefined) ?? defaultName;
}

/** The job templates, as administrators keep them. */
export class Templates {
  readonly #journal: Journal;
  readonly #events: Emitter<PolicyEvents>;
  readonly #pools: Pools;
  readonly #named = new Map<string, JobTemplate>();
  /** Every job asks for its template's, several times. Any change empties this, since all inherit from Default. */
  readonly #inForce = new Map<JobTemplate, JobTemplate & Inheriting>();
  readonly #cluster: Connection;

  constructor({ store: { cluster }, journal }: Services, pools: Pools, users: Users, events: Emitter<PolicyEvents>) {
    this.#events = events;
    this.#journal = journal;
    this.#pools = pools;
    const select = cluster.prepare<[], Stored>(
      'SELECT id, name, description, items, permissions, create_time AS createTime, change_time AS changeTime FROM job_templates',
    );
    for (const { items, permissions, ...row } of select.all()) {
      this.#named.set(nameKey(row.name), {
        ...row,
        items: JSON.parse(items) as JobTemplate['items'],
        permissions: JSON.parse(permissions) as TemplatePermission[],
      });
    }
    this.#cluster = cluster;
    // On adding too: users are kept in another database, so a crash can store a removal there and not here.
    users.events.on('userChanged', ({ name, verb, by }) => {
      for (const template of verb === 'Updating' || isRoleOrEveryone(name) ? [] : this.all()) {
        const permissions = template.permissions.filter(({ who }) => nameKey(who) !== nameKey(name));
        if (permissions.length < template.permissions.length) this.#put({ ...template, permissions }, by);
      }
    });
    events.on('poolChanged', ({ name, verb, by }) => {
      for (const template of verb === 'Deleting' ? this.inPool(name) : []) {
        const { Pool: own, ...others } = template.items;
        // Without an item of its own, the template would move to the pool that the Default template names.
        const inheritsAnother = ![name, defaultName].includes(poolOf(this.get(defaultName)));
        const items = inheritsAnother ? { ...others, Pool: { default: defaultName } } : others;
        if (own) this.#put({ ...template, items }, by);
      }
    });
  }

  all(): JobTemplate[] {
    return [...this.#named.values()].toSorted((a, b) => a.name.localeCompare(b.name));
  }

  inPool(pool: string): JobTemplate[] {
    return this.all().filter((template) => poolOf(this.inForce(template)) === pool);
  }

  namingGroup(group: string): JobTemplate[] {
    return this.all().filter(({ items: { NodeGroups: item } }) =>
      [item?.default, item?.required, item?.allowed]
        .flat()
        .some((each) => typeof each === 'string' && nameKey(each) === nameKey(group)),
    );
  }

  find(name: string): JobTemplate | undefined {
    return this.#named.get(nameKey(name));
  }

  get(name: string): JobTemplate {
    const template = this.find(name);
    if (template) return template;
    const message = `There is no job template "${name}". List them with "jobtemplate list".`;
    throw new Refusal('not-found', message, 'template');
  }

  inheritedBy(template: JobTemplate): TemplateDefinition['items'] {
    return inheritedItems(template, this.get(defaultName));
  }

  /** For applying to jobs. It must not be saved, since it holds Default's items too. */
  inForce(template: JobTemplate): JobTemplate & Inheriting {
    const merged = this.#inForce.get(template) ?? inForce({ ...template, inherited: this.inheritedBy(template) });
    this.#inForce.set(template, merged);
    return merged;
  }

  findInForce(name: string): (JobTemplate & Inheriting) | undefined {
    const template = this.find(name);
    return template && this.inForce(template);
  }

  /** The template, if the caller has that right to it. */
  open(name: string, caller: Caller, right: TemplateRight): JobTemplate {
    const template = this.get(name);
    if (hasRight(template, caller, right)) return template;
    const message = `${caller.name} lacks the ${right} permission on the job template "${template.name}". Ask an administrator.`;
    throw new Refusal('forbidden', message, 'template');
  }

  create(definition: TemplateDefinition, by: string, permissions: TemplatePermission[] = openToAll): void {
    if (this.find(definition.name)) {
      const message = `There is a job template "${definition.name}" already. Choose another name.`;
      throw new Refusal('conflict', message, 'name');
    }
    this.#put({ ...this.#checked(definition), id: null, permissions, createTime: this.#journal.now }, by);
  }

  update(template: JobTemplate, definition: TemplateDefinition, by: string): void {
    this.#put({ ...template, ...this.#checked(definition), name: template.name }, by);
  }

  permit(template: JobTemplate, who: string, rights: TemplateRight[], granted: boolean | null, by: string): void {
    const kept = template.permissions.filter(
      (entry) => nameKey(entry.who) !== nameKey(who) || !rights.includes(entry.right),
    );
    if (granted === null && kept.length === template.permissions.length)
      throw new Refusal('not-found', `The job template "${template.name}" has no such permission for ${who}.`);
    const added = granted === null ? [] : [...new Set(rights)].map((right) => ({ who, right, granted }));
    this.#put({ ...template, permissions: [...kept, ...added] }, by);
  }

  /** Of two entries for one name and right, the later counts. */
  setPermissions(template: JobTemplate, entries: TemplatePermission[], by: string): void {
    const distinct = new Map(entries.map((entry) => [`${entry.right} ${nameKey(entry.who)}`, entry]));
    this.#put({ ...template, permissions: [...distinct.values()] }, by);
  }

  delete({ id, name }: JobTemplate, by: string): void {
    this.#named.delete(nameKey(name));
    this.#inForce.clear();
    this.#cluster.statement('DELETE FROM job_templates WHERE id = ?').run(id);
    this.#events.emit('templateChanged', { name, verb: 'Deleting', by });
  }

  #checked(definition: TemplateDefinition): TemplateDefinition {
    checkItems(definition.items);
    if (!definition.items['Pool']) return definition;
    const pool = { default: this.#pools.get(poolOf(definition)).name };
    return { ...definition, items: { ...definition.items, Pool: pool } };
  }

  #put(fields: Omit<JobTemplate, 'id' | 'changeTime'> & { id: number | null }, by: string): void {
    const template = { ...fields, changeTime: this.#journal.now };
    const { name, items, permissions } = template;
    const row = { ...template, items: JSON.stringify(items), permissions: JSON.stringify(permissions) };
    this.#inForce.clear();
    this.#named.set(nameKey(name), {
      ...template,
      id: Number(
        this.#cluster
          .statement(
            'INSERT OR REPLACE INTO job_templates VALUES (@id, @name, @description, @items, @permissions, @createTime, @changeTime)',
          )
          .run(row).lastInsertRowid,
      ),
    });
    this.#events.emit('templateChanged', { name, verb: fields.id === null ? 'Adding' : 'Updating', by });
  }
}
