import type { Services } from '../services.ts';
import { keepActivityLogs } from './activity-log.ts';
import { keepEventLogs } from './event-logs.ts';
import { cleanUpLogs } from './log-clean-up.ts';
import { LogWriter } from './log-writer.ts';
import { Operations } from './operations.ts';
import { recordUserOperations } from './user-operations.ts';

export interface Logs {
  writer: LogWriter;
  operations: Operations;
}

export function openLogs(services: Services): Logs {
  const writer = new LogWriter(services);
  const operations = new Operations(services, writer);
  keepActivityLogs(services.journal, writer);
  keepEventLogs(services, writer);
  recordUserOperations(services.journal, operations);
  cleanUpLogs(services);
  return { writer, operations };
}
