import { expect, test } from 'vitest';
import { methods } from '../../../contract/api.ts';
import { validate } from '../../../contract/validate.ts';
import { validateInSteps } from './validate-in-steps.ts';

const tasks = Array.from({ length: 1500 }, (_, index) => ({ commandLine: `solve ${index}` }));

test.each([
  ['jobs.create', { tasks }],
  ['jobs.create', { tasks: tasks.with(1400, { commandLine: 7 }) }],
  ['jobs.create', { tasks: tasks.with(1400, null) }],
  ['jobs.create', { tasks, submit: 'yes' }],
  ['jobs.create', { tasks: Array(200_001).fill({}) }],
  ['jobs.edit', { jobId: 1, tasks: tasks.map((settings) => ({ settings, unknown: 1 })) }],
  ['jobs.edit', { jobId: 1, removeTasks: [...Array(1500).fill(1), 0] }],
])('%s has the same outcome in steps as at once (%#)', async (name, given) => {
  const outcome = async (check) => {
    try {
      return await check(methods[name].input, given);
    } catch ({ message, field }) {
      return { message, field };
    }
  };
  expect(await outcome(validateInSteps)).toEqual(await outcome(validate));
});
