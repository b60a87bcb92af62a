import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { quoteWord } from '../../core/formats/shell-words.ts';
import { freePorts } from '../support/free-ports.ts';
import type { Image } from './image.ts';
import { macOf, type Machine } from './network.ts';
import { Qemu } from './qemu.ts';

const run = promisify(execFile);
const bootMs = 300_000;
const scriptMs = 900_000;

const kernelOptions = [
  'root=/dev/vda rw console=ttyS0 quiet',
  // Emulation is several times faster without these defences. Code at a new address must be translated again.
  'mitigations=off norandmaps nokaslr init_on_alloc=0 apparmor=0 audit=0 nowatchdog cryptomgr.notests',
  // Only what is synced reaches the disk. Otherwise a slow guest would write everything out before any power cut.
  'sysctl.vm.dirty_writeback_centisecs=0 sysctl.vm.dirty_background_ratio=70 sysctl.vm.dirty_ratio=80',
];

const sshSettings = [
  'StrictHostKeyChecking=no',
  'UserKnownHostsFile=/dev/null',
  'LogLevel=ERROR',
  'ConnectTimeout=15',
  'KexAlgorithms=curve25519-sha256',
];

/** `await TEST [SECONDS]` repeats a test until it holds. */
const preamble = `set -e
  await() {
    local end=$((SECONDS + \${2:-300}))
    until eval "$1"; do [ $SECONDS -lt $end ] || { echo "Still not so: $1"; return 1; }; sleep 1; done
  }`;

/** A machine under QEMU's software emulation. It reaches only other guests, and its SSH port is on loopback. */
export class Guest {
  readonly name: Machine;
  readonly #image: Image;
  readonly #hubPort: number;
  readonly #disk: string;
  readonly #consoleLog: string;
  #qemu: Qemu | null = null;
  #sshPort = 0;

  constructor(name: Machine, folder: string, image: Image, hubPort: number) {
    this.name = name;
    this.#image = image;
    this.#hubPort = hubPort;
    this.#disk = path.join(folder, `${name}.qcow2`);
    this.#consoleLog = path.join(folder, `${name}.log`);
  }

  get isOn(): boolean {
    return this.#qemu?.isRunning ?? false;
  }

  /** Lets a developer in. */
  get sshCommand(): string {
    return ['ssh', ...this.#sshOptions, 'root@127.0.0.1'].map(quoteWord).join(' ');
  }

  /** From a new disk, or from the disk as the last power cut left it. */
  async boot(): Promise<void> {
    if (!existsSync(this.#disk))
      await run('qemu-img', ['create', '-q', '-f', 'qcow2', '-F', 'raw', '-b', this.#image.disk, this.#disk]);
    await this.#powerOn([]);
  }

  /** Whatever the guest has not synced is lost. */
  async cutPower(): Promise<void> {
    await this.#qemu?.kill();
  }

  /** Changes with every boot. */
  bootId(): Promise<string> {
    return this.shell('cat /proc/sys/kernel/random/boot_id');
  }

  async reboot(): Promise<void> {
    const before = await this.bootId();
    // The connection may close before the command returns.
    await this.shell('systemctl reboot').catch(() => '');
    await this.#awaitBoot(before);
  }

  /** Saves the memory and the disk, inside the disk's file. */
  async save(snapshot: string): Promise<void> {
    await this.#qemu?.command(`savevm ${snapshot}`);
  }

  /** Goes on from a snapshot. A guest that was not on at the time gets a new disk. */
  async resume(snapshot: string): Promise<void> {
    const saved = existsSync(this.#disk) ? execFileSync('qemu-img', ['snapshot', '-l', this.#disk]).toString() : '';
    if (saved.split(/\s+/).includes(snapshot)) await this.#powerOn([['loadvm', snapshot]]);
    else rmSync(this.#disk, { force: true });
  }

  /** Runs a bash script as root, and resolves to its output. Rejects with the output if any of its commands fails. */
  async shell(script: string): Promise<string> {
    const words = [...this.#sshOptions, '-n', 'root@127.0.0.1', `exec 2>&1\n${preamble}\n${script}`];
    try {
      return (await run('ssh', words, { timeout: scriptMs, maxBuffer: Infinity })).stdout.trim();
    } catch (error) {
      const { stdout, stderr } = error as { stdout: string; stderr: string };
      throw new Error(`On ${this.name}, this failed:\n${script}\nIt printed:\n${stdout}${stderr}`, { cause: error });
    }
  }

  async expect(script: string, expected: RegExp): Promise<void> {
    const output = await this.shell(script);
    assert.match(output, expected, `On ${this.name}, ${String(expected)} does not match:\n${output}`);
  }

  async json<Result>(command: string): Promise<Result> {
    return JSON.parse(await this.shell(`${command} --json`)) as Result;
  }

  /** Copies a file of the host to `target`. */
  async put(file: string, target: string): Promise<void> {
    await run('scp', [...this.#sshOptions, file, `root@127.0.0.1:${target}`]);
  }

  /** Copies a file of the guest to `target` on the host. */
  async get(file: string, target: string): Promise<void> {
    await run('scp', [...this.#sshOptions, `root@127.0.0.1:${file}`, target]);
  }

  async #powerOn(more: [name: string, value: string][]): Promise<void> {
    this.#sshPort = (await freePorts(1))[0]!;
    this.#qemu = new Qemu([
      ['accel', 'tcg'],
      ['cpu', 'Nehalem'],
      ['smp', '2'],
      ['m', '2048'],
      ['display', 'none'],
      ['serial', `file:${this.#consoleLog}`],
      ['kernel', this.#image.kernel],
      ['initrd', this.#image.initrd],
      ['append', [...kernelOptions, `systemd.hostname=${this.name}`].join(' ')],
      // A power cut ends only QEMU, so the host need not sync what the guest does.
      ['drive', `file=${this.#disk},if=virtio,cache=unsafe`],
      ['device', 'virtio-rng-pci'],
      ['nic', `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${this.#sshPort}-:22`],
      [
        'nic',
        `socket,model=virtio-net-pci,mac=${macOf(this.name)},udp=127.0.0.1:${this.#hubPort},localaddr=127.0.0.1:0`,
      ],
      ...more,
    ]);
    await this.#awaitBoot();
  }

  /** Waits until the guest answers, from another boot than `earlierBoot`. */
  async #awaitBoot(earlierBoot?: string): Promise<void> {
    for (const deadline = Date.now() + bootMs; Date.now() < deadline && this.isOn; await sleep(1000))
      if ((await this.bootId().catch(() => earlierBoot)) !== earlierBoot) return;
    throw new Error(`${this.name} did not come up. Its console is in ${this.#consoleLog}.`);
  }

  get #sshOptions(): string[] {
    const settings = [...sshSettings, `Port=${this.#sshPort}`];
    return ['-F', '/dev/null', '-i', this.#image.key, ...settings.flatMap((setting) => ['-o', setting])];
  }
}
