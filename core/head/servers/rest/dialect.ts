import type { FastifyRequest } from 'fastify';
import type { Route } from './route.ts';

export interface Fault {
  status: number;
  code: string;
  message: string;
}

/** What differs between the JSON API and the XML API: where the routes lie, and how bodies are written. */
export interface Dialect {
  /** Each route is served under each of these. */
  roots: string[];
  routes: Route[];
  contentType: string;
  /** Tells a caller who asked for an unknown route where to look. */
  routeHint: string;
  /** Refuses a request whose headers or query ask for something that is not served. */
  check?(request: FastifyRequest): void;
  /** Gives the value that the route's schema takes, or undefined for no body. */
  readBody(body: Buffer | undefined, route: Route): Promise<unknown>;
  writeReply(result: unknown, route: Route): Promise<string | Buffer>;
  writeFault(fault: Fault, request: FastifyRequest): string;
}
