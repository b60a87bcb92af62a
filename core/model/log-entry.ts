/** In order of TraceLevel 1 to 4. */
export const logLevels = ['Error', 'Warning', 'Information', 'Trace'] as const;
export type LogLevel = (typeof logLevels)[number];

/** The one shape of an entry, in every log. */
export interface LogEntry {
  /** Rises within one log, so it serves as the place to go on reading from. */
  id: number;
  time: number;
  level: LogLevel;
  source: string;
  message: string;
  jobId: number | null;
  node: string | null;
}

export const eventChannels = ['Cluster', 'Scheduler/Operational', 'Scheduler/Debug'] as const;
export type EventChannel = (typeof eventChannels)[number];

export const operationStates = ['Executing', 'Committed', 'FailedToExecute'] as const;
export type OperationState = (typeof operationStates)[number];
