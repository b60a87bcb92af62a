/** HPC Pack's REST APIs. routes/ maps them onto Drover's own API, and properties/ converts their name-value lists. */
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { validate } from '../../../contract/validate.ts';
import type { Api } from '../../../contract/api.ts';
import type { ServiceContext } from '../../../host/services/run-service.ts';
import { limits } from '../../../model/limits.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import type { Caller } from '../../../model/roles.ts';
import type { Head } from '../../cluster/head.ts';
import { asRefusal, statusOf, disconnectSignal } from '../api/api-server.ts';
import { basicChallenge } from '../credentials.ts';
import { callerOf } from './caller.ts';
import type { Dialect, Fault } from './dialect.ts';
import { parseCursor } from './paging.ts';
import { NotImplemented, keyNormalizer, type Route } from './route.ts';

function handlerOf(
  route: Route,
  dialect: Dialect,
): (request: FastifyRequest, reply: FastifyReply) => Promise<FastifyReply> {
  const normalizeKeys = keyNormalizer(Object.keys(route.input.shape));
  return async (request, reply) => {
    dialect.check?.(request);
    // Generated clients send the parameters that they have no value for as empty ones.
    const filled = Object.entries(request.query as object).filter(([, value]) => value !== '');
    const sent = normalizeKeys(Object.fromEntries(filled)) as Record<string, unknown>;
    const continues = typeof sent['queryId'] === 'string' && sent['startRow'] === undefined;
    const query = { ...(continues && parseCursor(sent['queryId'] as string).query), ...sent };
    const given = validate(route.input, { ...query, ...(request.params as object) }, 'request');
    if (route.body)
      given['body'] = validate(route.body, await dialect.readBody(request.body as Buffer | undefined, route), 'body');
    const result = await route.handle(given, {
      caller: request.getDecorator<Caller>('caller'),
      api: request.getDecorator<Api>('api'),
      query,
      // Fastify would write the name in lower case, and some clients look for it as HPC Pack spells it.
      setHeader: (name, value) => void reply.raw.setHeader(name, value),
    });
    reply.status(route.status);
    if (!route.reply) return reply.send();
    const body = await dialect.writeReply(result, route);
    return reply.type(dialect.contentType).send(body);
  };
}

function faultOf(error: FastifyError, request: FastifyRequest, log: ServiceContext['log']): Fault {
  if (error instanceof NotImplemented) return { status: 501, code: 'not-implemented', message: messageOf(error) };
  if (error.statusCode === 413) {
    const message = `The body is over this route's limit of ${request.routeOptions.bodyLimit / 2 ** 20} MB. Send it in parts.`;
    return { status: 413, code: 'invalid', message };
  }
  const { code, message } = asRefusal(error, log);
  return { status: statusOf[code], code, message };
}

export async function restServer(head: Head, { log }: ServiceContext, dialect: Dialect): Promise<FastifyInstance> {
  const refuse = (error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply => {
    const fault = faultOf(error, request, log);
    if (fault.code === 'unauthenticated') reply.header('www-authenticate', basicChallenge);
    return reply.status(fault.status).type(dialect.contentType).send(dialect.writeFault(fault, request));
  };
  const server = Fastify({
    bodyLimit: limits.restBytes,
    routerOptions: {
      caseSensitive: false,
      ignoreTrailingSlash: true,
      ignoreDuplicateSlashes: true,
      maxParamLength: 1024,
    },
    frameworkErrors: (error, request, reply) => void refuse(error, request, reply),
  });
  server.setErrorHandler(refuse);
  server.setNotFoundHandler(({ method }) => {
    throw new Refusal('not-found', `There is no such ${method} route. ${dialect.routeHint}`);
  });
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));

  // The caller is authenticated before the body is read, so an anonymous request costs little.
  server.decorateRequest('caller');
  server.decorateRequest('api');
  server.addHook('onRequest', async (request, reply) => {
    const caller = await callerOf(head, request, log);
    request.setDecorator('caller', caller);
    request.setDecorator('api', head.apiFor(caller, disconnectSignal(reply)));
  });
  for (const route of dialect.routes) {
    const options = { method: route.verb, bodyLimit: route.bodyLimit, handler: handlerOf(route, dialect) };
    for (const root of dialect.roots) server.route({ ...options, url: root + route.path });
  }
  await server.ready();
  return server;
}
