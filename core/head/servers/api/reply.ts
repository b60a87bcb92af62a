import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { longListsIn } from '../../kernel/steps.ts';
import { jsonPieces } from '../../kernel/parsing/pieces.ts';

async function* replyPieces(result: object): AsyncGenerator<string> {
  yield '{"result":';
  for (const piece of jsonPieces(result)) {
    yield piece;
    // A socket that takes everything at once would never make the stream wait.
    await nextTurn();
  }
  yield '}';
}

/** A result with a long list is written piece by piece, as fast as the caller reads it. */
export function sendResult(reply: FastifyReply, result: unknown): FastifyReply {
  if (longListsIn(result).length === 0) return reply.send({ result });
  const stream = Readable.from(replyPieces(result as object), { objectMode: false });
  return reply.type('application/json; charset=utf-8').send(stream);
}
