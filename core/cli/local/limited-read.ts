import { usageError } from '../parsing/errors.ts';

/** Reads a stream to its end, or refuses it as soon as it is over the limit. `source` names it for the user. */
export async function readLimited(stream: AsyncIterable<Buffer>, maxBytes: number, source: string): Promise<Buffer> {
  const parts: Buffer[] = [];
  let length = 0;
  for await (const part of stream) {
    parts.push(part);
    if ((length += part.length) <= maxBytes) continue;
    const limit = maxBytes < 2 ** 20 ? `${maxBytes / 1024} KB` : `${maxBytes / 2 ** 20} MB`;
    throw usageError(`${source} is over the limit of ${limit}.`);
  }
  return Buffer.concat(parts);
}
