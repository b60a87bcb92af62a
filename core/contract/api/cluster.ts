import { z } from 'zod';
import { clusterParameters, type ClusterParameters } from '../../model/cluster-parameters.ts';
import type { JobState } from '../../model/job-state.ts';
import type { NodeHealth, NodeState } from '../../model/node.ts';
import type { Variables } from '../../model/property.ts';
import type { Caller } from '../../model/roles.ts';
import type { Topic } from '../api.ts';
import { flag, nothing } from '../inputs.ts';
import { method, readCluster } from '../method.ts';
import { editSchema } from '../revision.ts';
import { settingsSchema, environmentSchema } from '../settings-schema.ts';

export interface ClusterSummary {
  name: string;
  version: string;
  caller: Caller;
  /** Whether directory sign-in is set up. */
  hasDirectory: boolean;
  /** Batch jobs only. */
  jobs: Partial<Record<JobState, number>>;
  myJobs: Partial<Record<JobState, number>>;
  tasks: { queued: number; running: number };
  nodes: {
    total: number;
    unreachable: number;
    byState: Partial<Record<NodeState, number>>;
    byHealth: Partial<Record<NodeHealth, number>>;
  };
  cores: { total: number; busy: number; idle: number; offline: number };
}

/** Something in the head that has thrown in the last hour. */
export interface Fault {
  /** What failed, such as "Scheduling job 7". */
  source: string;
  message: string;
  count: number;
  lastTime: number;
  /** Set while the source is suspended. */
  retryTime: number | null;
}

export interface Changes {
  version: string;
  /** Null when anything may have changed, as on the first call or after the head restarted. */
  topics: Topic[] | null;
}

export const clusterMethods = {
  'cluster.summary': method(readCluster, nothing).returns<ClusterSummary>(),
  /** Answers when something has changed since that version, or after 25 seconds. */
  'cluster.changes': method('view', z.object({ since: z.string().max(64).nullable() })).returns<Changes>(),
  'cluster.faults': method('administer', nothing).returns<Fault[]>(),
  /** Only an administrator is shown those that are command lines, which may hold a password. Others get "(hidden)". */
  'cluster.parameters': method(readCluster, nothing).returns<ClusterParameters>(),
  'cluster.setParameters': method('administer', settingsSchema(clusterParameters)).returns(),
  'cluster.editParameters': method('administer', editSchema(settingsSchema(clusterParameters))).returns(),
  /** They may hold secrets, so they are shown only to those whose tasks would get them anyway. */
  'cluster.environment': method({ permission: 'submit', fromTask: 'read' }, nothing).returns<Variables>(),
  /** An empty value unsets the variable. */
  'cluster.setEnvironment': method('administer', environmentSchema).returns(),
  'cluster.editEnvironment': method('administer', editSchema(environmentSchema)).returns(),
  /** Refuses while tasks run. With `force` they are ended, and requeued if rerunnable. The head then exits. */
  'cluster.stop': method('administer', z.object({ force: flag })).returns(),
  /** Writes example log files into the data folder and submits the job that counts their hits. */
  'cluster.runLab': method('administer', nothing).returns<{ jobId: number; folder: string }>(),
};
