import { randomUUID } from 'node:crypto';
import type { Report } from '../../contract/node-reports.ts';
import type { ClusterNode } from '../nodes/cluster-node.ts';
import type { Errands } from '../nodes/errands.ts';
import type { Journal } from '../services.ts';
import type { StoredLogon, Vault } from './vault.ts';

const trustedMs = 5 * 60_000;

/** A password that has passed stays in use while it is tried again, so that no job loses its place. */
interface Standing {
  trusted: boolean;
  due: boolean;
}

/**
 * Tries a password on one node before any other gets it. A job that started on many nodes at once with a wrong one
 * would lock its account out.
 */
export class Trials {
  readonly #journal: Journal;
  readonly #vault: Vault;
  readonly #errands: Errands;
  readonly #changed: (user: string) => void;
  /** By the stored password's id. */
  readonly #standing = new Map<string, Standing>();

  constructor(journal: Journal, vault: Vault, errands: Errands, changed: (user: string) => void) {
    this.#journal = journal;
    this.#vault = vault;
    this.#errands = errands;
    this.#changed = changed;
    journal.on('nodeReported', ({ node, reports }) => {
      if (node.hardware.platform === 'windows') for (const report of reports) this.#takeRejection(node, report);
    });
  }

  standingOf({ id }: StoredLogon): Standing {
    return this.#standing.get(id) ?? { trusted: false, due: true };
  }

  begin(logon: StoredLogon, node: ClusterNode): void {
    const { id, user, account } = logon;
    const trial = { password: this.#vault.passwordOf(logon), stamp: `${id}.${randomUUID()}` };
    this.#standing.set(id, { ...this.standingOf(logon), due: false });
    this.#errands.send(node, { commandLine: 'exit 0', runTimeSeconds: 120, account, logon: trial }, ({ lost }) => {
      // Any fault but a rejection is for the user's tasks to meet and report.
      if (!lost) {
        this.#standing.set(id, { trusted: true, due: false });
        this.#journal.at(this.#journal.now + trustedMs, () => this.#lapse(logon));
        this.#changed(user);
      } else this.#lapse(logon);
    });
  }

  #lapse({ id, user }: StoredLogon): void {
    const standing = this.#standing.get(id);
    if (standing) standing.due = true;
    this.#changed(user);
    // No job has had it tried again.
    if (this.#standing.get(id)?.due && this.#standing.delete(id)) this.#changed(user);
  }

  #takeRejection(node: ClusterNode, report: Report): void {
    if (report.type !== 'ended' || report.outcome.type !== 'unstartable') return;
    const { rejected, message } = report.outcome;
    const logon = rejected ? this.#vault.all().find(({ id }) => rejected.startsWith(id)) : undefined;
    if (!logon || logon.rejection !== null) return;
    this.#vault.save({ ...logon, rejection: `On ${node.name}, ${message}` });
    this.#changed(logon.user);
  }
}
