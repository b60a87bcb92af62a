import { chmodSync, mkdirSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export type Environment = Record<string, string | undefined>;

/** Where one head or one node keeps everything. Being able to read it is what makes a caller its owner. */
export class DataFolder {
  readonly path: string;

  constructor(folder: string) {
    this.path = path.resolve(folder);
  }

  static from(environment: Environment): DataFolder {
    if (environment['DROVER_HOME']) return new DataFolder(environment['DROVER_HOME']);
    if (process.platform === 'win32') {
      return new DataFolder(
        path.join(environment['LOCALAPPDATA'] || path.join(os.homedir(), 'AppData', 'Local'), 'Drover'),
      );
    }
    return new DataFolder(
      path.join(environment['XDG_DATA_HOME'] || path.join(os.homedir(), '.local', 'share'), 'drover'),
    );
  }

  create(): void {
    mkdirSync(this.path, { recursive: true });
    chmodSync(this.path, 0o700);
  }

  file(...segments: string[]): string {
    return path.join(this.path, ...segments);
  }

  get database(): string {
    return this.file('cluster.db');
  }

  get logs(): string {
    return this.file('logs');
  }
}
