import type { nodeMethods } from '../../contract/api/nodes.ts';
import type { Grants } from '../jobs/grants.ts';
import type { Handlers, Services } from '../services.ts';
import type { NodeLife } from './node-life.ts';
import { coreRows, listNodes, nodeRow, tallyOf } from './node-rows.ts';
import type { Nodes } from './nodes.ts';

export function nodeHandlers(
  { journal, store }: Services,
  nodes: Nodes,
  life: NodeLife,
  grants: Grants,
): Handlers<typeof nodeMethods> {
  return {
    'nodes.list': ({ group, ...query }) => {
      const wanted = group === undefined ? undefined : nodes.groups.get(group).name;
      return listNodes(
        store.reader,
        nodes.all().filter(({ groups }) => wanted === undefined || groups.includes(wanted)),
        query,
      );
    },
    'nodes.counts': () => ({
      byGroup: tallyOf(nodes.all().flatMap(({ groups }) => groups)),
      byTemplate: tallyOf(nodes.all().flatMap(({ template }) => template || [])),
    }),
    'nodes.get': ({ name }) => {
      const node = nodes.get(name);
      return { ...nodeRow(node), gpus: node.hardware.gpus };
    },
    'nodes.cores': ({ names }) =>
      (names?.map((name) => nodes.get(name)) ?? nodes.all().sort((a, b) => a.name.localeCompare(b.name))).flatMap(
        (node) => coreRows(node, grants.holdersOf(node.name)),
      ),
    'nodes.bringOnline': ({ names }, { caller }) => journal.change(() => life.bringOnline(names, caller.name)),
    'nodes.declareDead': ({ names }, { caller }) => journal.change(() => life.declareDead(names, caller.name)),
    'nodes.takeOffline': ({ names, force }, { caller }) =>
      journal.change(() => life.takeOffline(names, force, caller.name)),
  };
}
