import type { LogEntry, LogLevel } from '../../../model/log-entry.ts';
import { unitWords } from '../../../model/property.ts';
import { counted, listed } from '../../../model/wording.ts';
import type { Unit } from '../../../scheduler/types.ts';
import type { Users } from '../../access/users.ts';
import type { Job, Jobs, ReleaseCause } from '../../jobs/index.ts';
import type { Services } from '../../kernel/index.ts';
import type { NewEntry } from '../../kernel/log-writer.ts';
import type { Nodes } from '../../nodes/registry/index.ts';

export interface LogSources extends Services {
  nodes: Nodes;
  users: Users;
  jobs: Jobs;
}

const mirrorPrefix = 'Event: ';

/** Whether an entry of the head's service log only repeats one of the Cluster log. */
export function isMirrored({ message }: LogEntry): boolean {
  return message.startsWith(mirrorPrefix);
}

const releaseCauses: Record<ReleaseCause, string> = {
  ending: 'it is ending',
  unneeded: 'it has no task ready to run there',
  tooFew: 'it holds too little for its next task',
  reclaimed: 'it was preempted there, or the node has lost that hardware',
  outOfService: 'the node takes no work',
  left: 'it is done with that node',
  outlasts: 'the node will leave the cluster before its run time is up',
  excluded: 'it may not use that node',
  held: 'it is held',
  overbooked: 'the node has too little memory for what its tasks now reserve',
  yielded: 'another job has a better claim, or its owner is over the core limit',
};

function unitsText(job: Job, units: Unit[]): string {
  const places = [...Map.groupBy(units, (unit) => unit.node)].map(([node, own]) => {
    const cores = own.flatMap((unit) => unit.cores).sort((a, b) => a - b);
    return `${node} (${cores.length === 1 ? 'core' : 'cores'} ${cores.join(' ')})`;
  });
  return `${counted(units.length, unitWords[job.unit])} on ${listed(places)}`;
}

function keepClusterLog({ host, logs, nodes, users }: LogSources): void {
  const write = (node: string | undefined, message: string, level?: LogLevel): void => {
    logs.write('Cluster', { source: 'Management', node, message, level });
    host.log.write(level ?? 'Information', mirrorPrefix + message);
  };
  nodes.events.on('nodeAdded', ({ node }) => write(node.name, `Node ${node.name} was added to the cluster.`));
  nodes.events.on('nodeRemoved', ({ node }) => write(node.name, `Node ${node.name} was deleted from the cluster.`));
  users.events.on('loginFailed', ({ user, address }) =>
    write(undefined, `A login as ${user ?? 'an unknown user'} from ${address} failed.`, 'Warning'),
  );
  nodes.events.on('nodeProblemFound', ({ node, problem }) =>
    write(node.name, `Node ${node.name}: ${problem.message}`, problem.health),
  );
  nodes.events.on('nodeReachabilityChanged', ({ node: { name, reachable } }) =>
    reachable ? write(name, `Node ${name} is reachable.`) : write(name, `Node ${name} is unreachable.`, 'Error'),
  );
}

function keepOperationalLog({ logs, nodes, jobs }: LogSources): void {
  const write = (entry: NewEntry): void => logs.write('Scheduler/Operational', entry);
  jobs.events.on('jobStateChanged', ({ job, from }) =>
    write({ jobId: job.id, message: `Job ${job.id} went from ${from} to ${job.state}.` }),
  );
  nodes.events.on('nodeStateChanged', ({ node, from }) =>
    write({ node: node.name, message: `Node ${node.name} went from ${from} to ${node.state}.` }),
  );
}

function keepDebugLog({ settings, logs, jobs }: LogSources): void {
  // Entries are passed as functions, so that no text is built while the log is off.
  const write = (entry: () => NewEntry | null): void => {
    const made = settings.parameters.SchedulerDebugLogEnabled ? entry() : null;
    if (made) logs.write('Scheduler/Debug', { ...made, level: 'Trace' });
  };
  const lastReason = new WeakMap<Job, string>();
  settings.events.on('parametersChanged', ({ changed, by }) =>
    write(() => (changed.SchedulerDebugLogEnabled ? { message: `Debug logging was turned on by ${by}.` } : null)),
  );
  jobs.events.on('unitsGranted', ({ job, node, units, backfill }) =>
    write(() => {
      const rule =
        settings.parameters.SchedulingMode === 'Balanced'
          ? 'its minimum or its share calls for that'
          : 'it is the first in the queue that can run there';
      const why = backfill
        ? 'the node would idle while reserved for another job (backfill)'
        : `${rule}, at priority ${job.settings.priority}`;
      return {
        jobId: job.id,
        node,
        message: `Job ${job.id} gets ${unitsText(job, units)}, because ${why}. It now holds ${counted(job.allocation.cores, 'core')}.`,
      };
    }),
  );
  jobs.events.on('unitsReleased', ({ job, node, units, cause }) =>
    write(() => ({
      jobId: job.id,
      node,
      message: `Job ${job.id} gives up ${unitsText(job, units)}, because ${releaseCauses[cause]}.`,
    })),
  );
  jobs.events.on('attemptDispatched', ({ attempt: { subtask, node, units } }) =>
    write(() => {
      const { task, number } = subtask;
      return { jobId: task.job.id, node, message: `Task ${task.idText(number)} takes ${unitsText(task.job, units)}.` };
    }),
  );
  jobs.events.on('attemptEnded', ({ attempt: { subtask, node }, result }) =>
    write(() => {
      const { task, number } = subtask;
      const outcome = result ? `ended on ${node} as ${result.state}` : `came back from ${node} unstarted`;
      const message = `Task ${task.idText(number)} ${outcome}. ${result?.message ?? ''}`.trimEnd();
      return { jobId: task.job.id, node, message };
    }),
  );
  jobs.events.on('jobNoted', ({ job, message }) =>
    write(() => ({ jobId: job.id, message: `Job ${job.id}: ${message}` })),
  );
  jobs.events.on('jobWaits', ({ job, reason }) =>
    write(() => {
      const text = reason();
      if (text === lastReason.get(job)) return null;
      lastReason.set(job, text);
      return { jobId: job.id, message: `Job ${job.id} does not start. ${text}` };
    }),
  );
}

export function keepEventLogs(sources: LogSources): void {
  for (const keep of [keepClusterLog, keepOperationalLog, keepDebugLog]) keep(sources);
}
