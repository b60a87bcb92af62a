import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { joinWords } from '../../../formats/shell-words.ts';
import { thisPlatform } from '../../../host/installation.ts';
import type { SystemCommandResult, SystemCommands } from '../../nodes/link/system-commands.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import type { Services } from '../../kernel/index.ts';
import type { Templates } from './templates.ts';

export type FilterKind = 'Submission' | 'Activation';

export interface FilterResult extends Omit<SystemCommandResult, 'output'> {
  /** What the filter printed, as one line to follow a sentence; empty if nothing. */
  remark: string;
  /** The job's file as the filter left it, after exit code 1. */
  file: Uint8Array | null;
}

type FilterParts = Services & { templates: Templates; nodes: Nodes; systemCommands: SystemCommands };

const maxRemarkLength = 1000;

function remarkFrom(output: Buffer): string {
  const text = output.toString().replaceAll(/\s+/g, ' ').trim();
  return text && ` It said "${text.length > maxRemarkLength ? `${text.slice(0, maxRemarkLength)}...` : text}"`;
}

/** Runs filter programs on the head's own node, each on a file of job XML. */
export class FilterRunner {
  readonly #parts: FilterParts;
  readonly #folder: string;
  /** Files hold the jobs' variables, so those that a crash left behind go before any new one is written. */
  readonly #cleared: Promise<unknown>;

  constructor(parts: FilterParts) {
    const { host } = (this.#parts = parts);
    this.#folder = host.folder.file('filters');
    this.#cleared = rm(this.#folder, { recursive: true, force: true }).catch((error: unknown) =>
      host.log.error('Old filter files could not be removed', error),
    );
  }

  /** The cluster's filter, and then the template's. */
  programs(kind: FilterKind, template: string): string[] {
    const own = this.#parts.templates.findInForce(template)?.items[`${kind}Filters`]?.default as string[] | undefined;
    const shared = this.#parts.settings.parameters[`${kind}FilterProgram`];
    return shared === '' ? (own ?? []) : [shared, ...(own ?? [])];
  }

  async run(kind: FilterKind, program: string, xml: Buffer, more: string[] = []): Promise<FilterResult> {
    const file = path.join(this.#folder, `${randomUUID()}.xml`);
    await this.#cleared;
    await mkdir(this.#folder, { recursive: true });
    try {
      await writeFile(file, xml);
      const { exitCode, failure, output } = await this.#send(kind, [program, file, ...more]);
      const rewritten = kind === 'Submission' && exitCode === 1;
      return { exitCode, failure, remark: remarkFrom(output), file: rewritten ? await readFile(file) : null };
    } finally {
      await rm(file, { force: true });
    }
  }

  #send(kind: FilterKind, words: string[]): Promise<SystemCommandResult> {
    const { journal, host, settings, nodes, systemCommands } = this.#parts;
    const { promise, resolve, reject } = Promise.withResolvers<SystemCommandResult>();
    const abandon = (): void => reject(journal.signal.reason);
    const order = {
      commandLine: joinWords(words, thisPlatform),
      runTimeSeconds: settings.parameters[`${kind}FilterTimeout`],
      outputLimitBytes: 4 * maxRemarkLength,
    };
    journal.signal.addEventListener('abort', abandon);
    journal.change(() => systemCommands.send(nodes.get(host.settings.name), order, resolve)).catch(reject);
    return promise.finally(() => journal.signal.removeEventListener('abort', abandon));
  }
}
