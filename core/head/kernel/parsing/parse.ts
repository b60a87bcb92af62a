import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { installed } from '../../../host/installation.ts';
import { Refusal } from '../../../model/refusal.ts';
import { joinJson, type SplitJson } from './pieces.ts';

export type LargeBody = { json: Uint8Array } | { jobXml: Uint8Array | string; isFromFilter: boolean };
export type ParseReply = SplitJson | { text: string } | { fault: string };

/** JSON up to this size is parsed in about the time of a step, and cannot hold too many values. */
export const maxInlineBytes: number = 1024 * 1024;

let lastParse: Promise<unknown> = Promise.resolve();

async function parse(body: LargeBody): Promise<unknown> {
  const thread = new Worker(installed('dist/head/parser.js'), { workerData: body });
  const [reply] = (await once(thread, 'message')) as [ParseReply];
  if ('fault' in reply) throw new Refusal('invalid', reply.fault);
  return 'text' in reply ? reply.text : joinJson(reply);
}

/** Parses on another thread, so that no other caller waits, and one body at a time, since each takes much memory. */
export function parseOnThread(body: LargeBody): Promise<unknown> {
  const parsed = lastParse.then(() => parse(body));
  lastParse = parsed.then(
    () => {},
    () => {},
  );
  return parsed;
}
