import type { AttemptOrder, Launch } from '../../../contract/node-protocol.ts';
import type { Variables } from '../../../model/property.ts';
import { indexOf } from '../../../model/sweep.ts';
import { isBuiltIn } from '../../../model/variables/built-in.ts';
import { isExtension, splitExtensions } from '../../../model/variables/extend.ts';
import { mergeVariables } from '../../../model/variables/merge.ts';
import type { ClusterSettings } from '../../kernel/settings.ts';
import { slotOf, type Attempt } from '../state/attempt.ts';
import type { Task } from '../state/task.ts';
import { memoryOn } from './memory.ts';

const unlimited = 2 ** 31 - 1;

function flag(value: boolean): string {
  return value ? 'True' : 'False';
}

/** Whether the task's attempts may wait at a node, and take over each other's slots there without the head. */
export function canBeSentAhead({ job, settings, maxUnits, isOpenEnded }: Task): boolean {
  // A job that stops at a failure must start nothing after it, which only the head can see to.
  const stopsAtFailure = job.settings.failOnTaskFailure || settings.failJobOnFailureCount !== null;
  const fitsAnySlot = maxUnits === 1 && !settings.exclusive && settings.requiredNodes.length === 0;
  return fitsAnySlot && !isOpenEnded && !stopsAtFailure;
}

/** Whether the task may be a follower, or the parent of one. A node can lose both ends, so both must be rerunnable. */
export function canBeChained(task: Task): boolean {
  return task.settings.type === 'Basic' && task.settings.rerunnable && canBeSentAhead(task);
}

export function runTimeOf({ settings }: Task, cluster: ClusterSettings): number | null {
  return settings.type === 'NodeRelease'
    ? Math.min(settings.runTime ?? Infinity, cluster.parameters.NodeReleaseTaskTimeout)
    : settings.runTime;
}

export interface LaunchSite {
  headName: string;
  account: string | null;
  /** The head's own node is never cut off from it, so nothing there needs a lease. */
  remote: boolean;
  nodeCores: number;
}

function sharingOf(
  task: Task,
  { parameters: { AffinityType } }: ClusterSettings,
  nodeCores: number,
): Launch['sharing'] {
  const { job, settings } = task;
  if (job.type === 'Admin') return undefined;
  const { exclusive } = job.settings;
  const isOnlyTask = (): boolean =>
    settings.type === 'Basic' && job.tasks.every((other) => other === task || other.isNodeTask);
  return {
    nodeCores,
    isBound: AffinityType === 'AllJobs' || (AffinityType === 'NonExclusiveJobs' && !exclusive),
    isAlone: job.unit === 'Node' || (exclusive && (settings.exclusive || task.isNodeTask || isOnlyTask())),
    usesGpus: job.unit === 'Gpu',
  };
}

export function launchOf(
  task: Task,
  cluster: ClusterSettings,
  { headName, account, remote, nodeCores }: LaunchSite,
): Launch {
  const { job, settings } = task;
  const { TaskOutputLimit, TaskLease, TaskLeaseFreedAfter } = cluster.parameters;
  const hasLane = canBeSentAhead(task);
  const validExitCodes = settings.validExitCodes ?? job.settings.validExitCodes;
  const isOnlyZeroValid = validExitCodes.length === 1 && validExitCodes[0]!.every((code) => code === 0);
  const { plain, extensions } = splitExtensions(job.settings.environment, settings.environment);
  return {
    commandLine: settings.commandLine,
    script: settings.script || undefined,
    extensions: extensions.length > 0 ? extensions : undefined,
    workDirectory: settings.workDirectory,
    stdin: settings.stdin,
    stdout: settings.stdout,
    stderr: settings.stderr,
    environment: {
      ...mergeVariables(cluster.environment, ...plain),
      CCP_JOBID: String(job.id),
      CCP_JOBNAME: job.settings.name,
      CCP_JOBTYPE: job.type,
      CCP_JOBTEMPLATE: job.settings.template,
      CCP_TASKID: String(task.number),
      CCP_TASKSYSTEMID: String(task.id),
      CCP_TASKCONTEXT: `${job.id}.${task.id}`,
      CCP_RUNTIME: String(settings.runTime ?? job.settings.runTime ?? unlimited),
      CCP_EXCLUSIVE: flag(settings.exclusive),
      CCP_RERUNNABLE: flag(settings.rerunnable),
      CCP_RETRY_COUNT: '0',
      CCP_SCHEDULER: headName,
      CCP_CLUSTER_NAME: cluster.clusterName,
    },
    account,
    runTimeSeconds: runTimeOf(task, cluster),
    graceMs: cluster.graceMs,
    outputLimitBytes: TaskOutputLimit * 1024 * 1024,
    lease: remote && settings.rerunnable ? { ms: TaskLease * 1000, freedAfterMs: TaskLeaseFreedAfter * 1000 } : null,
    lane: hasLane ? job.id : null,
    validExitCodes: hasLane && !isOnlyZeroValid ? validExitCodes : undefined,
    neverRerun: (hasLane && !settings.rerunnable) || undefined,
    ...(settings.worker && { worker: true }),
    traced: settings.traceMpi,
    sharing: sharingOf(task, cluster, nodeCores),
  };
}

/** A node's variables override the cluster's, and give way to the job's, the task's and Drover's own. */
export function inheritedBy({ job, settings }: Task, nodeVariables: Variables): Variables {
  if (Object.keys(nodeVariables).length === 0) return {};
  const replaces = (variables: Variables, name: string): boolean =>
    Object.hasOwn(variables, name) && !isExtension(name, variables[name]!);
  const isOverridden = (name: string): boolean =>
    isBuiltIn(name) || replaces(job.settings.environment, name) || replaces(settings.environment, name);
  return Object.fromEntries(Object.entries(nodeVariables).filter(([name]) => !isOverridden(name)));
}

export function orderOf(attempt: Attempt, nodeVariables: Variables): AttemptOrder {
  const { task, number, history, state } = attempt.subtask;
  const { type } = task.settings;
  const environment = inheritedBy(task, nodeVariables);
  environment['CCP_TASKINSTANCEID'] = String(type === 'Basic' ? 0 : number);
  if (history) environment['CCP_RETRY_COUNT'] = String(history.attempts);
  if (history && history.lastExitCode !== null) environment['CCP_TASK_PREV_EXITCODE'] = String(history.lastExitCode);
  return {
    id: attempt.id,
    index: indexOf(task.settings, number),
    environment,
    seat: state === 'Ahead' ? null : slotOf(attempt),
    memory: memoryOn(attempt.node, attempt),
    isolated: history && history.faults > 0 ? true : undefined,
  };
}
