import type { methods } from '../contract/api.ts';
import type { ServiceContext } from '../host/run-service.ts';
import { openBackups, type Backups } from './backup/backups.ts';
import { clusrunHandlers } from './clusrun/handlers.ts';
import { Changes } from './cluster/changes.ts';
import { ClusterSettings } from './cluster/cluster-settings.ts';
import { clusterHandlers, type HeadProcess } from './cluster/handlers.ts';
import { openDiagnostics } from './diagnostics/diagnostics.ts';
import type { Events } from './events.ts';
import { jobHandlers } from './jobs/handlers.ts';
import { openJobs, type Jobs } from './jobs/jobs.ts';
import { joiningHandlers } from './joining/handlers.ts';
import { Joining } from './joining/joining.ts';
import { Removal } from './joining/removal.ts';
import { openLogons } from './logons/handlers.ts';
import { Vault } from './logons/vault.ts';
import { logHandlers } from './logs/handlers.ts';
import { openLogs } from './logs/logs.ts';
import { openMpi } from './mpi/mpi.ts';
import { gatherServiceEvents } from './logs/service-events.ts';
import { openMail } from './mail/mail.ts';
import { openMetrics } from './metrics/metrics.ts';
import { Connections } from './nodes/connections.ts';
import { Errands } from './nodes/errands.ts';
import { groupHandlers } from './nodes/group-handlers.ts';
import { nodeHandlers } from './nodes/handlers.ts';
import { NodeLife } from './nodes/node-life.ts';
import { Nodes } from './nodes/nodes.ts';
import { policyHandlers } from './policy/handlers.ts';
import { openPolicy } from './policy/policy.ts';
import { openProvisioning } from './provisioning/provisioning.ts';
import { openReports } from './reports/reports.ts';
import type { Handlers, Services } from './services.ts';
import { openSlurm } from './slurm/slurm.ts';
import { Clock } from './store/clock.ts';
import { JournalOf } from './store/journal.ts';
import type { Store } from './store/store.ts';
import { userHandlers } from './users/handlers.ts';
import { TaskAccess } from './users/task-access.ts';
import { Users } from './users/users.ts';
import { Verifier } from './users/verifier.ts';

export interface Cluster {
  services: Services;
  users: Users;
  verifier: Verifier;
  taskAccess: TaskAccess;
  nodes: Nodes;
  connections: Connections;
  errands: Errands;
  jobs: Jobs;
  joining: Joining;
  removal: Removal;
  backups: Backups;
  handlers: Handlers<typeof methods>;
}

/** Builds every subject from what is stored. Opening writes nothing, so it also works on a full disk. */
export function openCluster(host: ServiceContext, store: Store, head: HeadProcess, isDiskFull: boolean): Cluster {
  const journal = new JournalOf<Events>(store.cluster, host, isDiskFull);
  const services: Services = {
    host,
    store,
    journal,
    clock: new Clock(store.cluster, journal),
    changes: new Changes(journal),
    settings: new ClusterSettings(store.cluster, journal, host.settings.name),
  };

  const users = new Users(store.secrets);
  const vault = new Vault(store.secrets, host.folder, users);
  const verifier = new Verifier(journal, users);
  const logs = openLogs(services);
  const nodes = new Nodes(services);
  const errands = new Errands(services);
  const life = new NodeLife(journal, nodes, logs.operations);
  const connections = new Connections(services, nodes, life, logs.operations);
  const reportHandlers = openReports(services, nodes, logs.operations, () => jobs.scheduler.poolUsage());
  const policy = openPolicy(services, nodes, errands, logs.operations);
  const jobs = openJobs(services, nodes, users, vault, policy);
  const taskAccess = new TaskAccess(services, users, nodes, jobs);
  const removal = new Removal(services, nodes, life, jobs, logs.operations);
  const provisioning = openProvisioning(services, { nodes, life, errands, operations: logs.operations });
  const joining = new Joining(services, {
    network: head.network,
    nodes,
    templates: provisioning.templates,
    operations: logs.operations,
  });
  const mail = openMail(services, nodes, logs.operations);
  gatherServiceEvents(services, nodes, logs.writer);
  const backups = openBackups(services, jobs, logs.operations);

  const handlers: Cluster['handlers'] = {
    ...backups.handlers,
    ...clusrunHandlers(services, nodes, jobs),
    ...clusterHandlers(services, head, nodes, jobs),
    ...groupHandlers(services, nodes, logs.operations, jobs.book),
    ...jobHandlers(services, jobs),
    ...openDiagnostics(services, { nodes, errands, jobs, operations: logs.operations }),
    ...openLogons(services, { users, vault, nodes, errands, jobs }),
    ...openMpi(services, nodes, jobs),
    ...joiningHandlers(services, { network: head.network, joining, removal, nodes, operations: logs.operations }),
    ...logHandlers(services, {
      nodes,
      jobs: jobs.queries,
      operations: logs.operations,
      secrets: () => [mail.server.password],
    }),
    ...mail.handlers,
    ...openMetrics(services, nodes, jobs),
    ...nodeHandlers(services, nodes, life, jobs.grants),
    ...policyHandlers(services, policy, jobs, users),
    ...provisioning.handlers,
    ...reportHandlers,
    ...openSlurm(services, {
      network: head.network,
      nodes,
      errands,
      jobs,
      joining,
      removal,
      templates: provisioning.templates,
      operations: logs.operations,
    }),
    ...userHandlers(services, { head, users, verifier, jobs, operations: logs.operations }),
  };
  return {
    services,
    users,
    verifier,
    taskAccess,
    nodes,
    connections,
    errands,
    jobs,
    joining,
    removal,
    backups,
    handlers,
  };
}
