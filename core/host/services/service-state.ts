import { Refusal } from '../../model/refusal.ts';
import { callManager, localApi } from '../client/local-api.ts';
import type { DataFolder } from '../folder/data-folder.ts';
import { readPidFile, type ServiceName } from './pid-file.ts';

/** A service that accepts a connection but does not answer within this time is considered frozen. */
export const answerWithinMs = 5000;

export interface ServiceState {
  pid: number;
  answers: boolean;
}

class NotAnswering extends Refusal {
  constructor(folder: DataFolder, service: ServiceName, pid: number) {
    super(
      'unavailable',
      `The ${service} in ${folder.path} (process ${pid}) does not answer. If it is not merely busy, end it with "drover stop --force".`,
    );
  }
}

/** Null if the service is not running. That is tested on its socket, since a pid file may be stale or copied. */
export async function serviceState(folder: DataFolder, service: ServiceName): Promise<ServiceState | null> {
  const timeout = AbortSignal.timeout(answerWithinMs);
  let answers = true;
  try {
    if (service === 'head') await localApi(folder)('cluster.environment', {}, timeout);
    else await callManager(folder, 'status', {}, timeout);
  } catch (error) {
    if (error instanceof Refusal && (error.code === 'unavailable' || error.code === 'unauthenticated')) return null;
    // EAGAIN means that the socket's queue is full of earlier callers.
    if (!timeout.aborted && (error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    answers = false;
  }
  const pidFile = readPidFile(folder, service);
  return pidFile ? { pid: pidFile.pid, answers } : null;
}

/** Whether the service runs. Rejects if it does not answer. */
export async function checkRunning(folder: DataFolder, service: ServiceName): Promise<boolean> {
  const state = await serviceState(folder, service);
  if (state?.answers === false) throw new NotAnswering(folder, service, state.pid);
  return state !== null;
}
