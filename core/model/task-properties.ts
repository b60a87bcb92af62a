import { limits } from './limits.ts';
import {
  choice,
  command,
  defaultsOf,
  integer,
  megabytes,
  optional,
  plain,
  script,
  sizeOptions,
  text,
  type ValuesOf,
} from './property.ts';
import { variablesFault } from './variables/built-in.ts';

export const taskTypes = ['Basic', 'ParametricSweep', 'NodePrep', 'NodeRelease', 'Service'] as const;
export type TaskType = (typeof taskTypes)[number];

export const taskProperties = {
  name: text(256, '', {
    label: 'Task Name',
    options: ['name'],
    help: 'The name that other tasks depend on. Tasks may share one.',
  }),
  commandLine: command({
    label: 'Command Line',
    help: 'What to run, as bash or cmd reads it.',
  }),
  script: script({
    label: 'Script',
    help: "A script to store with the task. The command line is then the script's name and its arguments.",
  }),
  type: choice(taskTypes, 'Basic', { label: 'Type', options: ['type'], help: 'How often and where the command runs.' }),
  sweep: optional('sweep', {
    label: 'Sweep',
    options: ['parametric'],
    help: 'Run once for each index, with the index in place of each *. Write {*} for a plain asterisk.',
  }),
  worker: plain('flag', false, {
    label: 'Worker',
    options: ['worker'],
    help: 'Start the command once for each slot, and give it each step of the sweep as a line of input.',
  }),
  size: optional('size', {
    label: 'Resource Request',
    options: Object.keys(sizeOptions),
    help: "The least and the most that the task runs with. * takes all that the job can get. Unset, one of the job's units.",
  }),
  memory: megabytes(1, {
    label: 'Memory Limit (MB)',
    options: ['memory'],
    help: 'Megabytes to reserve for the task, which fails if it uses more.',
  }),
  coresPerGpu: integer([1, limits.coresPerNode], null, {
    label: 'Cores Per GPU',
    options: ['corespergpu'],
    help: 'The fewest cores that the task needs with each GPU.',
  }),
  exclusive: plain('flag', false, {
    label: 'Exclusive',
    options: ['exclusive'],
    help: 'No other task of the job runs on its nodes.',
  }),
  requiredNodes: plain('names', [], {
    label: 'Required Nodes',
    options: ['requirednodes'],
    help: 'The task runs on all of these nodes.',
  }),
  dependsOn: plain('names', [], {
    label: 'Depends On',
    options: ['depend'],
    help: 'Start when the tasks with these names have ended.',
  }),

  workDirectory: text(limits.pathLength, '', {
    label: 'Working Directory',
    options: ['workdir'],
    help: "The folder to run in. Unset, the user's home on the node.",
  }),
  stdin: text(limits.pathLength, '', {
    label: 'Standard Input',
    options: ['stdin'],
    help: 'The file to read input from.',
  }),
  stdout: text(limits.pathLength, '', {
    label: 'Standard Output',
    options: ['stdout'],
    help: 'The file to write output to. Unset, the cluster keeps it.',
  }),
  stderr: text(limits.pathLength, '', {
    label: 'Standard Error',
    options: ['stderr'],
    help: 'The file to write errors to. Unset, the cluster keeps them with the output.',
  }),
  environment: plain(
    'variables',
    {},
    {
      label: 'Environment Variables',
      options: ['env'],
      help: "Variables for this task, over the job's.",
      fault: variablesFault,
    },
  ),
  customProperties: plain(
    'variables',
    {},
    { label: 'Custom Properties', help: 'Names and values that are kept with the task.' },
  ),
  traceMpi: plain('flag', false, {
    label: 'Trace MPI',
    options: ['trace'],
    help: 'Record the MPI calls of what its mpiexec starts, in its working directory.',
  }),

  runTime: optional('duration', {
    label: 'Run Time',
    options: ['runtime'],
    help: 'The task fails when it has run this long.',
  }),
  rerunnable: plain('flag', true, {
    label: 'Rerunnable',
    options: ['rerunnable'],
    help: 'The task may run again after it is preempted or its node is lost.',
  }),
  validExitCodes: optional('exitCodes', {
    label: 'Valid Exit Codes',
    options: ['validexitcodes'],
    help: "The exit codes that mean success. Unset, the job's.",
  }),
  failJobOnFailureCount: integer([1, limits.subtasksPerTask], null, {
    label: 'Fail Job After',
    options: ['failjobonfailurecount'],
    help: 'Stop the job when this many of its sub-tasks have failed.',
  }),
};

export type TaskSettings = ValuesOf<typeof taskProperties>;
export const taskDefaults: TaskSettings = defaultsOf(taskProperties);

/** The settings that are in force. A task that is given a range and no type is a sweep. */
export function settingsFrom(given: Partial<TaskSettings>): TaskSettings {
  return { ...taskDefaults, type: given.sweep ? 'ParametricSweep' : 'Basic', ...given };
}

/** The megabytes that the task reserves with each of its units. */
export function memoryPerUnit({ memory, size }: TaskSettings): number {
  return Math.ceil((memory ?? 0) / (size?.min ?? 1));
}

const { commandLine, workDirectory, stdin, environment, runTime } = taskProperties;
/** What may be set on a command that runs outside the queue. */
export const clusrunProperties = { commandLine, workDirectory, stdin, environment, runTime };
/** What may be changed on a task as it is requeued. */
export const fixableProperties = { commandLine, workDirectory, runTime };
