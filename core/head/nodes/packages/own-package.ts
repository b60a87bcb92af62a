import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { originFolder } from '../../../host/install/origin.ts';
import { installed, packagePlatform, version } from '../../../host/installation.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import { packageFileName, topFolderOf, type ServerPackage } from '../../../model/server-package.ts';

const own: ServerPackage = {
  version,
  platform: packagePlatform,
  format: process.platform === 'win32' ? 'exe' : 'tar.gz',
};

/** The package of the head's own platform. On Linux it is packed when first asked for; Windows' installer keeps itself. */
export class OwnPackage {
  readonly #scratch: string;
  readonly #name: string = packageFileName(own);
  #packing: Promise<string> | undefined;

  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  /** Undefined on a Windows head that the server's installer did not install. */
  get name(): string | undefined {
    return process.platform !== 'win32' || existsSync(path.join(originFolder(), this.#name)) ? this.#name : undefined;
  }

  async file(): Promise<string> {
    if (process.platform === 'win32') return path.join(originFolder(), this.#name);
    const packing = (this.#packing ??= this.#pack());
    const file = await packing.catch((error: unknown) => {
      this.#packing = undefined;
      const cause = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
      throw new Refusal('unavailable', `The head node could not pack its own program: ${cause}`);
    });
    if (existsSync(file)) return file;
    if (this.#packing === packing) this.#packing = undefined;
    return this.file();
  }

  /** What an earlier run packed is not used, since it may be another build of this version. */
  async #pack(): Promise<string> {
    await rm(this.#scratch, { recursive: true, force: true });
    await mkdir(this.#scratch, { recursive: true });
    const file = path.join(this.#scratch, this.#name);
    try {
      await promisify(execFile)(process.execPath, [installed('dist/cli/pack.cjs'), file]);
    } finally {
      await rm(path.join(this.#scratch, topFolderOf(own)), { recursive: true, force: true });
    }
    return file;
  }
}
