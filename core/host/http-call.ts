import type { ClientRequest, RequestOptions } from 'node:http';
import { apiPath, resultOf, type Reply } from '../contract/transport.ts';
import { Refusal } from '../model/refusal.ts';

/** Nothing answered the call, so the request was certainly not carried out. */
export class NotSent extends Refusal {}

/** The service went away in mid-call, so the request may or may not have been carried out. */
export class Unanswered extends Refusal {}

export interface Endpoint {
  request: (options: RequestOptions) => ClientRequest;
  token: string;
}

/** One API call. A refusal rejects as a Refusal, a broken connection as the system's error. */
export async function callOver(
  { request, token }: Endpoint,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  const body = await new Promise<string>((resolve, reject) => {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    const call = request({ method: 'POST', path: apiPath + name, headers, signal });
    call.on('error', reject).end(JSON.stringify(input));
    call.on('response', (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk));
      response.on('error', reject).on('end', () => resolve(Buffer.concat(chunks).toString()));
    });
  });
  return resultOf(JSON.parse(body) as Reply);
}
