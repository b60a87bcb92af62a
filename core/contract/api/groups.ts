import { z } from 'zod';
import { limits } from '../../model/limits.ts';
import { method } from '../method.ts';
import { nodeName } from './nodes.ts';

export interface NodeGroup {
  name: string;
  description: string;
  /** What decides its members, such as `Drover` for a built-in group. Null where administrators do. */
  owner: string | null;
}

export interface GroupRow extends NodeGroup {
  nodes: string[];
}

const name = z.string().max(256);
const description = z.string().max(1024);
const members = z.array(nodeName).max(limits.namesPerList).default([]);
const administer = { permission: 'administer' } as const;

export const groupMethods = {
  /** By name. */
  'groups.list': method({ permission: 'view' }, z.object({})).returns<GroupRow[]>(),
  'groups.create': method(
    administer,
    z.object({ name, description: description.default(''), nodes: members }),
  ).returns(),
  /** A group keeps its name while a queued or running job or a job template names it. */
  'groups.modify': method(
    administer,
    z.object({ name, newName: name.optional(), description: description.optional() }),
  ).returns(),
  'groups.changeMembers': method(administer, z.object({ name, add: members, remove: members })).returns(),
  /** Refuses while a job or a template uses it. */
  'groups.delete': method(administer, z.object({ name })).returns(),
};
