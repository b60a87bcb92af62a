/** What a step of a sweep over lines adds to its attempt's order. */
import type { AttemptOrder } from '../../../contract/node-protocol.ts';
import { fillPlain, hasPlaceholder, namePartsOf, secondShellFault } from '../../../formats/placeholders.ts';
import type { TaskSettings } from '../../../model/task-properties.ts';

/**
 * Gives the order its line, or returns why the step must not start. The command is checked here as well as when it is
 * typed, since it may have been changed after the lines were stored.
 */
export function addInput(
  order: AttemptOrder,
  { commandLine, environment, worker }: TaskSettings,
  line: string | undefined,
  platform: 'linux' | 'windows',
): string | undefined {
  if (line === undefined) return 'The task was not started, because its line of input is not stored.';
  order.input = line;
  // A worker reads the line, and nothing of its task is filled in.
  if (worker) return undefined;
  const fault = secondShellFault(commandLine, [line]);
  if (fault) return `The task was not started. ${fault}`;
  // Only the task's own variables are filled in, and the node cannot tell those from the job's.
  for (const [name, value] of Object.entries(environment))
    if (hasPlaceholder(value)) order.environment[name] = fillPlain(value, namePartsOf(line, platform));
  return undefined;
}
