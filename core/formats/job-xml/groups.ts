import { limits } from '../../model/limits.ts';
import type { TaskSettings } from '../../model/task-properties.ts';
import { counted } from '../../model/wording.ts';
import { childrenNamed, faultAt, type XmlElement } from '../xml.ts';
import { Attributes } from './attributes.ts';

export interface ReadTask {
  settings: Partial<TaskSettings>;
  attributes: Attributes;
}

function groupOf(element: XmlElement): number {
  const group = new Attributes(element).number('GroupId');
  if (group === undefined)
    throw faultAt(element, `<${element.name}> has no GroupId. Give it the GroupId of its tasks.`);
  return group;
}

/** Maps each group to the groups that it depends on. The root group comes first. */
function parentsByGroup(job: XmlElement): Map<number, number[]> {
  const parents = new Map<number, number[]>();
  for (const element of childrenNamed(job, 'Dependencies').flatMap((list) => childrenNamed(list, 'Parent'))) {
    const parent = groupOf(element);
    if (!parents.has(parent)) parents.set(parent, []);
    for (const child of childrenNamed(element, 'Child').map(groupOf))
      if (!parents.get(child)?.push(parent)) parents.set(child, [parent]);
  }
  return parents;
}

/** Names the tasks that have no name, and gives the names in each group. */
function namesByGroup(members: [ReadTask, number][]): Map<number, string[]> {
  const groupByName = new Map<string, number>();
  const names = new Map<number, string[]>();
  for (const [{ settings, attributes }, group] of members) {
    const name = (settings.name ||= `Group ${group}`);
    const earlier = groupByName.get(name);
    if (earlier === group) continue;
    if (earlier !== undefined)
      throw faultAt(attributes.element, `Tasks named "${name}" are in groups ${earlier} and ${group}. Rename one.`);
    groupByName.set(name, group);
    if (!names.get(group)?.push(name)) names.set(group, [name]);
  }
  return names;
}

/** Turns the order that `<Dependencies>` gives to groups of tasks into `dependsOn` names. */
export function applyGroups(job: XmlElement, tasks: ReadTask[]): void {
  const parents = parentsByGroup(job);
  const [root] = parents.keys();
  if (root === undefined || parents.size === 1) return;
  const members = tasks
    .filter(({ settings: { type = 'Basic' } }) => type === 'Basic' || type === 'ParametricSweep')
    .map((task): [ReadTask, number] => {
      const group = task.attributes.number('GroupId') ?? root;
      return [task, parents.has(group) ? group : root];
    });
  const names = namesByGroup(members);
  // Each task of a group waits for each of another, so a small file can ask for more than an API request holds.
  let links = 0;
  const counting = <Item>(items: Item[] = []): Item[] => {
    links += items.length;
    if (links <= limits.requestValues) return items;
    throw faultAt(
      job,
      `<Dependencies> makes over ${counted(limits.requestValues, 'link')} between tasks. Give the tasks of a group one name.`,
    );
  };
  for (const [{ settings }, group] of members) {
    // An empty group is replaced by its own parents. The loop also visits the entries that it adds to the set.
    const awaited = new Set(counting(parents.get(group)));
    for (const parent of awaited)
      if (!names.has(parent)) for (const further of counting(parents.get(parent))) awaited.add(further);
    const dependsOn = new Set([
      ...(settings.dependsOn ?? []),
      ...[...awaited].flatMap((parent) => counting(names.get(parent))),
    ]);
    if (dependsOn.size > 0) settings.dependsOn = [...dependsOn];
  }
}
