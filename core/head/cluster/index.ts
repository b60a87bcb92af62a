/** Puts the layers below together into a cluster. `Head` is the entry point for calls, and `Connections` for nodes. */
import type { methods } from '../../contract/api.ts';
import type { ServiceContext } from '../../host/services/run-service.ts';
import { Scheduler } from '../../scheduler/scheduler.ts';
import { accountCheckHandlers } from '../access/account-check.ts';
import { directoryHandlers } from '../access/directory/handlers.ts';
import { openAccess, type Access } from '../access/index.ts';
import { logonHandlers } from '../access/logon-handlers.ts';
import { preferenceHandlers } from '../access/preferences.ts';
import { tokenHandlers } from '../access/token-handlers.ts';
import { userHandlers } from '../access/user-handlers.ts';
import { openBackups, type Backups } from '../features/backup/index.ts';
import { clusrunHandlers } from '../features/clusrun/index.ts';
import { openDiagnostics } from '../features/diagnostics/index.ts';
import { openInputs } from '../features/inputs/index.ts';
import { logHandlers } from '../features/logs/handlers.ts';
import { keepLogs } from '../features/logs/index.ts';
import { openMail } from '../features/mail/index.ts';
import { openMetrics } from '../features/metrics/index.ts';
import { openMonitoring, type Monitoring } from '../features/monitoring/index.ts';
import { openMpi } from '../features/mpi/index.ts';
import { openReports } from '../features/reports/index.ts';
import { openSlurm, type Slurm } from '../features/slurm/index.ts';
import { jobHandlers, openJobs, policyHandlers, type Jobs } from '../jobs/index.ts';
import { openKernel, type Handlers, type Services } from '../kernel/index.ts';
import { writingLogs } from '../kernel/log-writer.ts';
import type { Store } from '../kernel/store/index.ts';
import { nodeHandlers } from '../nodes/handlers.ts';
import { openNodeManagement } from '../nodes/index.ts';
import { joiningHandlers } from '../nodes/joining/handlers.ts';
import type { Joining } from '../nodes/joining/index.ts';
import { SystemCommands } from '../nodes/link/system-commands.ts';
import { packageHandlers } from '../nodes/packages/handlers.ts';
import type { Packages } from '../nodes/packages/index.ts';
import { provisioningHandlers } from '../nodes/provisioning/handlers.ts';
import { groupHandlers } from '../nodes/registry/group-handlers.ts';
import { Nodes } from '../nodes/registry/index.ts';
import { Connections } from './connections.ts';
import { groupUsers } from './group-users.ts';
import { clusterHandlers, type HeadProcess } from './handlers.ts';

export interface Cluster extends Access {
  services: Services;
  nodes: Nodes;
  systemCommands: SystemCommands;
  jobs: Jobs;
  joining: Joining;
  packages: Packages;
  backups: Backups;
  monitoring: Monitoring;
  connections: Connections;
  handlers: Handlers<typeof methods>;
}

/** Builds every part from what is stored. Opening writes nothing, so it also works on a full disk. */
export function openCluster(host: ServiceContext, store: Store, head: HeadProcess, isDiskFull: boolean): Cluster {
  const services = openKernel(host, store, isDiskFull);
  const { journal, settings } = services;
  const scheduler = new Scheduler({ ...settings.parameters, poolWeights: {} });
  const nodes = new Nodes(services, scheduler);
  const systemCommands = new SystemCommands(services, nodes);
  const access = openAccess(services, systemCommands);
  const base = { ...services, ...access, scheduler, nodes, systemCommands, network: head.network };
  const jobs = openJobs({ ...base, capacityProviders: () => slurm.capacityProviders() });

  // The logs and the reports subscribe first, so that they record a change before the changes that it leads to.
  journal.boundary.asObserver(writingLogs, () => keepLogs({ ...base, jobs }));
  const reports = journal.boundary.asObserver('Keeping the history for reports', () =>
    openReports(services, { nodes, jobs, scheduler }),
  );

  const parts = { ...base, ...openNodeManagement({ ...base, workload: jobs.workload }), jobs };

  const usersOfGroup = groupUsers(jobs, parts.templates, reports);
  const backups = openBackups(services, nodes, jobs);
  const mail = journal.boundary.asObserver('Writing mail', () => openMail(services, nodes, jobs, backups));
  const monitoring = journal.boundary.asObserver('Counting for Prometheus', () =>
    openMonitoring({ ...parts, backups, mail }),
  );
  const slurm: Slurm = openSlurm({ ...parts, usersOfGroup });
  const connections = new Connections({ ...parts, restoredAttempts: backups.restoredAttempts });

  const handlers: Cluster['handlers'] = {
    ...accountCheckHandlers(services, base),
    ...backups.handlers,
    ...clusrunHandlers(services, nodes, jobs),
    ...clusterHandlers(services, head, nodes, jobs, access.directory),
    ...directoryHandlers(services, access),
    ...groupHandlers(services, nodes, usersOfGroup),
    ...jobHandlers(services, { ...parts, coreMsOf: reports.coreMsOf }),
    ...joiningHandlers(parts),
    ...logHandlers(services, {
      ...parts,
      secrets: () => [access.directory.setup?.password ?? '', mail.server.password],
    }),
    ...logonHandlers(services, access),
    ...mail.handlers,
    ...nodeHandlers(parts),
    ...openDiagnostics(parts),
    ...openInputs(services, jobs),
    ...journal.boundary.asObserver('Counting for metrics', () => openMetrics(services, nodes, jobs)),
    ...openMpi(services, jobs),
    ...packageHandlers(parts),
    ...policyHandlers(services, parts),
    ...preferenceHandlers(services, access.users),
    ...provisioningHandlers(parts, slurm.partitionsNaming),
    ...reports.handlers,
    ...slurm.handlers,
    ...tokenHandlers(services, access),
    ...userHandlers(services, {
      ...access,
      ...head,
      headAddresses: () => head.network.addressesIn(settings.parameters.HeadAddresses),
      ownedJobs: jobs.commands,
      usage: jobs.ownerLimits,
    }),
  };
  const { joining, packages } = parts;
  return {
    ...access,
    services,
    nodes,
    systemCommands,
    jobs,
    joining,
    packages,
    backups,
    monitoring,
    connections,
    handlers,
  };
}
