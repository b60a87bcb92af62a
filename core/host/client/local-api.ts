/**
 * Calls the head and the node manager over their local sockets. The other files of this folder reach a remote head,
 * join a cluster and open the console.
 */
import { request } from 'node:http';
import type { Api } from '../../contract/api.ts';
import type { TaskOrigin } from '../../contract/task-calls.ts';
import { Refusal } from '../../model/refusal.ts';
import type { DataFolder } from '../folder/data-folder.ts';
import { readSettings } from '../folder/folder-settings.ts';
import { readMembership } from '../folder/membership.ts';
import { connectLocally, forgetIfReplaced } from '../services/local-socket.ts';
import { readPidFile, type ServiceName } from '../services/pid-file.ts';
import { callOver, NotSent, Unanswered } from './http-call.ts';
import { LoginFile } from './logins.ts';

/** In a folder without a cluster, "drover start" would make a second one, which is rarely what the caller wants. */
function whyNoHead(folder: DataFolder): string {
  const member = readMembership(folder);
  if (member)
    return `${folder.path} holds a node of ${member.cluster}. Run this on the head node, or use "drover login" and /scheduler.`;
  const stopped = `No head node is running in ${folder.path}.`;
  if (readSettings(folder)) return `${stopped} Start it with "drover start".`;
  const login = new LoginFile(process.env).all().find(({ token }) => token !== null);
  const advice = login
    ? `You are logged in to ${login.address}: set CCP_SCHEDULER=${login.address}, or add /scheduler:${login.address}.`
    : 'To reach yours, use its account, set DROVER_HOME or run "drover login". To make a new one, run "drover start".';
  return `${stopped} That folder holds no cluster. ${advice}`;
}

export class NotRunning extends NotSent {
  constructor(folder: DataFolder, service: ServiceName) {
    super(
      'unavailable',
      service === 'head'
        ? whyNoHead(folder)
        : `No node manager is running in ${folder.path}. Start it with "drover start".`,
    );
  }
}

export class Interrupted extends Unanswered {
  constructor(folder: DataFolder, service: ServiceName) {
    super('unavailable', `The ${service} in ${folder.path} stopped before it answered. Start it with "drover start".`);
  }
}

async function callService(
  folder: DataFolder,
  service: ServiceName,
  name: string,
  input: unknown,
  signal?: AbortSignal,
  origin?: TaskOrigin,
): Promise<unknown> {
  const pidFile = readPidFile(folder, service);
  if (!pidFile) throw new NotRunning(folder, service);
  try {
    forgetIfReplaced(folder);
    return await callOver(
      {
        request: (options) => request({ ...options, createConnection: () => connectLocally(folder, service) }),
        token: pidFile.token,
        origin,
      },
      name,
      input,
      signal,
    );
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ECONNREFUSED') throw new NotRunning(folder, service);
    if (code === 'ECONNRESET' || code === 'EPIPE') throw new Interrupted(folder, service);
    // A service that started between the reading of the token and the connection has refused the call unread.
    const isRefused = error instanceof Refusal && error.code === 'unauthenticated';
    if (isRefused && readPidFile(folder, service)?.token !== pidFile.token)
      return callService(folder, service, name, input, signal, origin);
    throw error;
  }
}

/** The API of the folder's head, as its owner, or for a task on the head's node. */
export function localApi(folder: DataFolder, origin?: TaskOrigin): Api {
  return ((name, input, signal) => callService(folder, 'head', name, input, signal, origin)) as Api;
}

/** What a node manager answers on its local socket, in the API's transport. */
export interface ManagerControl {
  status(input: object): { pid: number; connected: boolean; mismatch?: string };
  /** Reads the folder's settings again, and answers once the head has welcomed the node with them. */
  connect(input: object): void;
  /** Refuses while tasks run, unless forced. Answers once the tasks and the runners are gone, then exits. */
  stop(input: { force: boolean }): void;
}

export function callManager<Name extends keyof ManagerControl>(
  folder: DataFolder,
  name: Name,
  input: Parameters<ManagerControl[Name]>[0],
  signal?: AbortSignal,
): Promise<ReturnType<ManagerControl[Name]>> {
  return callService(folder, 'manager', name, input, signal) as Promise<ReturnType<ManagerControl[Name]>>;
}
