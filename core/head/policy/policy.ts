import { nameKey } from '../../model/node.ts';
import type { Operations } from '../logs/operations.ts';
import type { Errands } from '../nodes/errands.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Services } from '../services.ts';
import { FilterRunner } from './filter-runner.ts';
import { Pools } from './pools.ts';
import { Templates } from './templates.ts';

/** The rules that administrators set for jobs. */
export interface JobPolicy {
  templates: Templates;
  pools: Pools;
  filters: FilterRunner;
}

export function openPolicy(services: Services, nodes: Nodes, errands: Errands, operations: Operations): JobPolicy {
  const { journal, changes } = services;
  for (const [event, noun] of [
    ['templateChanged', 'job template'],
    ['poolChanged', 'pool'],
  ] as const) {
    journal.on(event, ({ name, verb, by }) => {
      operations.record({ name: `${verb} ${noun} ${name}`, operator: by });
      changes.announce('templates', 'pools');
    });
  }
  for (const event of ['unitsGranted', 'unitsReleased', 'nodeChanged', 'parametersChanged'] as const)
    journal.on(event, () => changes.announce('pools'));
  const pools = new Pools(services);
  const templates = new Templates(services, pools);
  nodes.groups.protect((group) =>
    templates.all().flatMap(({ name, items: { NodeGroups: item } }) => {
      const named = [item?.default, item?.required, item?.allowed].flat();
      return named.some((each) => typeof each === 'string' && nameKey(each) === nameKey(group))
        ? `job template ${name}`
        : [];
    }),
  );
  return { templates, pools, filters: new FilterRunner(services, templates, nodes, errands) };
}
