import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Api } from '../../core/contract/api.ts';
import { callManager } from '../../core/host/client/local-api.ts';
import { aRelay } from '../support/relay.ts';
import { coresEach, headName, machineNames, newHardware, run, type Machine } from './machine.ts';
import { patiently, until } from './patience.ts';
import { Users } from './workload/users.ts';

/** Short, so that outages of some seconds outlast leases. Tasks stop when first asked, so the grace is only slack. */
const parameters = {
  HeartbeatInterval: 1,
  InactivityCount: 3,
  TaskLease: 4,
  TaskLeaseFreedAfter: 12,
  TaskCancelGracePeriod: 4,
  TaskRetryCount: 100,
  TtlCompletedJobs: 36_500,
  NodeReleaseTaskTimeout: 600,
};
/** How long a node must be cut off for the head to requeue its attempts: the lease, the margin and the grace. */
export const lapseMs = 10_000;

export interface AcknowledgedJob {
  kind: string;
  user: string;
}

/** The cluster under test, and what is known of it. */
export class Site {
  readonly machines: Machine[] = [];
  /** Where all tasks run and write. */
  readonly share: string = mkdtempSync(path.join(os.tmpdir(), 'drover-share-'));
  /** The owner's calls to whichever machine is the head. */
  readonly apiOnce: Api = (name, input) => this.head.services.api(name, input);
  readonly api: Api = patiently(this.apiOnce);
  readonly users: Users = new Users(this.apiOnce);
  /** The jobs that the head must have, and those that a restore was allowed to lose. */
  readonly jobs = new Map<number, AcknowledgedJob>();
  readonly lostJobs = new Map<number, AcknowledgedJob>();
  /** Of the faults that take away a service, a link or a disk. */
  readonly outages = { begun: 0, ended: 0 };
  /** How often each thing happened that puts a promise to the test. */
  readonly events: Record<string, number> = {};
  /** The promises that were broken, each in a sentence. */
  readonly broken: string[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  get head(): Machine {
    return this.machines[0]!;
  }

  get nodes(): Machine[] {
    return this.machines.slice(1);
  }

  count(event: string, times: number = 1): void {
    this.events[event] = (this.events[event] ?? 0) + times;
  }

  /** The users and a restore take turns, so that no user acts on what a lost head told them. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  async open(): Promise<void> {
    for (const name of machineNames)
      this.machines.push({ name, ...(await newHardware(name)), link: null, diskWasFull: false });
    for (const folder of ['locks', 'repaired']) mkdirSync(path.join(this.share, folder));
    writeFileSync(path.join(this.share, 'ledger'), '');
    for (const script of ['task.sh', 'worker.sh'])
      copyFileSync(path.join(import.meta.dirname, script), path.join(this.share, script));
    await run(this.head, `drover start --name ${headName} --cores ${coresEach}`);
    await this.api('cluster.setParameters', parameters);
    for (const node of this.nodes) {
      node.link = await aRelay(this.head.services);
      // A link is closed with its node, since it must outlast a head that is replaced.
      node.services.undoOnRemoval.push(this.head.services.undoOnRemoval.pop()!);
    }
    await Promise.all([this.users.add(), ...this.nodes.map((node) => this.#join(node))]);
  }

  /** Waits until both ends say so. */
  untilConnected({ name, services }: Machine): Promise<void> {
    return until(`${name} was connected`, async () => {
      const status = await callManager(services.folder, 'status', {}).catch(() => null);
      return status?.connected === true && (await this.api('nodes.get', { name })).connected;
    });
  }

  async remove(): Promise<void> {
    for (const { disk } of this.machines) disk?.free();
    const removals = this.machines.map(({ services }) => services.remove());
    await Promise.allSettled(removals);
    rmSync(this.share, { recursive: true, force: true, maxRetries: 3 });
    await Promise.all(removals);
  }

  async #join(node: Machine): Promise<void> {
    const { invitation } = await this.api('invitations.create', { addresses: [node.link!.address] });
    await run(node, `drover join ${invitation} --name ${node.name} --cores ${coresEach}`);
  }
}
