import os from 'node:os';
import type { Caller } from '../../model/roles.ts';

/** Who may use the cluster, and as which account their tasks run. */
export class Users {
  /** The account that owns the data folder. */
  readonly owner: Caller = { name: os.userInfo().username, role: 'Administrator' };

  find(name: string): Caller | undefined {
    return name === this.owner.name ? this.owner : undefined;
  }

  /** Null stands for whoever started the node, which only the owner's tasks run as. */
  accountOf(name: string): string | null {
    return name === this.owner.name ? null : name;
  }
}
