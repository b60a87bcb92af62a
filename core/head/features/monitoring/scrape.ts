/** The metrics, as docs/monitoring.md lists them. No label names a node, job or user, so their number is fixed. */
import type { MetricFamily, Sample } from '../../../formats/prometheus.ts';
import { version } from '../../../host/installation.ts';
import type { EndState } from '../../../model/job-state.ts';
import { nodeHealths, nodeStates } from '../../../model/node.ts';
import { census, type Jobs } from '../../jobs/index.ts';
import type { Services } from '../../kernel/index.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import type { Backups } from '../backup/index.ts';
import type { Mail } from '../mail/index.ts';

export interface ScrapeParts extends Services {
  nodes: Nodes;
  jobs: Jobs;
  backups: Backups;
  mail: Mail;
}

/** What has been counted since the cluster was opened. */
export interface Tallies {
  endedJobs: Record<EndState, number>;
  endedAttempts: Record<'Finished' | 'Failed' | 'Requeued', number>;
  /** Each counts the commits that took at most its bound. */
  commitBuckets: { bound: number; count: number }[];
  commitSeconds: number;
}

const activeStates = ['Configuring', 'Queued', 'Running', 'Finishing', 'Canceling'];

function family(type: MetricFamily['type'], name: string, help: string, samples: Sample[] | number): MetricFamily {
  return { name: `drover_${name}`, type, help, samples: typeof samples === 'number' ? [{ value: samples }] : samples };
}

function gauge(name: string, help: string, samples: Sample[] | number): MetricFamily {
  return family('gauge', name, help, samples);
}

/** Dashboards know these by the names that Prometheus's own libraries give them. */
function processGauge(name: string, help: string, value: number): MetricFamily {
  return { name: `process_${name}`, type: 'gauge', help, samples: [{ value }] };
}

/** Every key gets a sample, since a series that is absent at zero breaks sums and alerts. */
function by(
  label: string,
  counts: Partial<Record<string, number>>,
  keys: readonly string[] = Object.keys(counts),
): Sample[] {
  return keys.map((key) => ({ labels: { [label]: key.toLowerCase() }, value: counts[key] ?? 0 }));
}

function oldestWaitSeconds(jobs: Jobs): number {
  const now = Date.now();
  let oldest = now;
  for (const job of jobs.registry.live.values()) {
    const { state, type, submitTime } = job;
    if (state === 'Queued' && type === 'Batch' && submitTime !== null && submitTime < oldest && !job.startHold)
      oldest = submitTime;
  }
  return (now - oldest) / 1000;
}

function commitSamples({ commitBuckets, commitSeconds }: Tallies): Sample[] {
  return [
    ...commitBuckets.map(({ bound, count }) => ({
      suffix: '_bucket',
      labels: { le: bound === Infinity ? '+Inf' : String(bound) },
      value: count,
    })),
    { suffix: '_sum', value: commitSeconds },
    { suffix: '_count', value: commitBuckets.at(-1)?.count ?? 0 },
  ];
}

export function scrape({ journal, nodes, jobs, backups, mail }: ScrapeParts, tallies: Tallies): MetricFamily[] {
  const counts = census(nodes.all(), jobs);
  const missing = nodes.all().filter(({ isMissing }) => isMissing);
  const { endedJobs, endedAttempts } = tallies;
  return [
    gauge('build_info', "The head's release.", [{ labels: { version }, value: 1 }]),
    gauge('nodes', 'Nodes in each state.', by('state', counts.nodes.byState, nodeStates)),
    gauge('nodes_by_health', 'Nodes of each health.', by('health', counts.nodes.byHealth, nodeHealths)),
    gauge('nodes_unreachable', 'Nodes that are unreachable, and neither offline nor restarting.', missing.length),
    gauge('cores', 'Cores in each state.', by('state', counts.cores, ['busy', 'idle', 'offline'])),
    gauge('jobs', 'Jobs that have not ended, in each state.', by('state', counts.jobs, activeStates)),
    gauge('tasks', 'Tasks of submitted jobs, in each state.', by('state', counts.tasks)),
    gauge(
      'queue_oldest_wait_seconds',
      'Time since the oldest queued job that is not held was submitted.',
      oldestWaitSeconds(jobs),
    ),
    family('counter', 'jobs_ended_total', 'Jobs that have ended, by state.', by('state', endedJobs)),
    family(
      'counter',
      'task_attempts_total',
      'Runs of tasks that have ended, by outcome.',
      by('outcome', endedAttempts),
    ),
    family('histogram', 'commit_duration_seconds', 'Time to decide and store a transaction.', commitSamples(tallies)),
    gauge('last_backup_timestamp_seconds', 'Time of the latest automatic backup, or 0.', backups.latestTime() / 1000),
    gauge('disk_full', 'Whether the head is read-only because its disk is full.', Number(journal.isDiskFull)),
    gauge('recent_faults', 'Parts of the head that have failed in the last hour.', journal.faults.list().length),
    gauge('outbox_messages', 'Messages that wait to be sent.', by('channel', mail.waitingCounts())),
    processGauge('resident_memory_bytes', "The head's resident memory.", process.memoryUsage.rss()),
    processGauge('start_time_seconds', 'Time at which the head started.', performance.timeOrigin / 1000),
  ];
}
