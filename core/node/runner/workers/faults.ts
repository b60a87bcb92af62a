/** What a user is told when a worker fails a step. */
import { doneVariable } from '../../../model/variables/built-in.ts';
import type { Exit } from '../platform.ts';

const howToEnd = `After each step it must print a line with the value of ${doneVariable}, a space and an exit code, and flush its output.`;

export const waitsForInput = `The worker waits for more input, but has not ended this step. ${howToEnd} The programs that it starts must not read its input.`;

export const endedTwice = `The worker ended this step twice. It must print ${doneVariable} once for each line that it reads.`;

/** Completes "A worker ...". */
export const endedTooMany = `ended more steps than it read, so the output and exit code of an earlier step may stand under the next. It must print ${doneVariable} once for each line that it reads`;

export const doesNotRead = 'The worker does not read its input. It must read one line for each step.';

export const endedNoStep = `Its worker had ended no step. ${howToEnd}`;

function howItEnded({ signal, exitCode }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;
}

export function exitedInStep(exit: Exit, wasRead: boolean): string {
  if (!wasRead)
    return `The worker ${howItEnded(exit)} before it read its first step. Its output may say why. It must stay, and read a line of its input for each step.`;
  return `The worker ${howItEnded(exit)} before it ended this step.${exit.exitCode === 0 ? ` ${howToEnd}` : ''}`;
}

/** Completes "A worker ...". Null if it left as it should. */
export function leftBadly(exit: Exit, wasKilled: boolean): string | null {
  const loss = 'What it had yet to save may be lost';
  if (wasKilled) return `did not exit at the end of its input, and was ended. ${loss}`;
  return exit.exitCode === 0 ? null : `${howItEnded(exit)} after its last step. ${loss}`;
}
