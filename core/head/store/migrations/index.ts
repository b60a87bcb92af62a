import type { Migrations } from '../database.ts';
import { allocations } from './0001/allocations.ts';
import { backup } from './0001/backup.ts';
import { cluster } from './0001/cluster.ts';
import { diagnostics } from './0001/diagnostics.ts';
import { history } from './0001/history.ts';
import { jobs } from './0001/jobs.ts';
import { logs } from './0001/logs.ts';
import { mpi } from './0001/mpi.ts';
import { mail } from './0001/mail.ts';
import { metrics } from './0001/metrics.ts';
import { nodes } from './0001/nodes.ts';
import { output } from './0001/output.ts';
import { policy } from './0001/policy.ts';
import { secrets } from './0001/secrets.ts';
import { slurm } from './0001/slurm.ts';
import { totals } from './0001/totals.ts';
import { views } from './0001/views.ts';

// A migration never changes once it is released. Times are milliseconds since 1970.
const clusterMigrations: Migrations = [
  [cluster, nodes, policy, jobs, logs, mail, diagnostics, mpi, slurm, allocations, history, totals, views, backup].join(
    '',
  ),
];

/** By the name of the file. */
export const databases = {
  'cluster.db': clusterMigrations,
  'metrics.db': [metrics],
  'output.db': [output],
  'secrets.db': [secrets],
} satisfies Record<string, Migrations>;
