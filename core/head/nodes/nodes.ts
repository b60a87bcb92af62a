import type { Statement } from 'better-sqlite3';
import { nameKey, nextNodeState, type NodeStep } from '../../model/node.ts';
import { Refusal } from '../../model/refusal.ts';
import { listed } from '../../model/wording.ts';
import { coresOf } from '../jobs/holding.ts';
import type { Services } from '../services.ts';
import { counter } from '../store/counter.ts';
import { builtInGroups, ClusterNode, type NodeRecord, type Problem } from './cluster-node.ts';

type StoredNode = Omit<NodeRecord, 'isHead' | 'reachable' | 'switchesAccounts' | 'hardware' | 'problems'> &
  Record<'isHead' | 'reachable' | 'switchesAccounts', number> &
  Record<'hardware' | 'problems', string>;

/** The cluster's nodes. Every change of one goes through here, to be stored and told. */
export class Nodes {
  readonly #services: Services;
  readonly #byName = new Map<string, ClusterNode>();
  readonly #save: Statement<[StoredNode]>;
  readonly #nextId: () => number;

  constructor(services: Services) {
    const {
      store: { cluster },
      journal,
    } = services;
    this.#services = services;
    this.#nextId = counter(services, 'node');
    this.#save = cluster.prepare(`INSERT OR REPLACE INTO nodes
      (id, name, is_head, state, reachable, template, hardware, discovery_time, switches_accounts, version, epoch, problems, operation_id) VALUES
      (@id, @name, @isHead, @state, @reachable, @template, @hardware, @discoveryTime, @switchesAccounts, @version, @epoch, @problems, @operationId)`);
    const stored = cluster.prepare<
      [],
      StoredNode
    >(`SELECT id, name, is_head AS isHead, state, reachable, template, hardware, discovery_time AS discoveryTime,
      switches_accounts AS switchesAccounts, version, epoch, problems, operation_id AS operationId FROM nodes ORDER BY id`);
    for (const row of stored.all()) {
      const flags = {
        isHead: row.isHead === 1,
        reachable: row.reachable === 1,
        switchesAccounts: row.switchesAccounts === 1,
      };
      const hardware = JSON.parse(row.hardware) as NodeRecord['hardware'];
      this.#byName.set(
        nameKey(row.name),
        new ClusterNode({ ...row, ...flags, hardware, problems: JSON.parse(row.problems) as NodeRecord['problems'] }),
      );
    }
    journal.on('unitsGranted', ({ node, units }) => (this.get(node).coresInUse += coresOf(units)));
    journal.on('unitsReleased', ({ node, units }) => (this.get(node).coresInUse -= coresOf(units)));
  }

  all(): ClusterNode[] {
    return [...this.#byName.values()];
  }

  find(name: string): ClusterNode | undefined {
    return this.#byName.get(nameKey(name));
  }

  /** `field` is the property that named the node. */
  get(name: string, field?: string): ClusterNode {
    const node = this.find(name);
    if (!node)
      throw new Refusal(
        field ? 'invalid' : 'not-found',
        `There is no node named ${name}. List the nodes with "drover node list".`,
        field,
      );
    return node;
  }

  /** The group's name as it is spelled. */
  findGroup(name: string): string | undefined {
    return builtInGroups.find((group) => nameKey(group) === nameKey(name));
  }

  groupNamed(name: string, field?: string): string {
    const group = this.findGroup(name);
    if (!group)
      throw new Refusal(
        field ? 'invalid' : 'not-found',
        `There is no node group named ${name}. The groups are ${listed(builtInGroups)}.`,
        field,
      );
    return group;
  }

  add(
    facts: Pick<NodeRecord, 'name' | 'isHead' | 'template' | 'hardware' | 'switchesAccounts' | 'version' | 'epoch'>,
  ): ClusterNode {
    const { journal } = this.#services;
    const node = new ClusterNode({
      ...facts,
      id: this.#nextId(),
      state: 'Unknown',
      reachable: false,
      discoveryTime: journal.now,
      problems: {},
      operationId: null,
    });
    this.#byName.set(nameKey(node.name), node);
    journal.emit('nodeAdded', { node });
    this.changed(node);
    return node;
  }

  move(node: ClusterNode, step: NodeStep): void {
    const from = node.state;
    const to = nextNodeState(from, step);
    if (to === null) throw new Error(`Node ${node.name} cannot take the step ${step} while ${from}.`);
    node.state = to;
    this.changed(node);
    this.#services.journal.emit('nodeStateChanged', { node, from });
  }

  setReachable(node: ClusterNode, reachable: boolean): void {
    if (node.reachable === reachable) return;
    node.reachable = reachable;
    this.changed(node);
    this.#services.journal.emit('nodeReachabilityChanged', { node });
  }

  /** Null clears it. */
  setProblem(node: ClusterNode, kind: string, problem: Problem | null): void {
    const { [kind]: known, ...others } = node.problems;
    if (known?.message === problem?.message) return;
    node.problems = problem ? { ...others, [kind]: problem } : others;
    this.changed(node);
    if (problem) this.#services.journal.emit('nodeProblemFound', { node, problem });
  }

  /** Call after setting any of its fields. */
  changed(node: ClusterNode): void {
    const { id, name, state, template, discoveryTime, version, epoch, operationId } = node;
    const flags = {
      isHead: Number(node.isHead),
      reachable: Number(node.reachable),
      switchesAccounts: Number(node.switchesAccounts),
    };
    const json = { hardware: JSON.stringify(node.hardware), problems: JSON.stringify(node.problems) };
    this.#save.run({ id, name, state, template, discoveryTime, version, epoch, operationId, ...flags, ...json });
    this.#services.changes.announce('nodes', 'cluster', 'jobs');
    this.#services.journal.emit('nodeChanged', { node });
  }
}
