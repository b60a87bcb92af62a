import { command, type Family } from '../../command.ts';
import { taskAddressFrom } from '../../ids.ts';
import { flag, text } from '../../options.ts';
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
  summary: 'Run a task of a running job again.',
  operands,
  examples: ['task requeue 12.1.7'],
  run: async ({ operands: [id] }, context) => context.api('tasks.requeue', await taskAddressFrom(id, context)),
});

export const task: Family = {
  summary: 'View and control single tasks.',
  commands: { view, output, cancel, finish, requeue },
};
