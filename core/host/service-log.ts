import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { logLevels, type LogLevel } from '../model/log-entry.ts';

export const rotateAtBytes = 8 * 1024 * 1024;
export const defaultTraceLevel = 2;

export function rotateIfLarge(file: string): void {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > rotateAtBytes) renameSync(file, file.replace(/log$/, '1.log'));
}

/** A service's text log: NAME.log, and the one before it as NAME.1.log. Written at once, so a crash loses no line. */
export class ServiceLog {
  traceLevel: number = defaultTraceLevel;
  folder: string;
  /** Called after a warning or an error is written. */
  onTrouble: () => void = () => {};
  /** The system's own log, which is told of warnings and errors too. */
  systemLog: ((level: 'Error' | 'Warning', message: string) => void) | undefined;
  readonly #name: string;

  constructor(folder: string, name: string) {
    this.folder = folder;
    this.#name = name;
  }

  writes(level: LogLevel): boolean {
    return logLevels.indexOf(level) < this.traceLevel;
  }

  write(level: LogLevel, message: string): void {
    if (!this.writes(level)) return;
    const file = path.join(this.folder, `${this.#name}.log`);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      appendFileSync(file, `${new Date().toISOString()} ${level} ${message.replaceAll('\n', '\n\t')}\n`, {
        mode: 0o600,
      });
      rotateIfLarge(file);
    } catch {
      // A full disk must not stop the service, and there is nowhere else to tell of it.
    }
    if (level !== 'Error' && level !== 'Warning') return;
    this.systemLog?.(level, message);
    this.onTrouble();
  }

  error(doing: string, error: unknown): void {
    this.write('Error', `${doing}: ${error instanceof Error ? error.stack : String(error)}`);
  }
}
