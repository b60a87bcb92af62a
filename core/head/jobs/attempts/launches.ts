import type { Launch } from '../../../contract/node-protocol.ts';
import { unsupportedVariable } from '../../../model/variables/hpc-pack.ts';
import type { Access } from '../../access/index.ts';
import type { ClusterNode } from '../../nodes/registry/cluster-node.ts';
import type { Services } from '../../kernel/index.ts';
import { inheritedBy, launchOf } from './launch.ts';
import { windowsSyntaxFault } from './windows-syntax.ts';
import type { Task } from '../state/task.ts';

/** Makes what a node is told of a task. It is cached for one transaction, so that a task's attempts travel with one copy. */
export class Launches {
  readonly #parts: Services & Access;
  readonly #byKindOfNode = new Map<ClusterNode | number, Map<Task, Launch>>();
  readonly #unsupported = new WeakMap<Launch, string>();
  /** The task and the node that were last found to fit, since a node is sent many of a task's attempts in a row. */
  #lastFit: { task: Task; node: ClusterNode } | null = null;

  constructor(parts: Services & Access) {
    this.#parts = parts;
    parts.journal.onCommitted(() => {
      this.#byKindOfNode.clear();
      this.#lastFit = null;
    });
  }

  of(task: Task, node: ClusterNode): Launch {
    // Linux nodes other than the head's differ only in their number of cores.
    const kind = node.hardware.platform === 'windows' || node.isHead ? node : node.hardware.cores;
    let launches = this.#byKindOfNode.get(kind);
    if (!launches) this.#byKindOfNode.set(kind, (launches = new Map()));
    let launch = launches.get(task);
    if (!launch) launches.set(task, (launch = this.#build(task, node)));
    return launch;
  }

  /** Why the task must not be started there. */
  faultOf(task: Task, node: ClusterNode): string | undefined {
    if (this.#lastFit?.task === task && this.#lastFit.node === node) return undefined;
    const fault = this.#findFault(task, node);
    if (!fault) this.#lastFit = { task, node };
    return fault;
  }

  #findFault(task: Task, node: ClusterNode): string | undefined {
    const launch = this.of(task, node);
    // A variable that is refused today may have been stored by an older release.
    const unsupported = this.#unsupported.get(launch) ?? unsupportedVariable(inheritedBy(task, node.variables));
    if (unsupported)
      return `The task was not started. It, its job, its node or the cluster must not set ${unsupported}.`;
    return node.hardware.platform === 'linux' ? windowsSyntaxFault(launch) : undefined;
  }

  /** What the owner's tasks run as on the node. Null is whoever started it. */
  accountOf(owner: string, node: ClusterNode): string | null {
    return (node.logsOn ? this.#parts.vault.of(owner)?.account : null) ?? this.#parts.users.accountOf(owner);
  }

  #build(task: Task, node: ClusterNode): Launch {
    const { host, settings, vault, passwordChecks } = this.#parts;
    const { owner } = task.job;
    const site = { headName: host.settings.name, account: this.accountOf(owner, node), remote: !node.isHead };
    const launch = launchOf(task, settings, { ...site, nodeCores: node.hardware.cores });
    const unsupported = unsupportedVariable(launch.environment);
    if (unsupported) this.#unsupported.set(launch, unsupported);
    const logon = node.logsOn ? vault.of(owner) : undefined;
    if (logon?.rejection === null) {
      launch.logon = { password: vault.passwordOf(logon), stamp: logon.id };
      passwordChecks.beforeSending(node, logon);
    }
    return launch;
  }
}
