import { parentPort, workerData } from 'node:worker_threads';
import { readJobXml } from '../../../formats/job-xml/read.ts';
import { checkJsonSize } from '../../../formats/json-size.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { LargeBody, ParseReply } from './parse.ts';
import { splitJson } from './pieces.ts';

/** Refuses the same keys as Fastify does in a small body. */
function withoutPrototypes(key: string, value: unknown): unknown {
  if (key === '__proto__' || (key === 'constructor' && Object.hasOwn(Object(value) as object, 'prototype')))
    throw new SyntaxError('It sets a prototype');
  return value;
}

function readJson(bytes: Uint8Array): unknown {
  try {
    const json = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    checkJsonSize(json);
    // A reviver is slow, and only a text with one of these could spell such a key.
    return JSON.parse(json, /proto|\\u/.test(json) ? withoutPrototypes : undefined);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a password.
    throw error instanceof Refusal ? error : new Refusal('invalid', 'The body is not JSON in UTF-8.');
  }
}

function answer(body: LargeBody): ParseReply {
  try {
    const value = 'json' in body ? readJson(body.json) : readJobXml(body.jobXml, body);
    return typeof value === 'string' ? { text: value } : splitJson(value);
  } catch (error) {
    if (error instanceof Refusal) return { fault: error.message };
    throw error;
  }
}

parentPort?.postMessage(answer(workerData as LargeBody), []);
