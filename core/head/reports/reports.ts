import type { sqlMethods } from '../../contract/api/sql.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Handlers, Services } from '../services.ts';
import { Allocations } from './allocations.ts';
import { keepJobHistory } from './job-history.ts';
import { NodeHistory } from './node-history.ts';
import { Rates } from './rates.ts';
import { sqlHandlers } from './sql.ts';

export function openReports(services: Services, nodes: Nodes): Handlers<typeof sqlMethods> {
  keepJobHistory(services, new Allocations(services, nodes));
  new NodeHistory(services, new Rates(services.store.cluster, nodes.groups));
  return sqlHandlers(services, async () => {});
}
