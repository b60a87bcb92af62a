/** Runs a command in the caller's own process. The other files of this folder implement the parts of its Context. */
import { taskSocketVariable } from '../../contract/task-calls.ts';
import { localApi } from '../../host/client/local-api.ts';
import { DataFolder } from '../../host/folder/data-folder.ts';
import { thisPlatform } from '../../host/installation.ts';
import { OutputClosed, type Context } from '../context.ts';
import { run } from '../run.ts';
import { givenWords } from './words.ts';

function write(output: string | Uint8Array): Promise<void> {
  // The callback reports a write error. Without a listener, the stream would also throw it.
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  return new Promise((resolve, reject) => {
    process.stdout.write(output, (error?: NodeJS.ErrnoException | null) => {
      if (error) reject(error.code === 'EPIPE' ? new OutputClosed() : error);
      else resolve();
    });
  });
}

function localContext(folder: DataFolder): Context {
  const unanswered = process.env['DROVER_UNANSWERED_REQUEST'];
  const newId = [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join('');
  return {
    request: { id: unanswered ?? newId, unanswered: unanswered !== undefined },
    api: localApi(folder),
    environment: process.env,
    platform: thisPlatform,
    columns: () => (process.stdout.isTTY ? process.stdout.columns || 80 : null),
    write,
    writeError: (text) => void process.stderr.write(text),
    pause: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
    onInterrupt: (stop) => void process.once('SIGINT', () => void stop().catch(() => process.exit(130))),
    files: async () => (await import('./files.ts')).localFiles,
    services: async () => (await import('./services.ts')).localServices(folder),
    remote: async () => (await import('./remote.ts')).localRemote,
    input: async () => (await import('./input.ts')).localInput,
  };
}

async function runGiven(path: string[]): Promise<number> {
  const folder = DataFolder.from(process.env);
  const { words, typedEnd } = await givenWords();
  const local = { ...localContext(folder), typedEnd };
  const isInTask = process.env[taskSocketVariable] && process.env['CCP_JOBID'];
  const context = isInTask ? (await import('./task-api.ts')).inTask(local, folder) : local;
  if (words[0] === '--powershell') return (await import('../powershell/serve.ts')).servePowerShell(context);
  return run([...path, ...words], context);
}

/** Runs this process's arguments as a command of the group at `path`. */
export function main(path: string[]): void {
  void runGiven(path).then((code) => (process.exitCode = code));
}
