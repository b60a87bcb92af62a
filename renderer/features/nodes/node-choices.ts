import { limits } from '../../../core/model/limits.ts';
import { choice, type Property } from '../../../core/model/property.ts';
import { counted, listed } from '../../../core/model/wording.ts';
import { api } from '../../api/call.ts';
import { namesOf } from './subject.ts';

/** Sets of nodes, by what a form calls them. The first is the one that it starts with. */
export type NodeChoices = ReadonlyMap<string, string[]>;

/** The nodes that were picked, if any, then all nodes, then each group that has some. */
export async function nodeChoices(picked: string[] = []): Promise<NodeChoices> {
  const [{ rows }, groups] = await Promise.all([
    api('nodes.list', { limit: limits.rowsPerPage }),
    api('groups.list', {}),
  ]);
  const sets: [string, string[]][] = [
    [listed(picked, 3), picked],
    [`All nodes (${rows.length})`, namesOf(rows)],
    ...groups.map(({ name, nodes }): [string, string[]] => [`Group ${name} (${counted(nodes.length, 'node')})`, nodes]),
  ];
  return new Map(sets.filter(([, names]) => names.length > 0));
}

export function nodesProperty(choices: NodeChoices, help: string): Property<string> {
  const labels = [...choices.keys()];
  return choice(labels, labels[0] ?? '', { label: 'Nodes', help });
}
