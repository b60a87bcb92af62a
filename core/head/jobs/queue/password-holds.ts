import { matcherOf } from '../../../scheduler/placement/shape.ts';
import { demandOf } from '../state/demand.ts';
import type { Hold } from '../state/holds.ts';
import type { Job } from '../state/job.ts';
import type { QueueParts } from './queue.ts';

/** Keeps a job off the Windows nodes while its owner has no password that is known to work. */
export class PasswordHolds {
  readonly #parts: QueueParts;
  /** A cluster with no such nodes skips all of this. */
  #hasWindowsNodes: boolean;
  #isUpdateDue = false;

  constructor(parts: QueueParts) {
    const { journal, nodes, users } = (this.#parts = parts);
    this.#hasWindowsNodes = nodes.all().some((node) => node.logsOn);
    for (const event of ['userChanged', 'passwordChanged'] as const)
      users.events.on(event, ({ name }) => this.#updateAll(name));
    for (const event of ['nodeChanged', 'nodeRemoved'] as const) {
      nodes.events.on(event, ({ node }) => {
        this.#hasWindowsNodes ||= node.logsOn;
        if (!this.#hasWindowsNodes || this.#isUpdateDue) return;
        // One update serves all the nodes that connect together.
        this.#isUpdateDue = true;
        journal.post(() => {
          this.#isUpdateDue = false;
          this.#updateAll();
        });
      });
    }
  }

  /** May begin a check of the password, if a Windows node is connected. */
  update(job: Job): void {
    if (this.#hasWindowsNodes && job.isActive) job.setHold('password', this.#holdOf(job));
  }

  #updateAll(owner?: string): void {
    if (this.#hasWindowsNodes) for (const job of this.#parts.registry.active(owner)) this.update(job);
  }

  #holdOf(job: Job): Hold | null {
    const { vault, users, passwordChecks, queue, scheduler, nodes } = this.#parts;
    const logon = vault.of(job.owner);
    const account = logon?.account ?? users.accountOf(job.owner);
    const status = logon?.rejection === null ? passwordChecks.statusOf(logon) : null;
    if (account === null || (status?.trusted && !status.due)) return null;
    const request = queue.makeRequest(job);
    const mayUse = matcherOf(request);
    const windows = nodes.all().filter((node) => node.logsOn && mayUse(node.offer));
    if (windows.length === 0) return null;
    const avoidedNodes = windows.map(({ name }) => name);
    const needsThem = scheduler.neverFits(queue.makeRequest(job, avoidedNodes), demandOf(job, request).min) !== null;

    if (logon && status) {
      const checker = windows.find(({ link, reachable }) => link && reachable);
      if (checker && status.due) passwordChecks.begin(logon, checker);
      if (status.trusted || job.state === 'Running') return null;
      const reason = `It waits for a Windows node to check the password of ${account}.`;
      return { reason, avoidedNodes, blocks: checker || needsThem ? 'start' : undefined };
    }
    // Whoever runs clusrun is waiting for its answer, which will say what is wrong.
    if (job.type === 'Admin') return null;
    const blocks = logon || needsThem ? 'start' : undefined;
    const cause = logon?.rejection ?? `Windows nodes need the password of ${account}.`;
    const remedy = `It ${blocks ? 'is held' : 'keeps off them'} until ${job.owner} runs "cluscfg setcreds".`;
    return { reason: `${cause} ${remedy}`, avoidedNodes, blocks };
  }
}
