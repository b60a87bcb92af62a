import { counted, listed } from '../../../model/wording.ts';
import type { Services } from '../../kernel/index.ts';
import type { ClusterNode } from '../../nodes/registry/cluster-node.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import { lowDisk } from '../metrics/disk-watch.ts';
import type { Message } from './outbox.ts';

/** The ways in which administrators are told. */
export interface AlertChannels {
  isAnySetUp(): boolean;
  send(alert: Omit<Message, 'to'>): void;
}

/** For each kind of alert, a function that returns the problem's message while the node has that problem. */
const alertKinds: Record<string, (node: ClusterNode) => string | undefined> = {
  unreachable: (node) => (node.isMissing ? node.problem?.message : undefined),
  'set aside': (node) => Object.values(node.problems).find(({ health }) => health === 'Error')?.message,
  'low on disk space': (node) => node.problems[lowDisk]?.message,
};

interface Alert {
  node: string;
  kind: string;
  /** A steady time, like all times here, so that a clock that is set back delays no alert. */
  sentTime: number;
}

/** An alert waits this long, so that nodes that fail together are in one message. */
const batchMs = 2500;
export const repeatAfterMs = 6 * 3_600_000;

/** Tells administrators about problems with nodes. Alerts are batched, and the same alert is repeated only rarely. */
export function alertAboutNodes(services: Services, nodes: Nodes, channels: AlertChannels): void {
  const { journal, settings, clock } = services;
  const { cluster } = services.store;
  const markPending = cluster.prepare(
    'INSERT INTO mail_alerts (node, kind, pending) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET pending = 1',
  );
  const pending = cluster.prepare<[], Alert>('SELECT node, kind, sent_time AS sentTime FROM mail_alerts WHERE pending');
  const clearPending = cluster.prepare('UPDATE mail_alerts SET pending = 0, sent_time = ? WHERE node = ? AND kind = ?');
  const lastSent = cluster.prepare<[], number | null>('SELECT max(sent_time) FROM mail_alerts').pluck();
  const forget = cluster.prepare('DELETE FROM mail_alerts WHERE node = ?');
  let isScheduled = false;
  let cancelTimer = (): void => {};

  function raise(node: ClusterNode, kind: string): void {
    // Temporary nodes come and go, and are replaced automatically.
    if (node.temporary || !alertKinds[kind]?.(node) || !channels.isAnySetUp()) return;
    markPending.run(node.name, kind);
    if (!isScheduled) scheduleSoon();
  }

  function scheduleSoon(): void {
    const pauseMs = settings.parameters.EmailAlertInterval * 1000;
    scheduleAt(Math.max(clock.steady + batchMs, (lastSent.get() ?? 0) + pauseMs));
    isScheduled = true;
  }

  function scheduleAt(time: number): void {
    cancelTimer();
    cancelTimer = journal.timers.after(time - clock.steady, send);
  }

  /**
   * An alert whose problem has passed is dropped. One that was sent recently stays pending until it may be repeated.
   */
  function send(): void {
    isScheduled = false;
    const due: (Alert & { message: string })[] = [];
    let nextRepeat = Infinity;
    for (const alert of pending.all()) {
      const node = nodes.find(alert.node);
      const message = node && alertKinds[alert.kind]?.(node);
      if (message && alert.sentTime + repeatAfterMs > clock.steady) {
        nextRepeat = Math.min(nextRepeat, alert.sentTime + repeatAfterMs);
        continue;
      }
      clearPending.run(message ? clock.steady : alert.sentTime, alert.node, alert.kind);
      if (message) due.push({ ...alert, message });
    }
    if (nextRepeat < Infinity) scheduleAt(nextRepeat);

    if (due.length === 0) return;
    const summaries = [...Map.groupBy(due, ({ kind }) => kind)].map(([kind, [first, ...more]]) =>
      more.length === 0 ? `${first?.node} is ${kind}` : `${counted(more.length + 1, 'node')} are ${kind}`,
    );
    const body = [...Map.groupBy(due, ({ message }) => message)]
      .map(([message, alerts]) => `${alerts.map(({ node }) => node).join(', ')}\n${message}\n`)
      .join('\n');
    channels.send({ subject: `[${settings.clusterName}] ${listed(summaries)}`, body });
  }

  nodes.events.on('nodeReachabilityChanged', ({ node }) => raise(node, 'unreachable'));
  nodes.events.on('nodeStateChanged', ({ node }) => node.state === 'Online' && raise(node, 'unreachable'));
  nodes.events.on('nodeProblemFound', ({ node, problem }) => {
    if (problem === node.problems[lowDisk]) raise(node, 'low on disk space');
    else if (problem.health === 'Error') raise(node, 'set aside');
  });
  nodes.events.on('nodeRemoved', ({ node }) => forget.run(node.name));
  if (pending.get()) scheduleSoon();
}
