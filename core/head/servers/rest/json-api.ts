import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Refusal } from '../../../model/refusal.ts';
import { maxInlineBytes, parseOnThread } from '../../kernel/parsing/parse.ts';
import type { Dialect } from './dialect.ts';
import { describeApi } from './openapi.ts';
import { route } from './route.ts';
import { routes } from './routes/index.ts';

const root = '/hpc';
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A body is read as JSON whatever its content type. An empty body counts as none. */
async function parseBody(body: Buffer | undefined): Promise<unknown> {
  try {
    if (body && body.length > maxInlineBytes) return await parseOnThread({ json: body });
    const text = utf8.decode(body).trim();
    return text === '' ? undefined : JSON.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold a password.
    throw new Refusal('invalid', 'The body is not JSON in UTF-8. A text, such as job XML, is sent as a JSON string.');
  }
}

const description = route('GET /openapi.json', { summary: 'Describes the routes.', reply: z.unknown() }, async () =>
  describeApi(root, routes),
);

export const jsonApi: Dialect = {
  roots: [root],
  routes: [...routes, description],
  contentType: 'application/json',
  routeHint: `${root}/openapi.json lists the routes.`,
  async readBody(body, { body: schema }) {
    const value = await parseBody(body);
    // Generated clients send {} for a body that was left out, whatever the body's type.
    return isDeepStrictEqual(value, {}) && schema?.isOptional() ? undefined : value;
  },
  writeReply: async (result) => JSON.stringify(result),
  writeFault: ({ code, message }) => JSON.stringify({ Code: code, Message: message }),
};
