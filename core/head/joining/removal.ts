import { nameKey } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import { jobsText, listed } from '../../model/wording.ts';
import type { Job } from '../jobs/job.ts';
import type { Jobs } from '../jobs/jobs.ts';
import type { Operations } from '../logs/operations.ts';
import type { ClusterNode } from '../nodes/cluster-node.ts';
import type { NodeLife } from '../nodes/node-life.ts';
import type { Nodes } from '../nodes/nodes.ts';
import type { Services } from '../services.ts';

const patienceMs = 15_000;

function idsOf(jobs: Iterable<Job>): number[] {
  return [...jobs].map(({ id }) => id);
}

/** Deletes nodes, once no job has anything on them. */
export class Removal {
  readonly #services: Services;
  readonly #nodes: Nodes;
  readonly #life: NodeLife;
  readonly #jobs: Jobs;
  readonly #operations: Operations;

  constructor(services: Services, nodes: Nodes, life: NodeLife, jobs: Jobs, operations: Operations) {
    this.#services = services;
    this.#nodes = nodes;
    this.#life = life;
    this.#jobs = jobs;
    this.#operations = operations;
  }

  /** Deletes all of them or none. `by` is null for the head itself. */
  async delete(names: string[], force: boolean, by: string | null): Promise<void> {
    const { journal, changes, settings } = this.#services;
    const doomed = await journal.change(() => {
      const nodes = this.#nodes.getAll(names);
      this.#check(nodes, force);
      for (const node of nodes) this.#vacate(node, by);
      return nodes;
    });
    await changes.until(() => doomed.every((node) => this.#usersOf(node).size === 0), settings.graceMs + patienceMs);
    const busy = await journal.change(() => {
      const left = doomed.filter((node) => this.#nodes.find(node.name) === node);
      const stillUsed = left.find((node) => this.#usersOf(node).size > 0);
      if (stillUsed) for (const node of left) this.#nodes.update(node, { stopping: false });
      else this.#remove(left, by);
      return stillUsed;
    });
    if (busy) throw new Refusal('conflict', `The tasks on node ${busy.name} have not ended yet. Try again.`);
  }

  #check(nodes: ClusterNode[], force: boolean): void {
    const head = nodes.find(({ isHead }) => isHead);
    if (head) throw new Refusal('conflict', `${head.name} is the head node. Take it offline to keep jobs off it.`);
    if (force) return;
    const used = nodes.find((node) => this.#usersOf(node).size > 0);
    if (used) {
      throw new Refusal(
        'conflict',
        `Node ${used.name} is in use by ${jobsText(idsOf(this.#usersOf(used)))}. Take it offline and let it drain, or add --force.`,
      );
    }
    const stranded = this.#strandedWithout(nodes);
    if (stranded.length > 0) {
      throw new Refusal(
        'conflict',
        `Without ${listed(nodes.map(({ name }) => name))}, ${jobsText(idsOf(stranded))} could never run. Modify or cancel first, or add --force.`,
      );
    }
  }

  #usersOf({ name }: ClusterNode): Set<Job> {
    const { grants, attempts } = this.#jobs;
    const running = [...attempts.on(name).values()].map(({ subtask }) => subtask.task.job);
    return new Set([...grants.holdersOf(name), ...running]);
  }

  /** The jobs with a task that requires one of the nodes, or that requested no others. */
  #strandedWithout(nodes: ClusterNode[]): Job[] {
    const leaving = new Set(nodes.map(({ name }) => nameKey(name)));
    const leaves = (name: string): boolean => leaving.has(nameKey(name));
    return [...this.#jobs.book.live.values()].filter(({ isActive, tasks, settings: { requestedNodes } }) => {
      if (!isActive) return false;
      if (tasks.some((task) => !task.hasEnded && task.settings.requiredNodes.some(leaves))) return true;
      return requestedNodes.some(leaves) && requestedNodes.every((name) => leaves(name) || !this.#nodes.find(name));
    });
  }

  /** For a node that cannot be asked, the administrator's word stands in for the ends of its tasks. */
  #vacate(node: ClusterNode, by: string | null): void {
    this.#nodes.update(node, { stopping: true });
    const message = `Node ${node.name} was deleted${by === null ? '' : ` by ${by}`}.`;
    this.#services.journal.emit(node.link ? 'nodeEvicted' : 'nodeLost', { node, message });
  }

  #remove(nodes: ClusterNode[], by: string | null): void {
    const message = `It cannot run without ${listed(nodes.map(({ name }) => name))}, now deleted from the cluster.`;
    for (const job of this.#strandedWithout(nodes)) this.#jobs.endings.stop(job, { state: 'Canceled', message });
    for (const node of nodes) {
      this.#life.callOff(node, 'The node was deleted.');
      this.#operations.record({ name: `Deleting node ${node.name}`, node: node.name, operator: by });
      this.#nodes.remove(node);
    }
  }
}
