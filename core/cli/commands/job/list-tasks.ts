import type { TaskRow } from '../../../contract/api/tasks.ts';
import { taskIdText, taskStates } from '../../../model/task-state.ts';
import { command } from '../../command.ts';
import type { Context } from '../../context.ts';
import { jobIdFrom } from '../../ids.ts';
import { fieldsOf, formatOption, prose, tableLines, viewLines, type Column } from '../../layout.ts';
import { allRows, stateFilter, stateOption, statesFrom } from '../../lists.ts';
import { flag } from '../../options.ts';
import { printLines } from '../../print.ts';
import { addressOf, outputField, recentOutput } from '../task/recent-output.ts';

const outputsAtOnce = 32;

const columns: Column<TaskRow>[] = [
  { title: 'Task Id', width: 12, grows: true, value: (task) => taskIdText(addressOf(task)) },
  { title: 'State', width: 11, value: (task) => task.state },
  { title: 'Task Name', width: 20, value: (task) => task.name },
  { title: 'Command Line', width: 44, value: (task) => task.commandLine },
  { title: 'Exit Code', width: 9, grows: true, value: (task) => task.exitCode },
];

/** Each output is a call of its own, so the records are printed as they come. */
async function printRecords(tasks: TaskRow[], context: Context): Promise<void> {
  for (let first = 0; first < tasks.length; first += outputsAtOnce) {
    const records = tasks.slice(first, first + outputsAtOnce).map(async (task) => {
      const output = outputField(await recentOutput(context.api, task));
      return ['', ...viewLines([...fieldsOf(columns, task), ['Error Message', prose(task.errorMessage)], output])];
    });
    await printLines(context, (await Promise.all(records)).flat().slice(first === 0 ? 1 : 0));
  }
}

export const listTasks = command({
  summary: "List a job's tasks.",
  operands: ['JOB'],
  options: {
    expand: flag('List sub-tasks in place of their tasks.'),
    state: stateOption(taskStates),
    format: formatOption('list'),
  },
  brief: true,
  examples: ['job listtasks 12 /expand /state:Failed', 'job listtasks 12 /format:table'],
  async run({ operands: [id], options: { expand, state, format }, json, show }, context) {
    const query = { jobId: await jobIdFrom(id, context), expand, filters: stateFilter(statesFrom(state, taskStates)) };
    const tasks = await allRows((page) => context.api('tasks.list', { ...page, ...query }));
    return json || format === 'table' ? show(tasks, () => tableLines(columns, tasks)) : printRecords(tasks, context);
  },
});
