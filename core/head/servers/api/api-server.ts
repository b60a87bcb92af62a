/** Drover's own API over HTTP. The local socket, the console's port and the TLS port each serve one of these. */
import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type FastifyServerOptions,
} from 'fastify';
import { z } from 'zod';
import { originHeader, type TaskOrigin } from '../../../contract/task-calls.ts';
import { apiPath, refusalReply } from '../../../contract/transport.ts';
import { tooLarge } from '../../../host/client/http-call.ts';
import { DiskFull, isDiskFull } from '../../../host/folder/full-disk.ts';
import type { ServiceLog } from '../../../host/logs/service-log.ts';
import { limits } from '../../../model/limits.ts';
import { Refusal, type RefusalCode } from '../../../model/refusal.ts';
import type { Caller } from '../../../model/roles.ts';
import { checkRole } from '../../access/permissions.ts';
import { methodNamed, type Head } from '../../cluster/head.ts';
import type { NodeIdentity } from '../../nodes/link/node-link.ts';
import { maxInlineBytes, parseOnThread } from '../../kernel/parsing/parse.ts';
import { bearerIn } from '../credentials.ts';
import { sendResult } from './reply.ts';

export const statusOf: Record<RefusalCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  internal: 500,
  unavailable: 503,
};

/** Anybody may call the methods that hand out a credential, so an anonymous request must be small. */
const maxAnonymousBytes = 16 * 1024;
const anonymous: Caller = { name: '', role: null };

type ApiRequest = FastifyRequest<{ Params: { method: string } }>;

export function disconnectSignal({ raw }: FastifyReply): AbortSignal {
  const gone = new AbortController();
  if (raw.destroyed) gone.abort();
  else raw.on('close', () => raw.writableEnded || gone.abort());
  return gone.signal;
}

export function asRefusal(error: FastifyError, log: ServiceLog): Refusal {
  if (error instanceof Refusal) return error;
  if (isDiskFull(error)) return new DiskFull('it could not do that');
  if (error.statusCode === 413) return new Refusal('invalid', tooLarge);
  if (error.statusCode !== undefined && error.statusCode < 500) return new Refusal('invalid', error.message);
  log.error('A call failed', error);
  return new Refusal('internal', `The head node failed to answer (${error.message}). Its log has the details.`);
}

function originIn(header: string): TaskOrigin {
  try {
    return z.object({ jobId: z.int(), account: z.string().nullable() }).parse(JSON.parse(decodeURIComponent(header)));
  } catch {
    throw new Refusal('invalid', `The ${originHeader} header names no job and account.`);
  }
}

/** Look up who owns a bearer token. A node's token is valid only for calls on behalf of its tasks. */
export interface Authenticators {
  user: (token: string) => Caller | undefined;
  node?: (token: string) => NodeIdentity | undefined;
}

export function apiServer(
  head: Head,
  log: ServiceLog,
  authenticators: Authenticators,
  options: FastifyServerOptions = {},
): FastifyInstance {
  const server = Fastify({ bodyLimit: limits.requestBytes, forceCloseConnections: true, ...options });
  const callerOf = (request: FastifyRequest): Caller => {
    const [token, origin] = [bearerIn(request) ?? '', request.headers[originHeader]];
    if (origin === undefined) return authenticators.user(token) ?? anonymous;
    const node = authenticators.node?.(token);
    return node ? head.cluster.jobs.taskAccess.callerFor(node.name, originIn(String(origin))) : anonymous;
  };

  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.addContentTypeParser('application/json', { parseAs: 'buffer' }, (request, body: Buffer, done) => {
    if (body.length <= maxInlineBytes) void parseJson(request, body.toString(), done);
    else parseOnThread({ json: body }).then((value) => done(null, value), done);
  });
  server.setErrorHandler((error: FastifyError, _, reply) => {
    const refusal = asRefusal(error, log);
    return reply.status(statusOf[refusal.code]).send(refusalReply(refusal));
  });
  const onRequest = async (request: ApiRequest): Promise<void> => {
    const caller = callerOf(request);
    checkRole(caller, methodNamed(request.params.method));
    if (caller.role === null && !(Number(request.headers['content-length']) <= maxAnonymousBytes))
      throw new Refusal('invalid', 'The request is too large.');
  };
  server.post(`${apiPath}:method`, { onRequest }, async (request: ApiRequest, reply) => {
    const result = await head.call(request.params.method, request.body, {
      caller: callerOf(request),
      signal: disconnectSignal(reply),
      address: request.socket.remoteAddress,
      token: bearerIn(request),
    });
    return sendResult(reply, result);
  });
  return server;
}
