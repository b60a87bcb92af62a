import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { DataFolder } from '../data-folder.ts';
import { connectLocally } from '../local-socket.ts';
import type { StartReport } from '../run-service.ts';
import type { ServiceName } from '../service-card.ts';

/** A service to launch, or `exit`, which is answered as the supervisor ends. */
export type SupervisorRequest = ServiceName | 'ping' | 'exit';

/** Null if the folder has no supervisor running. */
export async function askSupervisor(folder: DataFolder, request: SupervisorRequest): Promise<StartReport | null> {
  try {
    const socket = connectLocally(folder, 'supervisor');
    await once(socket, 'connect');
    socket.write(`${request}\n`);
    const answer = await text(socket);
    return answer === '' ? null : (JSON.parse(answer) as StartReport);
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(String((error as NodeJS.ErrnoException).code)))
      return null;
    throw error;
  }
}
