import { counted } from './wording.ts';

/** The message of a job or a task that a user has stopped. */
export function stopReason(as: 'Canceled' | 'Finished', by: string, message: string): string {
  return `${as} by ${by}.${message && ` ${message}`}`;
}

/** A task that is canceled while it runs is Failed, as in HPC Pack. Only its message tells it from one that failed. */
export function isCancelReason(message: string): boolean {
  return message.startsWith('Canceled by ');
}

export type RunTimeOwner = 'job' | 'task';

export function runTimeReason(owner: RunTimeOwner, seconds: number): string {
  return `The ${owner} passed its run time of ${counted(seconds, 'second')}.`;
}

/** Whose run time was passed, if the message holds a `runTimeReason`. */
export function passedRunTime(message: string): RunTimeOwner | undefined {
  return /The (job|task) passed its run time of /.exec(message)?.[1] as RunTimeOwner | undefined;
}
