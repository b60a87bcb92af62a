import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { logLevels, type LogLevel } from '../model/log-entry.ts';

const rotateAtBytes = 8 * 1024 * 1024;
const defaultTraceLevel = 2;

/** A service's text log: NAME.log, and the one before it as NAME.1.log. Written at once, so a crash loses no line. */
export class ServiceLog {
  /** 0 writes nothing, 1 errors, 2 also warnings, 3 also information, 4 everything. */
  traceLevel: number = defaultTraceLevel;
  folder: string;
  readonly #name: string;

  constructor(folder: string, name: string) {
    this.folder = folder;
    this.#name = name;
  }

  write(level: LogLevel, message: string): void {
    if (logLevels.indexOf(level) >= this.traceLevel) return;
    const file = path.join(this.folder, `${this.#name}.log`);
    try {
      mkdirSync(this.folder, { recursive: true });
      appendFileSync(file, `${new Date().toISOString()} ${level} ${message.replaceAll('\n', '\n\t')}\n`);
      if (statSync(file).size > rotateAtBytes) renameSync(file, path.join(this.folder, `${this.#name}.1.log`));
    } catch {
      // A full disk must not stop the service, and there is nowhere else to tell of it.
    }
  }

  error(doing: string, error: unknown): void {
    this.write('Error', `${doing}: ${error instanceof Error ? error.stack : String(error)}`);
  }
}
