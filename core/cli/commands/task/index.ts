/** The `task` commands, which view and control a single task or sub-task. */
import { fixableProperties, taskProperties } from '../../../model/task-properties.ts';
import { command, type CommandGroup } from '../../command.ts';
import { usageError } from '../../parsing/errors.ts';
import { taskAddressFrom } from '../../parsing/ids.ts';
import { flag, text } from '../../parsing/options.ts';
import { optionsOf, settingsFrom } from '../../parsing/property-options.ts';
import { scriptCommand, scriptOption, typedTask } from '../job/tasks-from.ts';
import { output } from './output.ts';
import { view } from './view.ts';

const operands = ['JOB.TASK[.SUBTASK]'];
const message = text('TEXT', 'Why, for those who look at the task.');

const cancel = command({
  summary: 'Cancel a task, and end every process that it started.',
  operands,
  options: { message, force: flag('Kill it with no grace period.') },
  examples: ['task cancel 12.1 /message:"Wrong input"'],
  run: async ({ operands: [id], options }, context) =>
    context.api('tasks.cancel', { ...(await taskAddressFrom(id, context)), ...options }),
});

const finish = command({
  summary: 'Stop a running or queued task and count it as Finished.',
  operands,
  options: { message },
  examples: ['task finish 12.1'],
  run: async ({ operands: [id], options }, context) =>
    context.api('tasks.finish', { ...(await taskAddressFrom(id, context)), ...options }),
});

const requeue = command({
  summary: 'Run a task again, even one that finished.',
  notes: [
    'Of a sweep, only the sub-tasks that failed or were canceled run again, if there are any. A job that has ended is queued again for this task alone, and for the skipped tasks that depend on it.',
    'Once the job has ended, /workdir, /runtime and a command after the options change the tasks that are requeued.',
  ],
  operands,
  takesCommand: true,
  options: {
    alike: flag('Requeue every sub-task that failed as this one did: its group in "job view".'),
    ...optionsOf(fixableProperties),
  },
  examples: ['task requeue 12.1.7', "task requeue 12.1.7 /alike /workdir:. './solve.sh case-*'"],
  async run({ operands: [id], options, words }, context) {
    const target = { ...(await taskAddressFrom(id, context)), alike: options.alike };
    const settings = await typedTask(settingsFrom(fixableProperties, options), words, context);
    if (Object.keys(settings).length === 0) await context.api('tasks.requeue', target);
    else await context.api('tasks.modifyAndRequeue', { ...target, settings });
  },
});

const modify = command({
  summary: 'Change a task of a job that is not yet submitted, or that failed or was canceled.',
  notes: [
    'A command after the options takes the place of the old one, and of a stored script unless it begins with its name.',
  ],
  operands: ['JOB.TASK'],
  takesCommand: true,
  brief: true,
  options: { script: scriptOption, ...optionsOf(taskProperties) },
  examples: ['task modify 12.2 /depend:Mesh', 'task modify 12.1 ./solve.sh wing.msh'],
  async run({ operands: [id], options, words }, context) {
    const address = await taskAddressFrom(id, context);
    if (address.subtask)
      throw usageError(`The sub-tasks of a task share its properties. Name task ${address.jobId}.${address.task}.`);
    const given = settingsFrom(taskProperties, options);
    const stored = options.script === undefined ? null : await scriptCommand(options.script, words, context);
    const settings = await (stored
      ? typedTask({ ...given, script: stored.script }, stored.words, stored.context)
      : typedTask(given, words, context));
    if (Object.keys(settings).length === 0) throw usageError('Nothing is to be changed. Give an option or a command.');
    await context.api('tasks.modify', { ...address, settings });
  },
});

export const task: CommandGroup = {
  summary: 'View and control single tasks.',
  commands: { view, output, modify, cancel, finish, requeue },
};
