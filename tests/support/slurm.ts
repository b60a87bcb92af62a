import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { freePorts } from './free-ports.ts';
import { slurmConf, type SlurmSize } from './slurm-conf.ts';

const daemons = ['munged', 'slurmctld', 'slurmd'].map((name) => `/usr/sbin/${name}`);

/** Why no private Slurm can be started on this machine, or null if one can. */
export async function whyNoSlurm(): Promise<string | null> {
  if (!daemons.every((file) => existsSync(file))) return 'Slurm is not installed (slurm-wlm and munge)';
  if (process.getuid?.() !== 0) return 'Slurm can be started only as root';
  // The daemons bind to whatever the host name resolves to.
  const { address } = await lookup(os.hostname(), 4).catch(() => ({ address: '' }));
  return address.startsWith('127.') ? null : 'The host name does not resolve to loopback';
}

/** A real Slurm of its own, on loopback, with the partition `main` and the nodes n1, n2 and so on. */
export class TestSlurm {
  readonly folder = mkdtempSync(path.join(os.tmpdir(), 'drover-test-slurm-'));
  /** What Slurm's commands need in order to find it. */
  readonly environment = { SLURM_CONF: path.join(this.folder, 'slurm.conf') };
  readonly #daemons = new Map<string, ChildProcess>();

  async start({ nodes = 1, cpus = 2 }: Partial<SlurmSize> = {}): Promise<this> {
    const obstacle = await whyNoSlurm();
    if (obstacle !== null) throw new Error(`${obstacle}.`);
    const file = (name: string): string => path.join(this.folder, name);
    // munged refuses a socket that not everyone can reach.
    chmodSync(this.folder, 0o755);
    writeFileSync(this.environment.SLURM_CONF, slurmConf(this.folder, { nodes, cpus }, await freePorts(nodes + 1)));
    mkdirSync(file('state'));
    try {
      await this.run('/usr/sbin/mungekey', '--create', `--keyfile=${file('munge.key')}`);
      const files = ['key-file=key', 'socket=socket', 'pid-file=pid', 'seed-file=seed'];
      const options = files.map((each) => `--${each.replace('=', `=${file('munge.')}`)}`);
      this.#launch('munged', 'munged', '--foreground', '--origin=127.0.0.1', '--num-threads=10', ...options);
      await this.#until('start munged', async () => existsSync(file('munge.socket')));
      await this.startController();
      for (let node = 1; node <= nodes; node++) {
        mkdirSync(file(`spool-n${node}`));
        this.#launch(`n${node}`, 'slurmd', '-D', '-N', `n${node}`);
      }
      const idle = 'idle\n'.repeat(nodes);
      await this.#until('find its nodes', async () => (await this.run('sinfo', '-hNp', 'main', '-o%t')) === idle);
    } catch (error) {
      await this.remove();
      throw error;
    }
    return this;
  }

  /** Runs one of Slurm's commands, and returns what it printed. */
  async run(program: string, ...options: string[]): Promise<string> {
    const env = { PATH: process.env['PATH'], ...this.environment };
    return (await promisify(execFile)(program, options, { env, cwd: this.folder, maxBuffer: Infinity })).stdout;
  }

  /** The ids of the jobs that have not ended. */
  async jobs(): Promise<string[]> {
    return (await this.run('squeue', '--noheader', '--format=%i')).split('\n').filter(Boolean);
  }

  async startController(): Promise<void> {
    this.#launch('slurmctld', 'slurmctld', '-D');
    await this.#until('answer', async () => (await this.run('scontrol', 'ping')).includes('UP'));
  }

  /** Its jobs run on, and it knows them when it is started again. */
  stopController(): Promise<void> {
    return this.#stop('slurmctld');
  }

  async cancelAll(): Promise<void> {
    const ids = await this.jobs();
    if (ids.length > 0) await this.run('scancel', '--user=root');
    await this.#until('end its jobs', async () => (await this.jobs()).length === 0);
  }

  async remove(): Promise<void> {
    try {
      if (this.#daemons.has('slurmctld')) await this.cancelAll();
    } finally {
      await Promise.all([...this.#daemons.keys()].map((name) => this.#stop(name)));
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  #launch(name: string, program: string, ...options: string[]): void {
    const env = { PATH: '/usr/sbin:/usr/bin:/bin', ...this.environment };
    this.#daemons.set(name, spawn(`/usr/sbin/${program}`, options, { env, cwd: this.folder, stdio: 'ignore' }));
  }

  async #stop(name: string): Promise<void> {
    const daemon = this.#daemons.get(name);
    this.#daemons.delete(name);
    if (!daemon?.kill()) return;
    const impatience = setTimeout(() => daemon.kill('SIGKILL'), 5000);
    await once(daemon, 'exit');
    clearTimeout(impatience);
  }

  async #until(what: string, isDone: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + 60_000;
    while (!(await isDone().catch(() => false))) {
      if (Date.now() > deadline) throw new Error(`Slurm did not ${what}.`);
      await sleep(50);
    }
  }
}
