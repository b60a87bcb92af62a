/** HPC Pack's older REST API, in XML. */
import type { FastifyRequest } from 'fastify';
import { Refusal } from '../../../../model/refusal.ts';
import type { Dialect } from '../dialect.ts';
import { readBody, writeReply, writeServiceFault, writeValue } from './bodies.ts';
import { routes, routesAtJsonPaths, XmlDocument } from './routes.ts';

/** The header overrides the query. */
function versionOf({ headers, url }: FastifyRequest): string | undefined {
  return headers['api-version']?.toString() || /[?&]api-version=([^&]+)/i.exec(url)?.[1];
}

export const xmlApi: Dialect = {
  // Any cluster name is taken, since clients have that of the cluster that this one replaced.
  roots: ['/WindowsHPC', '/WindowsHPC/:cluster'],
  routes,
  contentType: 'application/xml; charset=utf-8',
  routeHint: 'The routes begin with Clusters, Version, ActiveHeadnode, Node, NodeGroup or Job.',
  check(request) {
    const version = versionOf(request);
    if (version !== undefined && !/^\d{4}-\d\d-\d\d(\.\d+)*$/.test(version))
      throw new Refusal('invalid', 'The api-version is not a version. Use one such as 2012-11-01.4.0.');
  },
  readBody: async (body, route) => readBody(body, route),
  writeReply: async (result, route) => (result instanceof XmlDocument ? result.content : writeReply(result, route)),
  // Clients that name no version are from before faults had a form of their own.
  writeFault: ({ status, message }, request) =>
    versionOf(request) === undefined ? writeValue(message) : writeServiceFault(status, message),
};

/** For callers of /hpc who accept only XML, as Microsoft's sample client for HPC Pack 2016 does. */
export const xmlAtJsonPaths: Dialect = {
  ...xmlApi,
  roots: ['/hpc'],
  routes: routesAtJsonPaths,
  routeHint: 'Some routes answer only in JSON, so try it without "Accept: application/xml".',
};
