import { realpathSync } from 'node:fs';
import path from 'node:path';
import type { RunHosted } from '../host/client/hosted-command.ts';
import { Refusal } from '../model/refusal.ts';
import type { Context } from './context.ts';
import { run } from './run.ts';

/** The head's bundle has its own copy of Refusal, so `instanceof` would not recognise its errors. */
function asOwnRefusal({ code, message, field }: Refusal): never {
  throw new Refusal(code, message, field);
}

/**
 * Runs a command inside the head. A command that needs the caller's files, terminal or logins is declined, since the
 * head would use its own.
 */
export const runHosted: RunHosted = async ({ requestId, argv, workingFolder, onTerminal, environment }, api) => {
  // Times are read and shown in the zone of the process.
  if (environment['TZ'] !== process.env['TZ']) return null;
  // A command in a task must run as the job's owner, who may not be the head's owner.
  if (environment['CCP_JOBID']) return null;
  const output: Buffer[] = [];
  const errors: Buffer[] = [];
  let declined = false;
  const decline = (): never => {
    declined = true;
    throw new Error('Declined.');
  };
  const resolve = (file: string): string => {
    try {
      return file.startsWith('.') ? path.resolve(realpathSync(workingFolder), file) : decline();
    } catch {
      return decline();
    }
  };
  const context: Context = {
    api: (name, input, signal) => (declined ? decline() : api(name, input, signal).catch(asOwnRefusal)),
    request: { id: requestId, unanswered: false },
    environment,
    platform: 'linux',
    columns: () => (onTerminal ? decline() : null),
    write: async (chunk) => void output.push(Buffer.from(chunk)),
    writeError: (text) => void errors.push(Buffer.from(text)),
    files: async () => ({
      resolve,
      read: decline,
      create: decline,
      replace: decline,
      makeFolder: decline,
      identity: decline,
      glob: decline,
    }),
    declineUnlessBrief: decline,
    pause: decline,
    services: decline,
    remote: decline,
    input: decline,
  };
  const code = await run(argv, context);
  const result = { code, output: Buffer.concat(output), errors: Buffer.concat(errors) };
  // A shell variable cannot hold a NUL. Only a view of a task's output can have one.
  return declined || result.output.includes(0) ? null : result;
};
