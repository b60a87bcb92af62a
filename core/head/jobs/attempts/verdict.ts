import type { Leftovers, Outcome } from '../../../contract/node-reports.ts';
import type { ExitCodes } from '../../../model/property.ts';
import { runTimeReason } from '../../../model/stop-reason.ts';
import { listed } from '../../../model/wording.ts';
import type { AttemptResult, StopIntent } from '../state/attempt.ts';
import type { AttemptHistory, RetryKind } from '../state/subtask.ts';
import { memoryExcessText } from './memory.ts';

/** How an attempt came to an end: as its node reports, or with no report at all. */
export type AttemptEnd = Outcome | { type: 'lost'; message: string };

export interface RetryRules {
  validExitCodes: ExitCodes;
  /** Whether the sub-task may have another attempt at all. */
  rerunnable: boolean;
  /** The node lacks what the task needs, and another may have it. */
  triesElsewhere?: boolean;
  /** The attempt is older than a restore, so a head that was lost may have ordered its stop. */
  predatesRestore?: boolean;
  failureRetries: number;
  faultRetries: number;
  runTimeSeconds: number | null;
}

export interface AttemptVerdict extends Pick<AttemptResult, 'state' | 'exitCode' | 'message'> {
  /** Which of the sub-task's retries this uses up. */
  costs: RetryKind | null;
}

/** Empty if the task left nothing running. */
export function leftoversText(leftovers: Leftovers | undefined): string {
  if (!leftovers) return '';
  const processes = leftovers.count === 1 ? 'a process' : `${leftovers.count} processes`;
  return `Drover ended ${processes} (${listed(leftovers.programs)}) that the command left running. Make the command wait for its background work.`;
}

/** What an attempt's end means for its sub-task. A task that was stopped is never Finished, unless a user said so. */
export function judge(
  end: AttemptEnd,
  stop: StopIntent | null,
  history: AttemptHistory | null,
  rules: RetryRules,
): AttemptVerdict {
  const exitCode = 'exitCode' in end ? end.exitCode : null;
  const final = (state: AttemptVerdict['state'], message: string): AttemptVerdict => ({
    state,
    exitCode,
    message,
    costs: null,
  });
  const retried = (costs: RetryKind, allowed: boolean, limit: number, message: string): AttemptVerdict => {
    const again = allowed && (history?.[costs] ?? 0) < limit && (stop === null || stop.as === 'Requeued');
    return { state: again ? 'Requeued' : 'Failed', exitCode, message, costs };
  };
  const failure = (message: string): AttemptVerdict =>
    retried('failures', rules.rerunnable, rules.failureRetries, message);
  const fault = (message: string): AttemptVerdict => retried('faults', rules.rerunnable, rules.faultRetries, message);
  const asOrdered = ({ as, message, costsRetry }: StopIntent): AttemptVerdict =>
    costsRetry ? fault(message) : final(as === 'Requeued' && !rules.rerunnable ? 'Failed' : as, message);

  if (stop?.discardsResult) return asOrdered(stop);
  switch (end.type) {
    case 'exited':
      return rules.validExitCodes.some(([from, to]) => end.exitCode >= from && end.exitCode <= to)
        ? final('Finished', leftoversText(end.leftovers))
        : failure(`The task exited with code ${end.exitCode}. ${leftoversText(end.leftovers)}`.trimEnd());
    case 'signaled':
      return failure(`The task was ended by ${end.signal}. ${leftoversText(end.leftovers)}`.trimEnd());
    case 'outputLost':
    case 'workerFailed':
      return failure(end.message);
    case 'unstartable':
      // It never ran, so this is safe even if it is not rerunnable.
      if (rules.triesElsewhere && (stop === null || stop.as === 'Requeued')) return final('Requeued', end.message);
      return end.fault === 'node' ? fault(end.message) : final('Failed', end.message);
    case 'lost':
      return stop ? asOrdered(stop) : fault(end.message);
    case 'stopped':
      if (stop) return asOrdered(stop);
      if (end.interruption) {
        // A range of valid codes is not meant to pass work that a shutdown cut short, but the code by itself is.
        const isNamed = rules.validExitCodes.some((range) => range.every((code) => code === end.exitCode));
        return isNamed ? final('Finished', '') : fault(end.interruption);
      }
      // Another attempt would meet the same limit, but may find a node with more to spare.
      if (end.memory?.cause === 'limit') return final('Failed', memoryExcessText(end.memory));
      if (end.memory) return failure(memoryExcessText(end.memory));
      if (end.cause === 'runTime') {
        const passed = runTimeReason('task', rules.runTimeSeconds ?? 0);
        return final('Failed', end.advice ? `${passed} ${end.advice}` : passed);
      }
      if (end.cause === 'lease')
        return fault('The task was ended because its node was cut off for longer than its lease.');
      return fault(
        rules.predatesRestore
          ? 'The cluster was restored from a backup. The task was ended by an order that the backup lacks, such as a cancel, or because its node was stopped.'
          : 'The task was ended because its node was stopped.',
      );
  }
}
