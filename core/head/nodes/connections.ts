import { protocolVersion } from '../../contract/node-protocol.ts';
import { reportFrame, type Report, type ReportOf } from '../../contract/node-reports.ts';
import { version } from '../../host/installation.ts';
import type { Hardware } from '../../model/node.ts';
import { messageOf } from '../../model/refusal.ts';
import type { Operations } from '../logs/operations.ts';
import type { Services } from '../services.ts';
import { Throttle } from '../users/throttle.ts';
import type { LinkAddresses } from './addresses.ts';
import type { ClusterNode } from './cluster-node.ts';
import { discover } from './discovery.ts';
import type { NodeLife } from './node-life.ts';
import { NodeLink, type NodeSocket } from './node-link.ts';
import type { Nodes } from './nodes.ts';

/** Who a connection's credential says is calling. */
export interface NodeIdentity {
  name: string;
  isHead: boolean;
  /** The one that its invitation named. */
  template?: string;
}

export interface Connection {
  received(frame: string): void;
  closed(): void;
}

/** A smaller difference between clocks may be no more than the time that the hello took to arrive. */
const leastSkewMs = 2000;
/** A node looks at its hardware once a minute. */
const leastHardwarePauseMs = 1000;

export function versionMismatch(nodeVersion: string | undefined, cluster: string): string {
  return `This node runs Drover ${nodeVersion}, which cannot work with ${version} on ${cluster}. Install the same version on both.`;
}

function putOnHeadClock(report: Report, skewMs: number): void {
  if (report.type === 'started') report.time = Math.round(report.time - skewMs);
  if (report.type === 'ended') {
    report.startTime = Math.round(report.startTime - skewMs);
    report.endTime = Math.max(Math.round(report.endTime - skewMs), report.startTime);
  }
}

/** The head's end of the node protocol: hellos, heartbeats and silence. What concerns attempts becomes an event. */
export class Connections {
  readonly #services: Services;
  readonly #nodes: Nodes;
  readonly #life: NodeLife;
  readonly #operations: Operations;
  readonly #links = new Map<NodeLink, string>();
  readonly #withOrders = new Set<NodeLink>();
  /** Keeps a node that dials again and again from flooding the operations log. */
  readonly #discoveries = new Throttle(20);
  #hasNewMetrics = false;

  constructor(services: Services, nodes: Nodes, life: NodeLife, operations: Operations) {
    this.#services = services;
    this.#nodes = nodes;
    this.#life = life;
    this.#operations = operations;
    const { journal, changes } = services;
    journal.onCommitted(() => {
      for (const link of this.#withOrders) link.flush();
      this.#withOrders.clear();
    });
    journal.signal.addEventListener('abort', () => this.#links.forEach((_, link) => link.cut()));
    // Also those that have said no hello yet, which would add the node again.
    journal.on('nodeRemoved', ({ node }) => {
      for (const [link, name] of this.#links) if (name === node.name && this.#links.delete(link)) link.cut();
    });
    journal.every(1000, () => {
      for (const node of nodes.all()) if (this.#hasFallenSilent(node)) journal.post(() => this.#giveUpOn(node));
      if (this.#hasNewMetrics) changes.announce('nodes');
      this.#hasNewMetrics = false;
    });
  }

  accept(socket: NodeSocket, identity: NodeIdentity, addresses: LinkAddresses | null = null): Connection {
    const { journal, clock, host, settings } = this.#services;
    const link = new NodeLink(socket, this.#withOrders, addresses);
    const ifCurrent = (act: (node: ClusterNode) => void): void =>
      journal.post(() => {
        const node = this.#nodes.find(identity.name);
        if (node?.link === link) act(node);
      });
    /** From the head's steady time. A node whose own clock is stepped connects again. */
    let skewMs = 0;
    let hasSaidHello = false;
    let hardwareAt = -Infinity;
    this.#links.set(link, identity.name);

    const take = (reports: Report[]): void => {
      const node = this.#nodes.find(identity.name);
      node?.heard();
      const ofAttempts: Report[] = [];
      for (const report of reports) {
        if (report.type === 'hello') {
          if (hasSaidHello) throw new Error('it has said hello before');
          hasSaidHello = true;
          const difference = report.clock - Date.now();
          skewMs = clock.steppedMs + (identity.isHead || Math.abs(difference) < leastSkewMs ? 0 : difference);
          // Not behind a commit, so that a head that can store nothing ends no lease.
          link.sendAtOnce({ type: 'renew' });
          if (journal.isDiskFull) this.#standBy(link, node);
          journal.post(() => this.#links.has(link) && this.#welcome(link, identity, report));
        } else if (report.type === 'heartbeat') {
          link.sendAtOnce({ type: 'renew' });
          if (node) node.metrics = report.metrics;
          this.#hasNewMetrics = true;
        } else if (report.type === 'hardware') {
          if (performance.now() - hardwareAt < leastHardwarePauseMs)
            throw new Error('it reports its hardware too often');
          hardwareAt = performance.now();
          ifCurrent((known) => this.#discover(known, report.hardware));
        } else if (report.type === 'answer') link.questions.answered(report);
        else if (report.type === 'logged') ifCurrent((known) => journal.emit('nodeLogged', { node: known }));
        else ofAttempts.push(report);
      }
      if (ofAttempts.length === 0) return;
      ifCurrent((known) => {
        for (const report of ofAttempts) putOnHeadClock(report, skewMs - clock.steppedMs);
        journal.emit('nodeReported', { node: known, reports: ofAttempts });
      });
    };

    return {
      received: (frame) => {
        try {
          const messages: unknown = JSON.parse(frame);
          const hello = (messages as Partial<ReportOf<'hello'>>[])[0];
          if (hello?.type !== 'hello' || hello.protocol === protocolVersion) take(reportFrame.parse(messages));
          else link.refuse(versionMismatch(hello.version, settings.clusterName));
        } catch (error) {
          host.log.write('Warning', `Node ${identity.name} sent a message that is not valid: ${messageOf(error)}`);
          link.cut();
        }
      },
      closed: () => {
        this.#links.delete(link);
        ifCurrent((node) => this.#disconnect(node));
      },
    };
  }

  /** Often enough for live metrics and short leases, and less often as the cluster grows. */
  #heartbeatMs(): number {
    const { HeartbeatInterval, TaskLease } = this.#services.settings.parameters;
    return Math.min(Math.max(1000, this.#links.size * 5), HeartbeatInterval * 1000, TaskLease * 250);
  }

  #hasFallenSilent(node: ClusterNode): boolean {
    const { HeartbeatInterval, InactivityCount } = this.#services.settings.parameters;
    return (
      node.reachable && node.silentMs > Math.max(HeartbeatInterval * InactivityCount * 1000, 2 * this.#heartbeatMs())
    );
  }

  #giveUpOn(node: ClusterNode): void {
    if (!this.#hasFallenSilent(node)) return;
    this.#disconnect(node);
    this.#nodes.setReachable(node, false);
  }

  #disconnect(node: ClusterNode): void {
    node.link?.cut();
    node.link = null;
    node.metrics = null;
    this.#nodes.changed(node);
  }

  #standBy(link: NodeLink, node: ClusterNode | undefined): void {
    link.send({ type: 'standBy', heartbeatMs: this.#heartbeatMs() });
    if (node) {
      node.standbyLink = link;
      this.#services.journal.emit('nodeStoodBy', { node });
    }
    this.#withOrders.delete(link);
    link.flush();
  }

  #discover(node: ClusterNode, hardware: Hardware): void {
    const isLogged = this.#discoveries.waitMs(node.name, performance.now()) === 0;
    if (isLogged) this.#discoveries.charge(node.name, performance.now());
    discover(this.#nodes, isLogged ? this.#operations : null, node, hardware, this.#services.journal.now);
  }

  #welcome(link: NodeLink, identity: NodeIdentity, hello: ReportOf<'hello'>): void {
    const { journal } = this.#services;
    const { hardware, switchesAccounts, epoch } = hello;
    const facts = { switchesAccounts, epoch, version: hello.version };
    const node =
      this.#nodes.find(identity.name) ?? this.#nodes.add({ template: 'Default', ...identity, ...facts, hardware });
    const forgetful = node.epoch !== epoch;
    if (node.link !== link) node.link?.cut();
    Object.assign(node, facts, { link });
    link.send({ type: 'welcome', heartbeatMs: this.#heartbeatMs() });
    // First, while nothing has been sent on this link that the node's list could not show.
    journal.emit('nodeConnected', { node, holding: new Set(hello.holding), forgetful });
    this.#discover(node, hardware);
    this.#nodes.setReachable(node, true);
    if (forgetful) this.#nodes.setProblem(node, 'start', null);
    this.#life.welcome(node, hello.startTime);
  }
}
