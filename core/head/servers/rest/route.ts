import { z } from 'zod';
import type { Api } from '../../../contract/api.ts';
import type { Caller } from '../../../model/roles.ts';

export type Verb = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface RouteContext {
  /** Who signed in, or the user that they act for. */
  caller: Caller;
  /** Calls the API as `caller`. */
  api: Api;
  /** The query's parameters as they were sent. */
  query: Record<string, unknown>;
  setHeader: (name: string, value: string | number) => void;
}

/** A route, declared once for the server and for the OpenAPI description. */
export interface Route {
  verb: Verb;
  /** Under the API's root, with parameters as `:jobId`. */
  path: string;
  summary: string;
  /** The parameters of the path and of the query. */
  input: z.ZodObject;
  body?: z.ZodType;
  /** In bytes. Overrides the server's limit. */
  bodyLimit?: number;
  /** Without this, a successful reply has no body. */
  reply?: z.ZodType;
  status: number;
  handle(given: Record<string, unknown>, context: RouteContext): Promise<unknown>;
}

interface Declaration<Input extends z.ZodRawShape, Body, Reply> {
  summary: string;
  input?: Input;
  body?: z.ZodType<Body>;
  bodyLimit?: number;
  reply?: z.ZodType<Reply>;
  status?: number;
}

export function route<Input extends z.ZodRawShape = Record<never, never>, Body = undefined, Reply = unknown>(
  line: `${Verb} /${string}`,
  { input, ...declared }: Declaration<Input, Body, Reply>,
  handle: (given: z.output<z.ZodObject<Input>> & { body: Body }, context: RouteContext) => Promise<NoInfer<Reply>>,
): Route {
  const [verb, path] = line.split(' ') as [Verb, string];
  return { verb, path, input: z.object(input), status: declared.reply ? 200 : 204, ...declared, handle };
}

/** Something that HPC Pack does and Drover does not. */
export class NotImplemented extends Error {}

/** Gives the keys of an object the spelling of `names`, since HPC Pack reads them in any case. Other keys are dropped. */
export function keyNormalizer(names: string[]): (given: unknown) => unknown {
  const spellings = new Map(names.map((name) => [name.toLowerCase(), name]));
  const respell = ([key, value]: [string, unknown]): [string, unknown][] => {
    const name = spellings.get(key.toLowerCase());
    return name === undefined ? [] : [[name, value]];
  };
  return (given) =>
    typeof given === 'object' && given !== null && !Array.isArray(given)
      ? Object.fromEntries(Object.entries(given).flatMap(respell))
      : given;
}

export function anyCase<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess(keyNormalizer(Object.keys(shape)), z.object(shape));
}
