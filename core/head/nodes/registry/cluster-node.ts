import type { Hardware, Metrics, NodeHealth, NodeState } from '../../../model/node.ts';
import type { Variables } from '../../../model/property.ts';
import type { NodeOffer, Unit } from '../../../scheduler/types.ts';
import type { NodeLink } from '../link/node-link.ts';
import type { NodeWork, Reboot, StepsSpec } from './node-work.ts';

/** A node with an Error takes no work. The message says what is wrong and what to do. */
export interface Problem {
  health: 'Warning' | 'Error';
  message: string;
  /** The message without its advice, for a reader who cannot act on the node. */
  cause?: string;
}

/** The kinds of problem that set an Online node aside, and that an administrator overrules by bringing it online. */
export const setAsideKinds = ['start', 'failures', 'healthCheck'];

const unreachable: Problem = {
  health: 'Error',
  message: 'The node is unreachable. Check the machine and its network, and run "drover start" on it.',
};

const disconnected: Problem = {
  health: 'Warning',
  message: 'The node is not connected, and gets no new task until it is back. Its running tasks are not given up.',
};

/** Marks a node that the cluster has for a limited time, such as one from Slurm. */
export interface TemporaryNode {
  /** No task runs on it past this time. */
  endsAt: number;
  /** Why the node takes no work, worded to follow "is". Null if it does take work. */
  withheld: string | null;
}

/** What is stored of a node. */
export interface NodeRecord {
  id: number;
  name: string;
  description: string;
  location: string;
  isHead: boolean;
  state: NodeState;
  /** What the administrator gave as the reason for taking it offline. Empty while it is Online. */
  offlineReason: string;
  reachable: boolean;
  template: string;
  /** The only copy of the node's hardware, which lists, views and the scheduler all read. */
  hardware: Hardware;
  discoveryTime: number;
  switchesAccounts: boolean;
  version: string;
  epoch: string;
  /** Keyed by kind, so that the part that set a problem can clear it. */
  problems: Record<string, Problem>;
  /** Its groups, apart from the built-in ones. */
  addedGroups: string[];
  /** The variables that its template set for its tasks. */
  variables: Variables;
  work: NodeWork | null;
  /** The provisioning or maintenance that failed and can be retried. */
  failedPlan: StepsSpec | null;
}

/** What a node says of itself each time that it connects. */
export type HelloFacts = Pick<NodeRecord, 'switchesAccounts' | 'version' | 'epoch'>;

/** A node in memory. Its stored fields change through `Nodes.update`, and the others through its own methods. */
export class ClusterNode implements NodeRecord {
  declare readonly id: number;
  declare readonly name: string;
  declare readonly description: string;
  declare readonly location: string;
  declare readonly isHead: boolean;
  declare readonly state: NodeState;
  declare readonly offlineReason: string;
  declare readonly reachable: boolean;
  declare readonly template: string;
  declare readonly hardware: Hardware;
  declare readonly discoveryTime: number;
  declare readonly switchesAccounts: boolean;
  declare readonly version: string;
  declare readonly epoch: string;
  declare readonly problems: Record<string, Problem>;
  declare readonly addedGroups: string[];
  declare readonly variables: Variables;
  declare readonly work: NodeWork | null;
  declare readonly failedPlan: StepsSpec | null;

  /** Set once the node's hello is handled, so that no order reaches the node before its hardware is discovered. */
  readonly link: NodeLink | null = null;
  /** Used in place of `link` while the node is incompatible or the head's disk is full. It takes only a `HandshakeOrder`. */
  readonly standbyLink: NodeLink | null = null;
  readonly metrics: Metrics | null = null;
  readonly managerStartTime: number = 0;
  /** The node takes no more work, because its services are stopping or it is being deleted. */
  readonly stopping: boolean = false;
  /** Set by the node's capacity provider, through `Nodes.setTemporary`. */
  readonly temporary: TemporaryNode | null = null;
  #coresInUse: number = 0;
  /** On the monotonic clock. It starts at now, so that a head that has just started gives every node time to connect. */
  #heardAt: number = performance.now();

  constructor(record: NodeRecord) {
    Object.assign(this, record);
  }

  /** Stores nothing, because the discovery that follows stores the node. */
  connect(link: NodeLink, facts: HelloFacts, managerStartTime: number = 0): void {
    if (this.link !== link) this.link?.terminate();
    Object.assign(this, facts, { link, managerStartTime });
  }

  disconnect(): void {
    this.link?.terminate();
    Object.assign(this, { link: null, metrics: null });
  }

  standBy(standbyLink: NodeLink): void {
    Object.assign(this, { standbyLink });
  }

  setMetrics(metrics: Metrics): void {
    Object.assign(this, { metrics });
  }

  /** Call through `Nodes.addCoresInUse`, which announces a node that has become empty. */
  addCoresInUse(cores: number): void {
    this.#coresInUse += cores;
  }

  get coresInUse(): number {
    return this.#coresInUse;
  }

  markHeard(): void {
    this.#heardAt = performance.now();
  }

  get silentMs(): number {
    return performance.now() - this.#heardAt;
  }

  get groups(): string[] {
    return [
      'ComputeNodes',
      ...(this.isHead ? ['HeadNodes'] : []),
      this.hardware.platform === 'windows' ? 'WindowsNodes' : 'LinuxNodes',
      ...this.addedGroups,
    ];
  }

  /** The most severe problem, if there is one. */
  get problem(): Problem | undefined {
    const problems = [...this.#connectionProblems(), ...Object.values(this.problems)];
    return problems.find(({ health }) => health === 'Error') ?? problems[0];
  }

  /** Why the release that the node last connected with cannot work with the head's, and what to do. */
  get incompatibility(): string | undefined {
    return this.problems['protocol']?.message;
  }

  get isSetAside(): boolean {
    return setAsideKinds.some((kind) => kind in this.problems);
  }

  #connectionProblems(): Problem[] {
    if (this.isExpectedAway) return [];
    if (!this.reachable) return [unreachable];
    return this.isConnected ? [] : [disconnected];
  }

  /** A node whose connection has closed stays `reachable` until it has missed its heartbeats. */
  get isConnected(): boolean {
    return this.link !== null || this.standbyLink?.isClosed === false;
  }

  /** The reboot that its work waits for. */
  get reboot(): Reboot | null {
    return (this.work && 'reboot' in this.work && this.work.reboot) || null;
  }

  get isExpectedAway(): boolean {
    return this.state === 'Starting' || this.reboot !== null;
  }

  /** Whether it is unreachable although it is wanted. An Offline node may be switched off on purpose. */
  get isMissing(): boolean {
    return !this.reachable && !this.isExpectedAway && this.state !== 'Offline';
  }

  /** The template that its work in progress assigns. */
  get nextTemplate(): string | undefined {
    return this.work?.kind === 'provision' ? this.work.template : undefined;
  }

  get health(): NodeHealth {
    const inTransition = this.state === 'Provisioning' || this.state === 'Starting' || this.state === 'Draining';
    return this.problem?.health ?? (this.state === 'Unknown' ? 'Unapproved' : inTransition ? 'Transitional' : 'OK');
  }

  /** Whether jobs may keep their units here. A short disconnection does not take a node out of service. */
  get isInService(): boolean {
    return this.state === 'Online' && !this.stopping && !this.temporary?.withheld && this.problem?.health !== 'Error';
  }

  /** False for a unit that was granted before the hardware shrank. */
  has({ cores, gpu }: Unit): boolean {
    return cores.every((core) => core < this.hardware.cores) && (gpu ?? -1) < this.hardware.gpus.length;
  }

  /** Whether it needs an account's password to run a task as that account. */
  get logsOn(): boolean {
    return this.hardware.platform === 'windows' && this.switchesAccounts;
  }

  get offer(): NodeOffer {
    const { cores, sockets, memoryMb, gpus } = this.hardware;
    const { name, groups, switchesAccounts } = this;
    return {
      name,
      cores,
      sockets,
      memoryMb,
      gpus: gpus.length,
      groups,
      switchesAccounts,
      unavailable: this.#unavailable(),
      endsAt: this.temporary?.endsAt ?? null,
    };
  }

  #unavailable(): string | null {
    if (this.state !== 'Online') return this.offlineReason ? `${this.state} (${this.offlineReason})` : this.state;
    if (!this.reachable) return 'unreachable';
    if (this.incompatibility) return 'incompatible with the head';
    if (this.stopping) return 'stopping';
    if (this.temporary?.withheld) return this.temporary.withheld;
    if (!this.isInService) return 'set aside';
    return this.link ? null : 'disconnected';
  }
}
