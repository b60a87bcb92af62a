import type { TestResult } from '../../../core/model/diagnostics.ts';

/** The results behind each item of the tree. */
export const outcomes: Record<string, TestResult[]> = {
  Failures: ['Failure', 'FailedToRun'],
  Warnings: ['Warning'],
  Successes: ['Success', 'Complete'],
};
