import { taskSocketVariable } from '../../contract/task-calls.ts';
import { splitWindowsLine } from '../../formats/windows-words.ts';
import { DataFolder } from '../../host/data-folder.ts';
import { localApi } from '../../host/local-api.ts';
import { takeLaunched } from '../../host/windows/launcher.ts';
import { limits } from '../../model/limits.ts';
import { OutputClosed, type Context } from '../context.ts';
import { run } from '../run.ts';

function write(output: string | Uint8Array): Promise<void> {
  // The callback reports the error; with no listener the stream would throw it as well.
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  return new Promise((resolve, reject) => {
    process.stdout.write(output, (error?: NodeJS.ErrnoException | null) => {
      if (error) reject(error.code === 'EPIPE' ? new OutputClosed() : error);
      else resolve();
    });
  });
}

/** A caller whose shell would rewrite its words, as Windows PowerShell does, sends them as a JSON array. */
async function wordsFromStdin(): Promise<string[]> {
  const { json } = await import('node:stream/consumers');
  process.stdin.on('data', () => process.stdin.bytesRead > limits.requestBytes && process.stdin.destroy());
  const sent = await json(process.stdin).catch(() => null);
  if (Array.isArray(sent) && sent.every((word) => typeof word === 'string')) return sent;
  process.stderr.write('drover: --words-from-stdin reads a JSON array of strings, of at most 64 MB.\n');
  return process.exit(1);
}

/** Also gives the context the words as they were typed, if that is known. */
async function wordsFor(context: Context): Promise<string[]> {
  const launched = takeLaunched();
  const typed = splitWindowsLine(launched?.typed ?? '');
  const words = [...process.argv.slice(2), ...typed.map(({ word }) => word)];
  if (words[0] === '--words-from-stdin') return wordsFromStdin();
  if (!launched) return words;
  if (/\\node\.exe$/i.test(launched.file))
    (await import('./windows/other-node.ts')).passToNodeJs(launched.typed, typed[0]?.word);
  context.typedEnd = (count) => launched.typed.slice(typed.at(-count)?.start).trimEnd();
  return words;
}

/** Runs this process's arguments as a command of the family at `path`. */
export function main(path: string[]): void {
  const folder = DataFolder.from(process.env);
  const unanswered = process.env['DROVER_UNANSWERED_REQUEST'];
  const newId = [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join('');
  const context: Context = {
    request: { id: unanswered ?? newId, unanswered: unanswered !== undefined },
    api: localApi(folder),
    environment: process.env,
    platform: process.platform === 'win32' ? 'windows' : 'linux',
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
  void wordsFor(context).then(async (words) => {
    const isInTask = process.env[taskSocketVariable] && process.env['CCP_JOBID'];
    const placed = isInTask ? (await import('./task-api.ts')).inTask(context, folder) : context;
    process.exitCode = await run([...path, ...words], placed);
  });
}
