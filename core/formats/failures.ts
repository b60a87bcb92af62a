/** The words for groups of failed sub-tasks, which the command line and the console share. */
import type { FailureGroup } from '../contract/api/failures.ts';
import { passedRunTime } from '../model/stop-reason.ts';
import { listed } from '../model/wording.ts';

/** `170 failed with exit code 127 on NODE3`, and then the reason if there is one. */
export function failureHeading({ count, exitCode, nodes, reason }: FailureGroup): string {
  // A task that was stopped has the exit code of the signal, which says nothing of the cause.
  const code = exitCode === null || passedRunTime(reason) ? '' : ` with exit code ${exitCode}`;
  const place = nodes === '' ? '' : ` on ${listed(nodes.split(','), 3)}`;
  return `${count.toLocaleString('en-US')} failed${code}${place}${reason && ` (${reason.replace(/\.$/, '')})`}`;
}

/** What stands between the heading and the last line. */
export function lineIntro({ lastLine, linesDiffer }: FailureGroup): string {
  if (lastLine === '') return '';
  return linesDiffer ? ', such as: ' : ': ';
}

/** `input a.dat`, cut to fit in a line with the rest. Empty if the example has no line of input. */
export function inputText({ input }: FailureGroup): string {
  if (input === null) return '';
  return `input ${input.length > 100 ? `${input.slice(0, 99)}…` : input}`;
}

export function otherFailuresText(others: number): string {
  return `${others.toLocaleString('en-US')} more failed in other ways.`;
}
